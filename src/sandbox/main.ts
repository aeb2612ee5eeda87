// The entry point of sandbox.cjs, which runs its arguments under bubblewrap, or not at all.

import { spawnSync } from 'node:child_process';
import { existsSync, writeSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { readInstalled } from '../engine/machine/environment.ts';
import { errorMessage } from '../util/data.ts';
import { oneLine } from '../util/escape.ts';
import { isInside } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import { EXIT_NOT_RUN, SANDBOX_CONFIG, SANDBOX_SAYS, type SandboxConfig } from './config.ts';
import { commandEnvironment, credentialPaths } from './credentials.ts';
import { closeInherited, copiedInput, isOutputWritable } from './descriptors.ts';
import { type Folders, findFolders } from './folders.ts';
import { hiddenPaths } from './hidden.ts';
import { mountArguments } from './mounts.ts';

/** As root, the command would keep its capabilities without the last two. */
const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--unshare-user', '--cap-drop', 'ALL'];

const STARTED = 'bylaw-started';

/**
 * The first thing that runs inside. Until then standard error is a pipe to this process, which can so tell a failure of
 * bubblewrap from one of the command. $1 is a note for the caller.
 */
const START = `echo ${STARTED} >&2; exec 2>&3 3>&-; [ -z "$1" ] || printf '%s\\n' "$1" >&2; shift; exec "$@"`;

/** The code under review must not supply the program that confines it. */
function findBubblewrap({ home, checkouts }: Folders): string {
  const projects = checkouts.filter((root) => !isInside(home, root));
  const found = (process.env.PATH ?? '')
    .split(':')
    .filter(isAbsolute)
    .map((folder) => join(folder, 'bwrap'))
    .find((path) => existsSync(path) && !projects.some((root) => isInside(realPath(path), root)));
  if (found === undefined) throw new Error('There is no bwrap on the PATH. Install the package bubblewrap.');
  return found;
}

function readOnlyNote(failure: string): string {
  const cause = failure.includes('Unknown option')
    ? 'Overlays need bubblewrap 0.11 or later'
    : `No overlay could be made (${failure})`;
  return `${SANDBOX_SAYS} ${cause}, so the checkout and the home folder are read-only. Only /tmp can be written.`;
}

function whyNotConfined(failure: string): string {
  const advice = /namespace|uid map|RTM_NEWADDR/.test(failure)
    ? " It needs user namespaces, which Claude Code's own sandbox, most containers and some distributions forbid."
    : '';
  return `bubblewrap failed (${failure}).${advice}`;
}

/** Gives the command's exit status, and throws if it was not run. */
async function runSandboxed(command: string[]): Promise<number> {
  if (process.platform !== 'linux') throw new Error('The sandbox needs Linux with bubblewrap.');
  if (!isOutputWritable()) throw new Error('Standard output and standard error must be open for writing.');
  closeInherited();
  const config = readInstalled<SandboxConfig>(__dirname, SANDBOX_CONFIG);
  const folders = findFolders(config, resolve(__dirname, '../..'));
  const bubblewrap = findBubblewrap(folders);
  const env = commandEnvironment(process.env, config.variables);
  // Node starts four threads for the search, and more threads than cores slow it down.
  process.env.UV_THREADPOOL_SIZE = String(Math.min(availableParallelism(), 4));
  const hidden = [...credentialPaths(folders), ...(await hiddenPaths(config.hidden, folders))];
  const input = copiedInput();

  let failure = '';
  for (const mode of ['overlay', 'read-only'] as const) {
    const note = mode === 'overlay' ? '' : readOnlyNote(failure);
    const start = ['--chdir', folders.cwd, '/bin/sh', '-c', START, 'sandboxed', note];
    const args = [...ISOLATION, ...mountArguments(folders, hidden, mode), ...start, ...command];
    const stdin = input === undefined ? 'inherit' : 'pipe';
    const { status, stderr, error } = spawnSync(bubblewrap, args, { env, input, stdio: [stdin, 'inherit', 'pipe', 2] });
    const said = String(stderr ?? error?.message);
    if (said.includes(STARTED)) return status ?? 1;
    failure = oneLine(said.replaceAll('bwrap: ', '').trim());
  }
  throw new Error(whyNotConfined(failure));
}

runSandboxed(process.argv.slice(2)).then(process.exit, (error: unknown) => {
  writeSync(2, `${SANDBOX_SAYS} Nothing was run. ${oneLine(errorMessage(error))}\n`);
  process.exit(EXIT_NOT_RUN);
});
