import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { SETTINGS } from '../../clients/claude/facts/settings.ts';
import { type InvalidSettings, parseSettings, type SettingsDocument } from '../../clients/claude/settings-file.ts';
import { UserError } from '../../diagnostics/user-error.ts';
import type { JsonObject } from '../../util/data.ts';
import { type Entry, NONE } from '../entry.ts';
import { needsForce, pointerTo } from '../finding.ts';
import type { ApplyRecord, OwnedSetting } from '../record.ts';
import { compareHandlers } from './handlers.ts';
import { printSettings } from './print.ts';
import {
  byHash,
  deleteAt,
  distinct,
  type HandlerUnit,
  isEmpty,
  pointersOf,
  type SettingsDifference,
  unitsOf,
  upwardFrom,
  valueAt,
} from './units.ts';
import { compareValues } from './values.ts';

type Ownership = Pick<ApplyRecord, 'settings' | 'keep'>;

export interface Merge {
  differences: SettingsDifference[];
  /** The handlers that are not ours. */
  foreign: HandlerUnit[];
  /** What is ours once every difference is fixed. */
  ownership: Ownership;
}

/** A file that is not UTF-8 is refused, since printing it again would change its bytes. */
export function settingsDocument(entry: Entry): SettingsDocument | InvalidSettings {
  if (entry.kind === 'none') return parseSettings('');
  if (entry.kind !== 'file') return { problem: 'is not a plain file' };
  return isUtf8(entry.bytes) ? parseSettings(entry.bytes.toString()) : { problem: 'is not UTF-8 text' };
}

/**
 * Brings `data` to what is wanted, in place, for those differences that `accept` takes.
 * `records` say what is ours. With none, only the handlers of generated scripts are.
 */
export function mergeSettings(
  data: JsonObject,
  settings: JsonObject,
  records: readonly Ownership[],
  accept: (difference: SettingsDifference) => boolean = () => true,
): Merge {
  const [units, found] = [distinct(unitsOf(settings)), unitsOf(data)];
  const owned = byHash(records.flatMap((record) => record.settings));
  const comparison = { data, found, wanted: byHash(units), owned };

  const [wantedPaths, ownedPaths] = [pointersOf(units), pointersOf(owned.values())];
  const usersEmpties = found.filter(({ kind, at }) => kind === 'container' && !ownedPaths.has(pointerTo(at)));
  const keep = new Map(
    [...records.flatMap((record) => record.keep), ...usersEmpties.map(({ at }) => at)].map((at) => [pointerTo(at), at]),
  );

  const handlers = compareHandlers(comparison, records.length > 0);
  const differences = [...compareValues(comparison, new Set(keep.keys())), ...handlers.differences];
  const accepted = differences.filter(accept);
  // Removals go first, since an addition may replace the container that they work on.
  for (const { unit, fix } of accepted) if (unit === undefined) fix();
  for (const { unit, fix } of accepted) if (unit !== undefined) fix();
  for (const path of accepted.flatMap(({ empties = [] }) => upwardFrom(empties))) {
    const pointer = pointerTo(path);
    if (isEmpty(valueAt(data, path)) && !keep.has(pointer) && !wantedPaths.has(pointer)) deleteAt(data, path);
  }

  const present = byHash(found);
  const ownership = {
    settings: units.map(({ kind, at, sha256, identity }): OwnedSetting => {
      const isAdopted = owned.has(sha256) ? owned.get(sha256)?.adopted : present.has(sha256);
      return { kind, at, sha256, identity, adopted: isAdopted || undefined };
    }),
    keep: [...keep].filter(([pointer]) => wantedPaths.has(pointer)).map(([, at]) => at),
  };
  return { differences, foreign: handlers.foreign, ownership };
}

export function settingsToRevert(dir: string, entry: Entry): SettingsDocument {
  const document = settingsDocument(entry);
  if ('problem' in document)
    throw new UserError(`${join(dir, SETTINGS)} ${document.problem}.`, 'Fix it by hand, then run "bylaw undo" again.');
  return document;
}

/** Reverts only what changed from `original` to `written`, in a file that has changed again since. */
export function revertSettings(
  dir: string,
  original: Entry,
  written: Entry,
  current: Entry,
): { entry: Entry; kept: SettingsDifference[] } {
  const document = settingsToRevert(dir, current);
  const applied = unitsOf(settingsToRevert(dir, written).data);
  const hashes = new Set(applied.map(({ sha256 }) => sha256));
  const isFromApply = ({ unit }: SettingsDifference): boolean => unit === undefined || !hashes.has(unit.sha256);
  const { differences } = mergeSettings(
    document.data,
    settingsToRevert(dir, original).data,
    [{ settings: applied, keep: [] }],
    (difference) => isFromApply(difference) && !needsForce(difference),
  );
  const kept = differences.filter((difference) => isFromApply(difference) && needsForce(difference));
  if (current.kind !== 'file' || (original.kind === 'none' && isEmpty(document.data))) return { entry: NONE, kept };
  return { entry: { ...current, bytes: Buffer.from(printSettings(document)) }, kept };
}
