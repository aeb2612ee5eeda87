import { isUtf8 } from 'node:buffer';
import { type InvalidSettings, parseSettings, type SettingsDocument } from '../../clients/claude/settings-file.ts';
import type { JsonObject } from '../../util/data.ts';
import type { Entry } from '../entry.ts';
import { pointerTo } from '../finding.ts';
import type { ApplyRecord, OwnedSetting } from '../record.ts';
import { compareHandlers } from './handlers.ts';
import { deleteAt, isEmpty, upwardFrom, valueAt } from './tree.ts';
import { type Difference, distinct, type HandlerUnit, unitsOf } from './units.ts';
import { compareValues } from './values.ts';

type Ownership = Pick<ApplyRecord, 'settings' | 'keep'>;

export interface Merge {
  differences: Difference[];
  /** The handlers that are somebody else's. */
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
  accept: (difference: Difference) => boolean = () => true,
): Merge {
  const byHash = <Item extends OwnedSetting>(items: Item[]): Map<string, Item> =>
    new Map(items.map((item) => [item.sha256, item]));
  const [units, found] = [distinct(unitsOf(settings)), unitsOf(data)];
  const owned = byHash(records.flatMap((record) => record.settings));
  const sides = { data, found, wanted: byHash(units), owned };

  const pathsOf = (items: Iterable<OwnedSetting>): Set<string> =>
    new Set([...items].flatMap(({ at }) => upwardFrom(at).map(pointerTo)));
  const [wantedPaths, ownedPaths] = [pathsOf(units), pathsOf(owned.values())];
  const usersEmpties = found.filter(({ kind, at }) => kind === 'container' && !ownedPaths.has(pointerTo(at)));
  const keep = new Map(
    [...records.flatMap((record) => record.keep), ...usersEmpties.map(({ at }) => at)].map((at) => [pointerTo(at), at]),
  );

  const handlers = compareHandlers(sides, records.length > 0);
  const differences = [...compareValues(sides, new Set(keep.keys())), ...handlers.differences];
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
