// Three-way comparison of keys, list entries and containers.
import { isObject, type JsonObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { ADOPTED_NOTE, pointerTo } from '../finding.ts';
import type { OwnedSetting } from '../record.ts';
import { describeValue } from './describe.ts';
import {
  byHash,
  deleteAt,
  isWithin,
  listAt,
  pointersOf,
  removeItem,
  type SettingsDifference,
  setAt,
  type Unit,
  unitsOf,
  upwardFrom,
  type ValueUnit,
  valueAt,
} from './units.ts';

/** The three sides of a comparison, by hash. */
export interface ThreeWay {
  data: JsonObject;
  found: Unit[];
  wanted: Map<string, Unit>;
  owned: Map<string, OwnedSetting>;
}

/** The path of a value that conflicts with a unit: one that differs, or a string where we need an object or a list. */
export function conflictingPath(data: JsonObject, unit: Unit): string[] | undefined {
  const fits = (found: unknown, path: string[]): boolean => {
    if (path.length < unit.at.length) return isObject(found);
    if (unit.kind === 'key') return canonical(found) === canonical(unit.value);
    return unit.kind === 'container' && isObject(unit.value) ? isObject(found) : Array.isArray(found);
  };
  return upwardFrom(unit.at).find((path) => valueAt(data, path) !== undefined && !fits(valueAt(data, path), path));
}

/** What the unit needs at its own path, or at one above it. */
function describeWanted(unit: Unit, at: string[]): string {
  if (at.length < unit.at.length) return 'an object';
  if (unit.kind === 'key') return describeValue(unit.value, at);
  return unit.kind === 'container' && isObject(unit.value) ? 'an object' : 'a list';
}

export function conflictAt({ data, owned }: ThreeWay, unit: Unit, at: string[], fix: () => void): SettingsDifference {
  const found = valueAt(data, at);
  const wanted = describeWanted(unit, at);
  const shown = describeValue(found, at);
  const message = shown === wanted ? "Differs from the policy's value." : `Is ${shown}; the policy wants ${wanted}.`;
  let state: SettingsDifference['state'] = 'conflict';
  if (unitsOf(found, at).every(({ sha256 }) => owned.has(sha256))) state = 'stale';
  else if ([...owned.values()].some((record) => isWithin(record.at, at))) state = 'edited';
  return { state, pointer: pointerTo(at), message, unit, fix };
}

function wantedDifference(comparison: ThreeWay, unit: ValueUnit): SettingsDifference | undefined {
  const { data } = comparison;
  const { kind, at, value } = unit;
  const fix = (): void => {
    if (kind === 'entry') listAt(data, at).push(value);
    else setAt(data, at, structuredClone(value));
  };
  const conflict = conflictingPath(data, unit);
  if (conflict !== undefined) return conflictAt(comparison, unit, conflict, fix);
  if (kind !== 'entry' && valueAt(data, at) !== undefined) return undefined;
  const message =
    kind === 'entry'
      ? `Lacks ${describeValue(value, at)}.`
      : `Is not set; the policy wants ${describeValue(value, at)}.`;
  return { state: 'missing', pointer: pointerTo(at), message, unit, fix };
}

function unwantedDifference(
  { data }: ThreeWay,
  { kind, at, value }: ValueUnit,
  record: OwnedSetting,
  isEdited: boolean,
): SettingsDifference {
  const message = isEdited
    ? 'Was changed here, and the policy no longer sets it.'
    : `The policy no longer has ${describeValue(value, at)}.${record.adopted ? ADOPTED_NOTE : ''}`;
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

export function compareValues(comparison: ThreeWay, keep: ReadonlySet<string>): SettingsDifference[] {
  const { found, wanted, owned } = comparison;
  const present = byHash(found);
  const wantedPaths = pointersOf(wanted.values());
  const wantedKeys = new Set([...wanted.values()].filter(({ kind }) => kind === 'key').map(({ at }) => pointerTo(at)));
  const ownedKeys = new Map(
    [...owned.values()].filter(({ kind }) => kind === 'key').map((record) => [pointerTo(record.at), record]),
  );
  const differences: SettingsDifference[] = [];
  for (const unit of present.values()) {
    const pointer = pointerTo(unit.at);
    if (unit.kind === 'handler' || wanted.has(unit.sha256)) continue;
    // A value at a wanted path is reported below, as a conflict.
    if (unit.kind !== 'entry' && wantedPaths.has(pointer)) continue;
    if (upwardFrom(unit.at).some((path) => wantedKeys.has(pointerTo(path)))) continue;
    if (unit.kind === 'container' && keep.has(pointer)) continue;
    const record = owned.get(unit.sha256) ?? (unit.kind === 'key' ? ownedKeys.get(pointer) : undefined);
    if (record !== undefined && !isUsersRestriction(record))
      differences.push(unwantedDifference(comparison, unit, record, !owned.has(unit.sha256)));
  }
  for (const unit of wanted.values()) {
    if (unit.kind === 'handler' || present.has(unit.sha256)) continue;
    const difference = wantedDifference(comparison, unit);
    if (difference !== undefined) differences.push(difference);
  }
  return differences;
}
