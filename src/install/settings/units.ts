// Settings are owned in small units, so that ours and the user's can share a list, an object or a group of hooks.
import { emptyObject } from '../../clients/claude/settings-file.ts';
import { handlerSchema } from '../../policy/schema/hooks.ts';
import { getOwn, isObject, type JsonObject } from '../../util/data.ts';
import { digest } from '../../util/digest.ts';
import { type Finding, pointerTo } from '../finding.ts';
import type { OwnedSetting } from '../record.ts';

export type Group = JsonObject & { hooks: JsonObject[] };

/** A `key` is one value. An `entry` is one item of the list at `at`. A `container` is an empty list or object. */
export interface ValueUnit extends OwnedSetting {
  kind: 'key' | 'entry' | 'container';
  value: unknown;
}

export interface HandlerUnit extends OwnedSetting {
  kind: 'handler';
  value: JsonObject;
  group: Group;
  /** Its path in the file, with the positions of group and handler. */
  path: (string | number)[];
}

export type Unit = ValueUnit | HandlerUnit;

export interface SettingsDifference extends Omit<Finding, 'path'> {
  /** Absent if something is to be removed. */
  unit?: Unit;
  /** The list or object that the fix may leave empty. */
  empties?: string[];
  /** Changes the data that was compared. */
  fix(): void;
}

/** Lists in which position has a meaning, so that each is one value. */
const ORDERED = /^(args|argv|command|order|fallbackModel)$|[a-z](Args|Order)$/;

/** Claude Code strips every other key from a handler whenever it saves the file. */
export const HANDLER_KEYS = Object.keys(handlerSchema.shape);

const IDENTIFYING_KEYS = ['type', 'command', 'args', 'if', 'prompt', 'url', 'server', 'tool'];

function isGroup(value: unknown): value is Group {
  return isObject(value) && Array.isArray(value.hooks) && value.hooks.length > 0 && value.hooks.every(isObject);
}

export function matcherOf({ matcher }: JsonObject): unknown {
  return matcher === '' || matcher === '*' ? undefined : matcher;
}

function valueUnit(kind: ValueUnit['kind'], at: string[], value: unknown): ValueUnit {
  return { kind, at, sha256: digest([kind, at, value]), value };
}

function handlerUnits(at: string[], group: Group, position: number): HandlerUnit[] {
  return group.hooks.map((value, index) => {
    const hash = (keys: string[]): string =>
      digest([at, matcherOf(group), Object.fromEntries(keys.map((key) => [key, value[key]]))]);
    const path = [...at, position, 'hooks', index];
    return { kind: 'handler', at, sha256: hash(HANDLER_KEYS), identity: hash(IDENTIFYING_KEYS), value, group, path };
  });
}

/** The units of a whole file, or of the value at a path in one. */
export function unitsOf(value: unknown, at: string[] = []): Unit[] {
  const isList = Array.isArray(value) && !ORDERED.test(at.at(-1) ?? '');
  if (!isList && !isObject(value)) return [valueUnit('key', at, value)];
  const members = Object.entries(value);
  if (members.length === 0) return at.length === 0 ? [] : [valueUnit('container', at, value)];
  if (!isList) return members.flatMap(([key, inner]) => unitsOf(inner, [...at, key]));
  const isEvent = at.length === 2 && at[0] === 'hooks';
  return members.flatMap(([, item], position): Unit[] =>
    isEvent && isGroup(item) ? handlerUnits(at, item, position) : [valueUnit('entry', at, item)],
  );
}

export function isHandler(unit: Unit): unit is HandlerUnit {
  return unit.kind === 'handler';
}

export function handlersOf(settings: unknown): HandlerUnit[] {
  return isObject(settings) ? unitsOf(settings.hooks, ['hooks']).filter(isHandler) : [];
}

export function byHash<Item extends OwnedSetting>(units: readonly Item[]): Map<string, Item> {
  return new Map(units.map((unit) => [unit.sha256, unit]));
}

export function distinct<Item extends OwnedSetting>(units: readonly Item[]): Item[] {
  return [...byHash(units).values()];
}

export function isWithin(path: readonly string[], outer: readonly string[]): boolean {
  return outer.every((key, index) => path[index] === key);
}

export function valueAt(data: JsonObject, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, key) => (isObject(value) ? getOwn(value, key) : undefined), data);
}

function objectAt(data: JsonObject, path: readonly string[]): JsonObject {
  return path.reduce((parent, key) => {
    const found = getOwn(parent, key);
    const child = isObject(found) ? found : emptyObject();
    parent[key] = child;
    return child;
  }, data);
}

/** Makes the objects on the way, in place of anything else that is there. */
export function setAt(data: JsonObject, path: readonly string[], value: unknown): void {
  objectAt(data, path.slice(0, -1))[path.at(-1) ?? ''] = value;
}

export function listAt(data: JsonObject, path: readonly string[]): unknown[] {
  const found = valueAt(data, path);
  const list = Array.isArray(found) ? found : [];
  setAt(data, path, list);
  return list;
}

export function deleteAt(data: JsonObject, path: readonly string[]): void {
  const parent = valueAt(data, path.slice(0, -1));
  if (isObject(parent)) delete parent[path.at(-1) ?? ''];
}

export function removeItem(list: unknown, item: unknown): void {
  if (Array.isArray(list) && list.includes(item)) list.splice(list.lastIndexOf(item), 1);
}

export function isEmpty(value: unknown): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

/** A path and the paths above it, innermost first. */
export function upwardFrom(path: readonly string[]): string[][] {
  return path.map((_key, index) => path.slice(0, path.length - index));
}

/** The JSON pointers of the units, and of all that contains them. */
export function pointersOf(units: Iterable<OwnedSetting>): Set<string> {
  return new Set([...units].flatMap(({ at }) => upwardFrom(at).map(pointerTo)));
}
