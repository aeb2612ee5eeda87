// Whether the installed sandbox program can confine a command on this machine.

import { spawnSync } from 'node:child_process';
import { join, posix } from 'node:path';
import { SANDBOX_PROGRAM } from '../../model/sandbox.ts';
import { SANDBOX_FILES, SANDBOX_SAYS } from '../../sandbox/config.ts';
import { oneLine } from '../../util/escape.ts';
import { shorten } from '../../util/words.ts';
import { type Finding, warning } from '../finding.ts';
import type { InstallTarget } from '../target.ts';
import { isUnedited } from './guard-run.ts';

const MAX_RUN_MS = 30_000;

/** Runs `true` through the program, if its files are bylaw's own. Nothing gets through if it fails, so this only warns. */
export function sandboxWarnings({ dir, files }: InstallTarget): Finding[] {
  const program = files.find(({ path, origin }) => !origin && path.endsWith(`/bylaw/${SANDBOX_PROGRAM}`))?.path;
  if (program === undefined) return [];
  const paths = SANDBOX_FILES.map((name) => posix.join(posix.dirname(program), name));
  if (!files.filter(({ path }) => paths.includes(path)).every((file) => isUnedited(dir, file))) return [];
  const { status, stderr, error } = spawnSync(join(dir, program), ['true'], {
    env: { ...process.env, BYLAW_NODE: process.execPath },
    encoding: 'utf8',
    timeout: MAX_RUN_MS,
    killSignal: 'SIGKILL',
  });
  const said = error?.message ?? stderr.replace(SANDBOX_SAYS, '').replace('Nothing was run.', '');
  const cause = shorten(oneLine(said.trim()), 600);
  if (status === 0 && cause === '') return [];
  const message = status === 0 ? cause : `It runs no command here, so agents that need it cannot work. ${cause}`;
  return [warning(program, message)];
}
