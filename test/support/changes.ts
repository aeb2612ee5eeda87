import { placedChanges } from '../../src/analysis/diff/index.ts';

/** What `diff` finds, without files and lines. */
export function changesBetween(before, after) {
  return placedChanges(before, after).map(({ direction, message }) => ({ direction, message }));
}
