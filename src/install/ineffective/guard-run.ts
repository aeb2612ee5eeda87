// Whether the installed guard can run on this machine.

import { spawnSync } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import type { OutputFile } from '../../output/file.ts';
import { HOOKS_FOLDER } from '../../output/hook-script.ts';
import { EXIT_DENIED, GUARD_FAILED, MIN_NODE } from '../../output/protocol.ts';
import { getAt } from '../../util/data.ts';
import { toBytes } from '../../util/decode.ts';
import { oneLine } from '../../util/escape.ts';
import { findProgram } from '../../util/find-program.ts';
import { isSamePath } from '../../util/system.ts';
import { shorten } from '../../util/words.ts';
import { readEntry } from '../entry.ts';
import { type Finding, ineffective, pointerTo } from '../finding.ts';
import { GUARD } from '../registered.ts';
import { type InstallTarget, userFolder } from '../target.ts';
import type { SettingsFile } from './settings-files.ts';

/** The variables that choose the guard's Node. */
const NODE_VARIABLES = ['PATH', 'BYLAW_NODE'];

/** A typed command always reaches Node, and only gates apply to it, so no check's script runs. No skill has this name. */
const HARMLESS_EVENT = { hook_event_name: 'UserPromptExpansion', command_name: 'bylaw drift', command_args: '' };

const MAX_RUN_MS = 30_000;

function nodeVariablesIn(files: readonly SettingsFile[]): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const { data } of files) {
    for (const name of NODE_VARIABLES) {
      const value = getAt(data, ['env', name]);
      if (typeof value === 'string') variables[name] = value;
    }
  }
  return variables;
}

export function missingNode(files: readonly SettingsFile[]): Finding[] {
  const variables = nodeVariablesIn(files);
  const { PATH = '', BYLAW_NODE } = { ...process.env, ...variables };
  const node = BYLAW_NODE || 'node';
  const candidates = node.includes('/')
    ? [node]
    : PATH.split(delimiter)
        .filter(Boolean)
        .map((folder) => join(folder, node));
  if (candidates.some((path) => findProgram(path) !== undefined)) return [];
  const where = variables.PATH === undefined ? 'the PATH' : 'the PATH that "env" in the settings gives';
  const cause = BYLAW_NODE ? `BYLAW_NODE names "${node}", which is no program` : `There is no node on ${where}`;
  const advice = `Install Node ${MIN_NODE} or later, or set BYLAW_NODE to its path.`;
  return [ineffective(HOOKS_FOLDER, `${cause}, so guards block every call that they check. ${advice}`)];
}

/** A warning wherever a folder that may be someone else's, such as a pull request's, names the program that would run. */
export function nodeChosenByProject({ dir, policy }: InstallTarget, files: readonly SettingsFile[]): Finding[] {
  const isUsersFolder = isSamePath(dir, userFolder('claude'));
  const foreign = files.filter(({ source }) => source === 'project' || (source === policy.scope && !isUsersFolder));
  const message =
    'Chooses the Node that runs the guard, so the guard was not tried. It holds only if that is a real Node.';
  return foreign.flatMap((file) =>
    Object.keys(nodeVariablesIn([file])).map((name): Finding => {
      return { path: file.path, pointer: pointerTo(['env', name]), state: 'unmanaged', message, isWarning: true };
    }),
  );
}

/** Whether the file on disk is the compiled one, and so safe to run. */
export function isUnedited(dir: string, { path, content }: OutputFile): boolean {
  const found = readEntry(join(dir, path));
  return found.kind === 'file' && found.bytes.equals(toBytes(content));
}

/** Runs one harmless event through the guard, whose files must be bylaw's own. No finding means that it passed. */
export function tryGuard({ dir, policy }: InstallTarget, files: readonly SettingsFile[]): Finding[] {
  // A version manager chooses a Node by the working directory.
  const cwd = policy.scope === 'project' ? dirname(dir) : process.cwd();
  // `drift` writes nothing, and under sudo a cache would leave the user a folder of root's.
  const env: NodeJS.ProcessEnv = { ...process.env, ...nodeVariablesIn(files), BYLAW_NO_CACHE: '1' };
  // For sh and cat, which every Claude Code finds.
  env.PATH = [env.PATH, '/usr/bin', '/bin'].join(delimiter);
  const input = `${JSON.stringify({ cwd, ...HARMLESS_EVENT })}\n`;
  const { status, stderr, error } = spawnSync('sh', [join(dir, GUARD)], {
    cwd,
    env,
    input,
    encoding: 'utf8',
    timeout: MAX_RUN_MS,
    killSignal: 'SIGKILL',
  });
  if (status === 0) return [];
  const said =
    status === EXIT_DENIED ? stderr.slice(Math.max(0, stderr.indexOf(GUARD_FAILED))) : (error?.message ?? stderr);
  const cause = shorten(oneLine(said), 600) || `It exited with ${status}.`;
  return [ineffective(GUARD, `Failed on a harmless call, so it blocks every call that it checks. ${cause}`)];
}
