import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Checkout } from '../../model/event.ts';
import { realPath } from '../../util/system.ts';

function readLine(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8').trim();
  } catch {
    return undefined;
  }
}

/** Git's files are read directly, since starting git would cost more than the rest of the guard. */
function headRef(gitDir: string, head: string): string | undefined {
  const rebased = readLine(join(gitDir, 'rebase-merge/head-name')) ?? readLine(join(gitDir, 'rebase-apply/head-name'));
  if (rebased !== undefined) return rebased;
  if (head !== 'ref: refs/heads/.invalid') return /^ref:\s*(.*)/.exec(head)?.[1];
  // A reftable repository keeps HEAD in a binary table.
  const { spawnSync }: typeof import('node:child_process') = require('node:child_process');
  const git = spawnSync('git', ['--git-dir', gitDir, 'symbolic-ref', '--quiet', 'HEAD'], { encoding: 'utf8' });
  if (git.status !== 0 && git.status !== 1) throw new Error(`git could not read the branch in ${gitDir}`);
  return git.stdout.trim();
}

/** The checkout or worktree that holds a path. */
export function checkoutOf(path: string): Checkout | undefined {
  for (let root = realPath(path); ; root = dirname(root)) {
    const pointer = /^gitdir:\s*(.*)/.exec(readLine(join(root, '.git')) ?? '')?.[1];
    const gitDir = resolve(root, pointer ?? '.git');
    const head = readLine(join(gitDir, 'HEAD'));
    if (head !== undefined) {
      const branch = /^refs\/heads\/(.+)/.exec(headRef(gitDir, head) ?? '')?.[1];
      return { root, branch, isWorktree: pointer !== undefined && readLine(join(gitDir, 'commondir')) !== undefined };
    }
    if (dirname(root) === root) return undefined;
  }
}
