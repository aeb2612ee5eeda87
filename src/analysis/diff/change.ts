// A change, and the ways to compare one field. A field that no table lists is compared by `unclassified`.
import type { PolicyPath } from '../../diagnostics/types.ts';
import { toolListIn } from '../../policy/walk.ts';
import { getOwn, groupBy, isObject, unique } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { listSome, shorten } from '../../util/words.ts';

/** A narrowing is shown to be stricter, and `other` is listed as harmless. Everything else is a widening. */
export const DIRECTIONS = ['widening', 'narrowing', 'other'] as const;
export type Direction = (typeof DIRECTIONS)[number];

export interface Change {
  direction: Direction;
  message: string;
  /** The part of the policy that it is about, as `at` sets it. */
  path?: PolicyPath;
  /** Whether `path` is one of the old policy. */
  isOld?: boolean;
  /** The fields that lead to it, which `at` adds to the path of their owner. */
  keys?: string[];
  /** The first of the things that it lists. */
  item?: string;
}

export interface PlacedChange extends Pick<Change, 'direction' | 'message'> {
  file?: string;
  line?: number;
}

export function change(direction: Direction, message: string): Change[] {
  return [{ direction, message }];
}

/** A change about a list of things, if there are any. */
export function changeOf(direction: Direction, items: readonly string[], message: (list: string) => string): Change[] {
  return items.length > 0 ? [{ direction, message: message(listSome(items, 20)), item: items[0] }] : [];
}

export function isWidening({ direction }: Change): boolean {
  return direction === 'widening';
}

export function without(items: readonly string[], others: readonly string[]): string[] {
  const excluded = new Set(others);
  return unique(items.filter((item) => !excluded.has(item)));
}

export function keysOfBoth(before: object, after: object): string[] {
  return unique([...Object.keys(after), ...Object.keys(before)]);
}

export function isSame(before: unknown, after: unknown): boolean {
  return before === after || canonical(before) === canonical(after);
}

/** One thing in both policies, or in only one. `oldName` differs from `name` if it was renamed. */
export interface Pair<Item> {
  name: string;
  oldName: string;
  before: Item | undefined;
  after: Item | undefined;
}

/** Pairs by name. Of the rest, a removed item pairs with an added one for which a `pairingKey` gives the same text. */
export function pairUp<Item>(
  before: ReadonlyMap<string, Item>,
  after: ReadonlyMap<string, Item>,
  pairingKeys: ((item: Item) => string | undefined)[],
): Pair<Item>[] {
  const removed = new Map([...before].filter(([name]) => !after.has(name)));
  const pairs = [...after].map(([name, item]) => ({ name, oldName: name, before: before.get(name), after: item }));
  for (const pairingKey of pairingKeys) {
    const candidates = groupBy([...removed].reverse(), ([, item]) => pairingKey(item));
    candidates.delete(undefined);
    if (candidates.size === 0) continue;
    for (const pair of pairs) {
      const match = pair.before === undefined ? candidates.get(pairingKey(pair.after))?.pop() : undefined;
      if (match === undefined) continue;
      [pair.oldName, pair.before] = match;
      removed.delete(pair.oldName);
    }
  }
  return [...pairs, ...[...removed].map(([name, item]) => ({ name, oldName: name, before: item, after: undefined }))];
}

export interface Field {
  key: string;
  /** What has the field, as a message names it. */
  owner: string;
  before: unknown;
  after: unknown;
}

/** Is only asked about a field whose value differs. */
export type Compare = (field: Field) => Change[];

/** Says that the changes are about one field of their owner. */
export function inField(key: string, changes: readonly Change[]): Change[] {
  return changes.map((found) => ({ ...found, keys: [key, ...(found.keys ?? [])] }));
}

/** `changeOf` for one field. */
export function changeIn(key: string, ...args: Parameters<typeof changeOf>): Change[] {
  return inField(key, changeOf(...args));
}

export function fieldChanges(
  table: Readonly<Record<string, Compare>>,
  owner: string,
  before: Readonly<Record<string, unknown>>,
  after: Readonly<Record<string, unknown>>,
): Change[] {
  return keysOfBoth(before, after).flatMap((key) => {
    const field = { key, owner, before: getOwn(before, key), after: getOwn(after, key) };
    const compare = getOwn(table, key) ?? unclassified;
    return compare === elsewhere || isSame(field.before, field.after) ? [] : inField(key, compare(field));
  });
}

export function subjectOf({ key, owner }: Field): string {
  return `"${key}" of ${owner}`;
}

/** This text is posted on pull requests, so it shows values only where `isPublic` says that they are no secret. */
function changed(field: Field, isPublic: (value: unknown) => boolean): string {
  const values = [field.before, field.after];
  if (!values.every((value) => value === undefined || isPublic(value))) return `${subjectOf(field)} changed`;
  const [from, to] = values.map((value) => (value === undefined ? 'unset' : shorten(JSON.stringify(value), 60)));
  return `${subjectOf(field)} changed from ${from} to ${to}`;
}

const isBoolean = (value: unknown): boolean => typeof value === 'boolean';
const isWord = (value: unknown): boolean => typeof value !== 'object' && /^[\w.[\]/-]{1,40}$/.test(String(value));

export const unclassified: Compare = (field) => change('widening', changed(field, isBoolean));

export const harmless: Compare = (field) => change('other', changed(field, isBoolean));

/** For a model, a colour and the like, whose value is worth showing. */
export const harmlessWord: Compare = (field) => change('other', changed(field, isWord));

/** For a field whose effect the model resolves, and that is compared in that form. */
export const elsewhere: Compare = () => [];

/** The values from strict to loose. Those in one list mean the same, and a value in none may mean anything. */
export function scale(...steps: unknown[][]): Compare {
  const stepOf = (value: unknown): number => steps.findIndex((step) => step.includes(value));
  return (field) => {
    const [from, to] = [stepOf(field.before), stepOf(field.after)];
    const message = changed(field, (value) => isBoolean(value) || stepOf(value) !== -1);
    if (to === -1 || to > Math.max(from, 0)) return change('widening', message);
    return change(from === to ? 'other' : 'narrowing', message);
  };
}

export const strictIfTrue = scale([true], [false, undefined]);
export const looseIfTrue = scale([false, undefined], [true]);
/** For a flag that is on by default. */
export const strictIfFalse = scale([false], [true, undefined]);

/** A mapping whose fields have a table of their own. */
export function nested(table: Readonly<Record<string, Compare>>, owner?: string): Compare {
  return (field) => {
    const { before = {}, after = {} } = field;
    if (!isObject(before) || !isObject(after)) return unclassified(field);
    return fieldChanges(table, owner ?? subjectOf(field), before, after);
  };
}

/** The entries of `list` that `others` does not cover. `Bash` covers `Bash(git *)`, which covers `Bash(git push)`. */
function uncovered(list: unknown, others: unknown): unknown[] {
  const entriesOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : (toolListIn(value) ?? []));
  const spelling = (entry: unknown): string =>
    typeof entry === 'string' ? entry.replace(/^(Bash\(.*):\*\)$/s, '$1 *)') : canonical(entry);
  const known = new Set(entriesOf(others).map(spelling));
  const prefixes = [...known].filter((text) => /^Bash\([^*]* \*\)$/.test(text)).map((text) => text.slice(0, -2));
  return entriesOf(list).filter((entry) => {
    const text = spelling(entry);
    const wholeTool = /^(\w+)\(.*\)$/s.exec(text)?.[1] ?? text;
    return !known.has(text) && !known.has(wholeTool) && !prefixes.some((prefix) => text.startsWith(prefix));
  });
}

/** `gain` is what a new entry does. */
function entryList(gain: Direction, loss: Direction): Compare {
  // An entry that is a mapping, such as a server with its headers, may contain a secret.
  const names = (entries: unknown[]): string[] =>
    unique(entries.map((entry) => (typeof entry === 'string' ? entry : 'an entry')));
  const isList = (value: unknown): boolean => value === undefined || typeof value === 'string' || Array.isArray(value);
  return (field) => {
    const { before, after } = field;
    if (!isList(before) || !isList(after)) return unclassified(field);
    return [
      ...changeOf(gain, names(uncovered(after, before)), (list) => `${subjectOf(field)} gains ${list}`),
      ...changeOf(loss, names(uncovered(before, after)), (list) => `${subjectOf(field)} loses ${list}`),
    ];
  };
}

export const grantList = entryList('widening', 'narrowing');
export const denyList = entryList('narrowing', 'widening');
export const harmlessList = entryList('other', 'other');
/** Warning codes: hiding one is a widening, and showing one again stops no call. */
export const silenceList = entryList('widening', 'other');

/** Like `grantList`, for a list whose absence allows everything. */
export const allowlist: Compare = (field) => {
  if (field.after === undefined) return change('widening', `${subjectOf(field)} is gone`);
  const isNew = field.before === undefined && Array.isArray(field.after);
  return isNew ? change('narrowing', `${subjectOf(field)} is new`) : grantList(field);
};
