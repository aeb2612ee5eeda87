import { isDeepStrictEqual } from 'node:util';
import { unique } from '../../util/data.ts';

/** A change that may let more through is a widening, also when that cannot be proved, as with an edited regex. */
export type Direction = 'widening' | 'narrowing' | 'other';

export interface Change {
  direction: Direction;
  message: string;
}

export function change(direction: Direction, message: string): Change[] {
  return [{ direction, message }];
}

/** A change about a list of things, if there are any. */
export function changeOf(direction: Direction, items: readonly string[], message: (list: string) => string): Change[] {
  return items.length > 0 ? change(direction, message(items.join(', '))) : [];
}

export function without(items: readonly string[], others: readonly string[]): string[] {
  const excluded = new Set(others);
  return unique(items.filter((item) => !excluded.has(item)));
}

export function keysOfBoth(before: object, after: object): string[] {
  return unique([...Object.keys(after), ...Object.keys(before)]);
}

/** Equal as data: key order and absent keys make no difference. */
export function isSame(before: unknown, after: unknown): boolean {
  const plain = (value: unknown): unknown => JSON.parse(JSON.stringify(value ?? null));
  return isDeepStrictEqual(plain(before), plain(after));
}
