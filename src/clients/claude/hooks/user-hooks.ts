import { posix } from 'node:path';
import { executableFile, type OutputFile } from '../../../output/file.ts';
import type { InstallKind } from '../../../output/hook-script.ts';
import type { Project } from '../../../policy/project.ts';
import type { Handler, Hooks } from '../../../policy/schema/hooks.ts';
import { copyHolding, scriptAt } from '../../../policy/scripts.ts';
import { handlersIn, hookGroupsOf } from '../../../policy/walk.ts';
import { mapValues } from '../../../util/data.ts';
import { scriptCommand } from './commands.ts';

/** The user's own hook scripts, and their hooks with each `script` turned into a command. */
export interface UserHooks {
  files: OutputFile[];
  resolve(hooks: Hooks | undefined): Hooks;
}

export function userHooks(project: Project, home: InstallKind): UserHooks {
  const destinations = new Map<string, string>();
  const files: OutputFile[] = [];
  for (const { path, value } of hookGroupsOf(project.policy).flatMap(handlersIn)) {
    if (value.script === undefined || destinations.has(posix.normalize(value.script))) continue;
    const { fileName, content } = scriptAt(project, value.script);
    const copy = copyHolding(project, value.script);
    let destination = copy && posix.join(copy.destination, copy.inside);
    if (destination === undefined) {
      const isTaken = files.some((file) => file.path.toLowerCase() === `hooks/${fileName}`.toLowerCase());
      destination = isTaken ? `hooks${posix.join('/', value.script)}` : `hooks/${fileName}`;
      files.push(executableFile(destination, content, [...path, 'script']));
    }
    destinations.set(posix.normalize(value.script), destination);
  }

  function resolveHandler(handler: Handler): Handler {
    const { script, args = [], ...rest } = handler;
    if (script === undefined) return handler;
    const destination = destinations.get(posix.normalize(script)) ?? script;
    return {
      type: 'command',
      command: scriptCommand(home, destination, scriptAt(project, script).interpreter, args),
      ...rest,
    };
  }

  const resolve = (hooks: Hooks = {}): Hooks =>
    mapValues(hooks, (groups) => groups?.map((group) => ({ ...group, hooks: group.hooks.map(resolveHandler) })));
  return { files, resolve };
}
