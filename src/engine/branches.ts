// The branch that a command acts on.
import { resolve } from 'node:path';
import type { Environment, Origin } from '../model/event.ts';
import type { Site } from '../model/shell-line.ts';
import { absolutePath } from '../model/tool-rules/path.ts';
import { isInside } from '../util/paths.ts';
import { exists } from './file-coverage.ts';

export interface Head {
  /** Of the checkout. Absent for a worktree that the line has yet to add. */
  root?: string;
  branch?: string;
}

/** The branch that the site is on once the line gets there. Undefined outside a checkout. */
export function headAt({ path, switches }: Site, call: Origin, environment: Environment): Head | undefined {
  const full = (given: string): string => absolutePath(given, call, environment);
  const checkout = environment.checkoutOf(full(path));
  const isWithin = (inner: string, folder: string): boolean => isInside(resolve(full(inner)), resolve(full(folder)));
  const rootOf = (given: string): string | undefined =>
    switches.findLast(({ folder, isNewWorktree }) => isNewWorktree && isWithin(given, folder))?.folder ??
    environment.checkoutOf(full(given))?.root;
  const root = rootOf(path);
  if (root === undefined) return undefined;
  let current = checkout?.branch;
  for (const { folder, branch, mayBeFile, renamed } of switches) {
    if (rootOf(folder) !== root || (mayBeFile && exists(full(`${folder}/${branch}`), environment))) continue;
    if (renamed === undefined || renamed === current) current = branch;
  }
  return { root: root === checkout?.root ? root : undefined, branch: current };
}
