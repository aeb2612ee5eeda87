// The commands and registrations of hooks: bylaw's own, and the user's scripts.

import { posix } from 'node:path';
import type { Model } from '../../model/model.ts';
import { executableFile, type OutputFile } from '../../output/file.ts';
import { GUARD_SCRIPT, HOOKS_FOLDER, type Hook, type InstallKind, isGuardScript } from '../../output/hook-script.ts';
import { EXIT_DENIED, GUARD_FAILED, REPAIR_ADVICE } from '../../output/protocol.ts';
import { spellingAt } from '../../policy/project.ts';
import type { Handler, Hooks } from '../../policy/schema/hooks.ts';
import { copyContaining, scriptAt } from '../../policy/scripts.ts';
import { isObject, type JsonObject, mapValues } from '../../util/data.ts';
import { escapeInDoubleQuotes, shellQuote, shellWord } from '../../util/escape.ts';
import { MANAGED_FOLDERS, managedPath } from './facts/managed.ts';
import { STOP_EVENTS } from './facts/payload.ts';

/** Some programs that embed Claude Code do not set the variable. */
const PROJECT_DIR = '${CLAUDE_PROJECT_DIR:-$PWD}';

/** Shell text that sets $d to the managed folder. No variable can change it, since a user could set that. */
export const FIND_MANAGED_FOLDER = `d="${MANAGED_FOLDERS.darwin}"; [ -d "$d" ] || d=${MANAGED_FOLDERS.linux}`;

/** A project's `env` can switch teams on, but on 2.1.358 it does not reach a managed hook. */
const EXPECT_TEAMMATES = '[ -z "${CLAUDE_PID-}" ] || export CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1';

/** Shell text that sets $f to the file at `path` in the installed folder. */
function find(kind: InstallKind, path: string): string {
  const escaped = escapeInDoubleQuotes(path);
  if (kind === 'user') return `f="\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/${escaped}"`;
  if (kind === 'plugin') return `f="\${CLAUDE_PLUGIN_ROOT}/${escaped}"`;
  if (kind === 'managed') return `${FIND_MANAGED_FOLDER}; f="$d/${managedPath(escaped)}"`;
  // Claude Code may have been started in a subfolder. The search stops below $HOME, whose .claude is another policy's.
  const climb = 'case "${d%/*}" in "$d"|"$HOME") break;; esac; d="${d%/*}"';
  return `d="${PROJECT_DIR}"; until f="$d/.claude/${escaped}"; [ -f "$f" ]; do ${climb}; done`;
}

/** Shell text that runs the guard script $f. Any failure becomes exit 2, and so does an empty file. */
export function runGuardScript(args: readonly string[] = []): string {
  const missing = `echo "${GUARD_FAILED} $f is missing. ${REPAIR_ADVICE}" >&2; exit ${EXIT_DENIED};`;
  return `[ -s "$f" ] || { ${missing} }; ${['sh "$f"', ...args.map(shellWord)].join(' ')} || exit ${EXIT_DENIED}`;
}

/** Scripts go through `sh`, so that a lost run bit changes nothing. */
function hookCommand(kind: InstallKind, fileName: string, blocksOnFailure: boolean): string {
  const run = blocksOnFailure ? runGuardScript() : 'sh "$f" || exit 1';
  const command = `${find(kind, `${HOOKS_FOLDER}/${fileName}`)}; ${run}`;
  return kind === 'managed' ? `${EXPECT_TEAMMATES}; ${command}` : command;
}

/** The script of bylaw's that a command mentions, whoever wrote the command. */
export function mentionedScript(command: unknown): string | undefined {
  return typeof command === 'string' ? /\/hooks\/bylaw\/([^/"'\s]+\.sh)/.exec(command)?.[1] : undefined;
}

/** The script that a command runs, if the whole command is one that bylaw writes. Any other hook is the user's. */
export function generatedScript(
  command: unknown,
  kinds: readonly InstallKind[] = ['user', 'project', 'plugin', 'managed'],
): string | undefined {
  const script = mentionedScript(command);
  if (script === undefined || typeof command !== 'string') return undefined;
  // Release 0.1.0 had no fallback for the project's folder.
  const current = command.replace('d="$CLAUDE_PROJECT_DIR"', () => `d="${PROJECT_DIR}"`);
  const forms = script === GUARD_SCRIPT ? [true, false] : [isGuardScript(script)];
  return kinds.some((kind) => forms.some((blocks) => current === hookCommand(kind, script, blocks)))
    ? script
    : undefined;
}

/** Whether a handler of the user's runs or reads a file in a Claude folder, where only the claude target installs. */
export function namesClaudeFolder({ command, args }: JsonObject): boolean {
  return [command, args].flat().some((text) => /\.claude\}?"?\/|CLAUDE_CONFIG_DIR/.test(String(text)));
}

/** The command for one of the user's own scripts, whose exit status reaches Claude Code unchanged. */
function scriptCommand(
  kind: InstallKind,
  path: string,
  interpreter: readonly string[],
  args: readonly string[],
): string {
  const word = (text: string): string => (/^[\w./=-]+$/.test(text) ? text : shellQuote(text));
  return `${find(kind, path)}; ${[...interpreter.map(word), '"$f"', ...args.map(word)].join(' ')}`;
}

/** In the shape of settings.json, one group for each trigger. */
export function registrations(kind: InstallKind, generated: readonly Hook[]): Hooks {
  const hooks: Hooks = {};
  for (const { fileName, triggers, timeout } of generated) {
    for (const { event, matcher } of triggers) {
      // A broken guard that blocked a stop could keep an agent from ever finishing.
      const blocks = isGuardScript(fileName) && !STOP_EVENTS.includes(event);
      const onFailure = blocks ? 'block' : undefined;
      const handler: Handler = { type: 'command', command: hookCommand(kind, fileName, blocks), timeout, onFailure };
      hooks[event] ??= [];
      hooks[event].push({ matcher, hooks: [handler] });
    }
  }
  return hooks;
}

/** Joins the groups of each event. Undefined if there are no events. What is not in that shape is skipped. */
export function mergeHooks(...parts: unknown[]): JsonObject | undefined {
  const merged = new Map<string, unknown>();
  for (const [event, groups] of parts.filter(isObject).flatMap((part) => Object.entries(part))) {
    const before = merged.get(event);
    if (groups !== undefined) merged.set(event, Array.isArray(before) ? before.concat(groups) : groups);
  }
  return merged.size > 0 ? Object.fromEntries(merged) : undefined;
}

/** The user's own hook scripts, and their hooks with each `script` turned into a command. */
export interface UserHooks {
  files: OutputFile[];
  resolve(hooks: Hooks | undefined): Hooks;
}

/** Scripts of one name keep their folders. Those of different policy files may be spelled alike, and are numbered. */
function freeDestination(files: readonly OutputFile[], fileName: string, spelling: string): string {
  const isFree = (destination: string): boolean =>
    files.every(({ path }) => path.toLowerCase() !== destination.toLowerCase());
  const named = [`hooks/${fileName}`, `hooks${posix.join('/', spelling)}`].find(isFree);
  if (named !== undefined) return named;
  let number = 2;
  while (!isFree(`hooks/${number}/${fileName}`)) number += 1;
  return `hooks/${number}/${fileName}`;
}

export function userHooks({ project, hooks: all }: Model, kind: InstallKind): UserHooks {
  const destinations = new Map<string, string>();
  const files: OutputFile[] = [];
  for (const { path, source, handler } of all) {
    const { script } = handler;
    if (source !== 'key' || typeof script !== 'string' || destinations.has(posix.normalize(script))) continue;
    const { fileName, content } = scriptAt(project, script);
    const copy = copyContaining(project, script);
    let destination = copy && posix.join(copy.destination, copy.inside);
    if (destination === undefined) {
      destination = freeDestination(files, fileName, spellingAt(project, [...path, 'script']));
      files.push(executableFile(destination, content, [...path, 'script']));
    }
    destinations.set(posix.normalize(script), destination);
  }

  function resolveHandler(handler: Handler): Handler {
    const { script, args = [], ...rest } = handler;
    if (script === undefined) return handler;
    const destination = destinations.get(posix.normalize(script)) ?? script;
    return {
      type: 'command',
      command: scriptCommand(kind, destination, scriptAt(project, script).interpreter, args),
      ...rest,
    };
  }

  const resolve = (hooks: Hooks = {}): Hooks =>
    mapValues(hooks, (groups) => groups?.map((group) => ({ ...group, hooks: group.hooks.map(resolveHandler) })));
  return { files, resolve };
}
