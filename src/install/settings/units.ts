// Settings are owned in small units, so that ours and the user's can share a list, an object or a group of hooks.
import { handlerSchema } from '../../policy/schema/hooks.ts';
import { isObject, type JsonObject } from '../../util/data.ts';
import { digest } from '../../util/digest.ts';
import type { Finding } from '../finding.ts';
import type { OwnedSetting } from '../record.ts';

export type Group = JsonObject & { hooks: JsonObject[] };

/** A container is an empty list or object, which asks only that one be there. An entry is `at` its list. */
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

export interface Difference extends Omit<Finding, 'path'> {
  /** Absent if something is to be removed. */
  unit?: Unit;
  /** The list or object that the fix may leave empty. */
  empties?: string[];
  /** Changes the data that was compared. */
  fix(): void;
}

/** Lists in which position has a meaning, so that each is one value. */
const ORDERED = /^(args|argv|command|order|fallbackModel)$|[a-z](Args|Order)$/;

/** The client strips every other key from a handler whenever it saves the file. */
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

export function distinct<Item extends OwnedSetting>(units: readonly Item[]): Item[] {
  return [...new Map(units.map((unit) => [unit.sha256, unit])).values()];
}

export function isWithin(path: readonly string[], outer: readonly string[]): boolean {
  return outer.every((key, index) => path[index] === key);
}
