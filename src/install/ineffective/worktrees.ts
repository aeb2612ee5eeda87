// `claude -w` starts in a new git worktree, which has only the committed files and those that .worktreeinclude lists.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { SETTINGS } from '../../clients/claude/facts/settings.ts';
import { checkoutOf } from '../../engine/machine/checkout.ts';
import { isInside } from '../../util/paths.ts';
import { realPath } from '../../util/system.ts';
import { listSome } from '../../util/words.ts';
import { type Finding, ineffective } from '../finding.ts';
import { GUARD, isGuardFile, isRuleScript } from '../registered.ts';
import type { InstallTarget } from '../target.ts';

/** The paths that git prints. None if it fails, as without a .worktreeinclude. */
function gitPaths(cwd: string, args: string[], input?: string): string[] {
  const { stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', ...args], { cwd, input, encoding: 'utf8' });
  return (stdout ?? '').split('\0').filter(Boolean);
}

export function ignoredByGit({ dir, policy, files }: InstallTarget): Finding[] {
  const root = policy.scope === 'project' ? checkoutOf(dir)?.root : undefined;
  const paths = files.map(({ path }) => path);
  if (root === undefined || !paths.includes(GUARD) || !isInside(realPath(dir), root)) return [];
  const needed = [
    SETTINGS,
    ...paths.filter((path) => isGuardFile(path) && !isRuleScript(path) && !path.endsWith('.gitattributes')),
  ];
  const ignored = gitPaths(dir, ['check-ignore', '-z', '--stdin'], needed.join('\0'));
  if (ignored.length === 0) return [];
  const listed = `--exclude-from=${join(root, '.worktreeinclude')}`;
  const copied = gitPaths(dir, [
    '--literal-pathspecs',
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    listed,
    '--',
    ...ignored,
  ]);
  const [first, ...rest] = ignored.filter((path) => !copied.includes(path));
  if (first === undefined) return [];
  const subject = rest.length === 0 ? 'it' : `it, and ${listSome(rest, 2)}`;
  const message = `git ignores ${subject}, so the guard does not work in a new worktree, as with "claude -w". Commit the folder, list it in .worktreeinclude, or use "scope: user".`;
  return [ineffective(first, message)];
}
