// Whether a checkout is a worktree, is clean, or is pushed.

import { spawnSync } from 'node:child_process';
import { GIT_SECONDS } from '../../model/checks.ts';
import type { Question } from '../../model/event.ts';
import { oneLine } from '../../util/escape.ts';
import { listSome, shorten } from '../../util/words.ts';
import { checkoutOf } from './checkout.ts';

const MAX_LISTED = 5;

/** Claude Code keeps its agents' worktrees inside the checkout, where git lists them as untracked. */
const STATUS = ['status', '-z', '--no-renames', '--untracked-files=normal', '--', ':(exclude).claude/worktrees'];

/** `--ignore-missing` is for a repository without a commit. */
const UNPUSHED = ['log', '-z', '--format=%h %s', '--ignore-missing', 'HEAD', '--not', '--remotes', '--'];

/** Undefined if git lists nothing, else the demand with what it lists. Under `-z`, git quotes no name. */
function failureIfListed(root: string, args: string[], demand: string): string | undefined {
  // With optional locks, this could make a git command of the agent's fail.
  const { status, stdout, stderr, error } = spawnSync(
    'git',
    ['--no-optional-locks', '-c', 'log.showSignature=false', '-C', root, ...args],
    { encoding: 'utf8', timeout: GIT_SECONDS * 1000, maxBuffer: 2 ** 26 },
  );
  if (status !== 0) return `${demand}, and git cannot tell (${shorten(oneLine(error?.message ?? stderr), 300)}).`;
  const lines = stdout.split('\0').filter((line) => line !== '');
  if (lines.length === 0) return undefined;
  const listed = lines.map((line) => `"${shorten(oneLine(line).trim(), 100)}"`);
  return `${demand}, and git ${args[0]} shows ${listSome(listed, MAX_LISTED)}.`;
}

export function gitFailure({ state, root }: Question & { kind: 'git' }): string | undefined {
  switch (state) {
    case 'worktree':
      return checkoutOf(root)?.isWorktree ? undefined : `this must happen in a linked worktree, and ${root} is none.`;
    case 'clean':
      return failureIfListed(root, STATUS, 'every change must be committed');
    case 'pushed':
      return failureIfListed(root, UNPUSHED, 'every commit must be pushed');
  }
}
