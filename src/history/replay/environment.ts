// The machine as a replay sees it: its links and checkouts as they are now, since no transcript has those of its time.
import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { machineEnvironment } from '../../engine/machine/environment.ts';
import { userConfigDir } from '../../engine/machine/home.ts';
import { judgeLine } from '../../engine/shell/judge.ts';
import type { Environment } from '../../model/event.ts';
import type { Rules } from '../../model/rules.ts';
import { memoize } from '../../util/data.ts';

/** A rule asked about a path, and the call's folder is not one of this system. */
export class FolderUnknown extends Error {}

const MAX_REMEMBERED = 50_000;

/** Calls name the same paths again and again, and asking the disk is most of the cost of a path rule. */
function remembering<Value>(ask: (path: string) => Value): (path: string) => Value {
  return memoize(ask, MAX_REMEMBERED);
}

/** Many paths of the past are gone. The usual look-up would throw several errors for each, which is slow. */
function isGone(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

function pastMachine(): Environment {
  const machine = machineEnvironment({ configDir: userConfigDir(), runCheck: () => undefined, judgeLine });
  const realPath: Environment['realPath'] = remembering((path) =>
    isGone(path) && dirname(path) !== path ? join(realPath(dirname(path)), basename(path)) : machine.realPath(path),
  );
  const checkoutOf: Environment['checkoutOf'] = remembering((path) => {
    // Claude Code removes its worktrees, and the checkout around one must not be taken for it.
    const worktree = /^.*[/\\]\.claude[/\\]worktrees[/\\][^/\\]+/.exec(path)?.[0];
    if (worktree !== undefined) return { root: worktree, isWorktree: true };
    const real = realPath(path);
    return isGone(real) && dirname(real) !== real ? checkoutOf(dirname(real)) : machine.checkoutOf(real);
  });
  return { ...machine, realPath, checkoutOf, namesIn: machine.namesIn && remembering(machine.namesIn) };
}

function throwFolderUnknown(): never {
  throw new FolderUnknown();
}

/** Gives the environment of a session by the folder in which it started, which may be unknown. */
export function pastEnvironments(scope: Rules['scope']): (projectDir: string | undefined) => Environment {
  const machine = pastMachine();
  return memoize((projectDir: string | undefined): Environment => {
    if (projectDir === undefined) return { ...machine, realPath: throwFolderUnknown, checkoutOf: throwFolderUnknown };
    return { ...machine, projectDir, configDir: scope === 'user' ? machine.configDir : join(projectDir, '.claude') };
  });
}
