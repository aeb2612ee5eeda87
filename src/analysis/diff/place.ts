// Which line of which file a change comes from.
import type { PolicyPath } from '../../diagnostics/types.ts';
import type { Project } from '../../policy/project.ts';
import { getAt, isObject } from '../../util/data.ts';
import type { Change } from './change.ts';

/** Says which part of the policy the changes are about, for those that do not say so yet. */
export function at(path: PolicyPath, changes: readonly Change[]): Change[] {
  return changes.map((found) => (found.path ? found : { ...found, path: [...path, ...(found.keys ?? [])] }));
}

/** The same for a part of the old policy. Its path may lead to something else in the new one. */
export function atOld(path: PolicyPath, changes: readonly Change[]): Change[] {
  return at(
    path,
    changes.map((found) => (found.path ? found : { ...found, isOld: true })),
  );
}

/** The entry of a list, or the key of a mapping, at `path`. */
function itemPath({ policy }: Project, path: PolicyPath, item: string | undefined): PolicyPath | undefined {
  const value = getAt(policy, path);
  if (item === undefined) return undefined;
  if (Array.isArray(value) && value.includes(item)) return [...path, value.indexOf(item)];
  return isObject(value) && Object.hasOwn(value, item) ? [...path, item] : undefined;
}

/**
 * The line is in the new policy, unless only the old one has the part. A change without a `path` has `keys` that start
 * at the top of the policy. One with neither is outside the policy's files, and gives undefined.
 */
export function placeOf(
  before: Project,
  after: Project,
  { keys, path = keys, item, isOld }: Omit<Change, 'direction' | 'message'>,
): { file: string; line: number } | undefined {
  if (path === undefined) return undefined;
  const sides = (isOld ? [before] : [after, before]).filter((side) => side.originOf(path).value !== undefined);
  const side = sides.find((candidate) => itemPath(candidate, path, item)) ?? sides[0] ?? (isOld ? before : after);
  const { file, line } = side.locate(itemPath(side, path, item) ?? path, true);
  return { file, line };
}
