// Three-way comparison of keys, list entries and containers.
import { isObject, type JsonObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { ADOPTED_NOTE, pointerTo } from '../finding.ts';
import type { OwnedSetting } from '../record.ts';
import { shownInline } from './shown.ts';
import { deleteAt, listAt, removeItem, setAt, upwardFrom, valueAt } from './tree.ts';
import { type Difference, isWithin, type Unit, unitsOf, type ValueUnit } from './units.ts';

/** The three sides of a comparison, by hash. */
export interface Sides {
  data: JsonObject;
  found: Unit[];
  wanted: Map<string, Unit>;
  owned: Map<string, OwnedSetting>;
}

/** Where a value stands in the way of a unit: one that differs, or a string where we need an object or a list. */
export function obstacleTo(data: JsonObject, unit: Unit): string[] | undefined {
  const fits = (found: unknown, path: string[]): boolean => {
    if (path.length < unit.at.length) return isObject(found);
    if (unit.kind === 'key') return canonical(found) === canonical(unit.value);
    return unit.kind === 'container' && isObject(unit.value) ? isObject(found) : Array.isArray(found);
  };
  return upwardFrom(unit.at).find((path) => valueAt(data, path) !== undefined && !fits(valueAt(data, path), path));
}

export function obstructed({ data, owned }: Sides, unit: Unit, at: string[], fix: () => void): Difference {
  const found = valueAt(data, at);
  const isKey = unit.kind === 'key' && at.length === unit.at.length;
  const isList = at.length === unit.at.length && (unit.kind !== 'container' || Array.isArray(unit.value));
  const wanted = isKey ? shownInline(unit.value, at) : isList ? 'a list' : 'an object';
  const shown = shownInline(found, at);
  const message = shown === wanted ? "Differs from the policy's value." : `Is ${shown}; the policy wants ${wanted}.`;
  let state: Difference['state'] = 'conflict';
  if (unitsOf(found, at).every(({ sha256 }) => owned.has(sha256))) state = 'stale';
  else if ([...owned.values()].some((record) => isWithin(record.at, at))) state = 'edited';
  return { state, pointer: pointerTo(at), message, unit, fix };
}

function wantedDifference(sides: Sides, unit: ValueUnit): Difference[] {
  const { data } = sides;
  const { kind, at, value } = unit;
  const fix = (): void => {
    if (kind === 'entry') listAt(data, at).push(value);
    else setAt(data, at, structuredClone(value));
  };
  const obstacle = obstacleTo(data, unit);
  if (obstacle !== undefined) return [obstructed(sides, unit, obstacle, fix)];
  if (kind !== 'entry' && valueAt(data, at) !== undefined) return [];
  const message =
    kind === 'entry' ? `Lacks ${shownInline(value, at)}.` : `Is not set; the policy wants ${shownInline(value, at)}.`;
  return [{ state: 'missing', pointer: pointerTo(at), message, unit, fix }];
}

function unwantedDifference(
  { data }: Sides,
  { kind, at, value }: ValueUnit,
  record: OwnedSetting,
  isEdited: boolean,
): Difference {
  const message = isEdited
    ? 'Was changed here, and the policy no longer sets it.'
    : `The policy no longer has ${shownInline(value, at)}.${record.adopted ? ADOPTED_NOTE : ''}`;
  return {
    state: isEdited ? 'edited' : 'orphaned',
    pointer: pointerTo(at),
    message,
    empties: kind === 'entry' ? at : at.slice(0, -1),
    fix: () => (kind === 'entry' ? removeItem(valueAt(data, at), value) : deleteAt(data, at)),
  };
}

/** A deny or ask rule that the user had before the policy did. When the policy drops it, it is theirs again. */
function isUsersRestriction({ adopted, at }: OwnedSetting): boolean {
  return adopted === true && /^\/permissions\/(deny|ask)$/.test(pointerTo(at));
}

export function compareValues(sides: Sides, keep: ReadonlySet<string>): Difference[] {
  const { found, wanted, owned } = sides;
  const present = new Map(found.map((unit) => [unit.sha256, unit]));
  const wantedPaths = new Set([...wanted.values()].flatMap(({ at }) => upwardFrom(at).map(pointerTo)));
  const wantedKeys = new Set([...wanted.values()].filter(({ kind }) => kind === 'key').map(({ at }) => pointerTo(at)));
  const ownedKeys = new Map(
    [...owned.values()].filter(({ kind }) => kind === 'key').map((record) => [pointerTo(record.at), record]),
  );
  const unwanted = [...present.values()].flatMap((unit) => {
    const pointer = pointerTo(unit.at);
    if (unit.kind === 'handler' || wanted.has(unit.sha256)) return [];
    // What stands where something is wanted is told below, as an obstacle.
    if (unit.kind !== 'entry' && wantedPaths.has(pointer)) return [];
    if (upwardFrom(unit.at).some((path) => wantedKeys.has(pointerTo(path)))) return [];
    if (unit.kind === 'container' && keep.has(pointer)) return [];
    const record = owned.get(unit.sha256) ?? (unit.kind === 'key' ? ownedKeys.get(pointer) : undefined);
    return record === undefined || isUsersRestriction(record)
      ? []
      : [unwantedDifference(sides, unit, record, !owned.has(unit.sha256))];
  });
  const lacking = [...wanted.values()].flatMap((unit) =>
    unit.kind === 'handler' || present.has(unit.sha256) ? [] : wantedDifference(sides, unit),
  );
  return [...unwanted, ...lacking];
}
