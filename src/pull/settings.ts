// Edits to the policy's own part of settings.json.
import { diffArrays } from 'diff';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { folderAt, readSettings } from '../clients/claude/folder.ts';
import { claudePlan } from '../clients/claude/index.ts';
import type { Compiled } from '../compile.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { needsForce, pointerTo } from '../install/finding.ts';
import type { DriftScan, SettingsScan } from '../install/scan.ts';
import { describeValue, hookName, scriptOf } from '../install/settings/describe.ts';
import {
  handlersOf,
  isHandler,
  type SettingsDifference,
  type Unit,
  unitsOf,
  valueAt,
} from '../install/settings/units.ts';
import { conflictingPath } from '../install/settings/values.ts';
import { getAt, groupBy, type JsonObject, memoize } from '../util/data.ts';
import { canonical } from '../util/digest.ts';
import { type Change, conflict, generated, isRefusal, type Outcome, unsupported } from './change.ts';
import { editAt } from './edit.ts';
import { hookEdits, hookOutcomes } from './hooks.ts';
import { hashesIn } from './output.ts';

interface Sides {
  compiled: Compiled;
  wanted: JsonObject;
  found: JsonObject;
  /** The hashes of the units that were last applied. */
  applied: Set<string>;
  /** The user asked for this file. */
  isNamed: boolean;
  /** The capabilities that generate each entry of `permissions.deny`. */
  denials: Map<unknown, { origin: PolicyPath }[]>;
  /** Where each value is in a list of the policy's. */
  indexesIn(list: unknown): Map<string, number[]>;
}

function policyPath({ project }: Compiled, at: readonly string[]): PolicyPath {
  return [Object.hasOwn(project.policy.extra, at[0] ?? '') ? 'extra' : 'settings', ...at];
}

function denialsOf(compiled: Compiled): Sides['denials'] {
  const all = claudePlan(compiled).rules.flatMap(({ rule, denials }) =>
    rule.kind === 'capability' ? denials.map(({ entry }) => ({ entry, origin: ['capabilities', rule.name] })) : [],
  );
  return groupBy(all, ({ entry }): unknown => entry);
}

function indexesOf(list: unknown): Map<string, number[]> {
  const items: unknown[] = Array.isArray(list) ? list : [];
  return groupBy(items.keys(), (index) => canonical(items[index]));
}

function valueChange({ compiled, found }: Sides, at: string[]): Change {
  const [path, value] = [policyPath(compiled, at), valueAt(found, at)];
  return {
    path: SETTINGS,
    summary: `${value === undefined ? 'removed' : 'changed'} ${pointerTo(at)}`,
    keys: [editAt(path, value)],
    isCarried: ({ settings }) => canonical(valueAt(settings, at)) === canonical(value),
  };
}

/** An entry of the policy's is gone, and `next` may stand in its place. */
function entryOutcome(sides: Sides, { at, value, sha256 }: Unit, next: Unit | undefined): Outcome {
  const { compiled, denials, indexesIn } = sides;
  const shown = describeValue(value, at);
  const origins = pointerTo(at) === '/permissions/deny' ? denials.get(value)?.map(({ origin }) => origin) : undefined;
  if (origins !== undefined) return generated(compiled, SETTINGS, `${shown} in ${pointerTo(at)}`, origins);
  const list = policyPath(compiled, at);
  const indexes = indexesIn(getAt(compiled.project.policy, list)).get(canonical(value)) ?? [];
  const summary = next ? `changed ${shown} in` : `removed ${shown} from`;
  return {
    path: SETTINGS,
    summary: `${summary} ${pointerTo(at)}`,
    keys: indexes.map((index) => editAt([...list, index], next?.value)),
    isCarried: ({ settingHashes }) => !settingHashes.has(sha256),
  };
}

/** The entries that the user has in a list of the policy's. They are no drift, and may be personal. */
function ownEntries({ compiled, wanted, found, applied }: Sides): Unit[] {
  const known = hashesIn(wanted);
  return unitsOf(found).filter(
    ({ kind, at, sha256 }) =>
      kind === 'entry' &&
      !known.has(sha256) &&
      !applied.has(sha256) &&
      Array.isArray(getAt(compiled.project.policy, policyPath(compiled, at))),
  );
}

function addedEntries({ compiled, wanted, found }: Sides, units: readonly Unit[]): Change[] {
  const installed = hashesIn(found);
  const kept = groupBy(
    unitsOf(wanted).filter(({ sha256 }) => installed.has(sha256)),
    ({ at }) => pointerTo(at),
  );
  return units.map((unit) => ({
    path: SETTINGS,
    summary: `added ${describeValue(unit.value, unit.at)} to ${pointerTo(unit.at)}`,
    keys: [{ kind: 'append', path: policyPath(compiled, unit.at), value: unit.value }],
    // A list that does not merge with a base's would replace it.
    isCarried: ({ settingHashes }) =>
      [unit, ...(kept.get(pointerTo(unit.at)) ?? [])].every(({ sha256 }) => settingHashes.has(sha256)),
  }));
}

function hookOutcomesIn({ compiled, wanted, found, applied, isNamed }: Sides): Outcome[] {
  const handlers = handlersOf(wanted);
  const hashes = new Set(handlers.map(({ sha256 }) => sha256));
  // Leaves out the handlers that only wait for the next apply to be updated or removed.
  const installed = handlersOf(found).filter(({ sha256 }) => hashes.has(sha256) || !applied.has(sha256));
  const edits = hookEdits(handlers, installed, isNamed);
  const eventsWithOwn = new Set(edits.filter((edit) => edit.wanted === undefined).map((edit) => edit.found?.at[1]));
  return edits.flatMap((edit) => {
    const { wanted: old } = edit;
    if (old === undefined || !applied.has(old.sha256)) return [];
    const outcomes = hookOutcomes(compiled, { file: SETTINGS, path: [], handlers }, edit);
    const isUnclear = edit.found === undefined && eventsWithOwn.has(old.at[1]) && !outcomes.some(isRefusal);
    if (isNamed || !isUnclear) return outcomes;
    const message = `The ${hookName(old)} is gone, and another ${old.at[1]} hook may be its new version or your own. "bylaw pull ${SETTINGS} --dry-run" shows a guess.`;
    return [unsupported(SETTINGS, message)];
  });
}

/** The user's entries that stand where as many of the policy's stood, by the hash of the one that each replaces. */
function replacements(sides: Sides, own: readonly Unit[]): Map<string, Unit> {
  const replaced = new Map<string, Unit>();
  const ownHashes = new Set(own.map(({ sha256 }) => sha256));
  for (const at of new Map(own.map((unit) => [pointerTo(unit.at), unit.at])).values()) {
    const [wanted = [], found = []] = [sides.wanted, sides.found].map((settings) => unitsOf(valueAt(settings, at), at));
    const parts = diffArrays(wanted, found, { comparator: (left, right) => left.sha256 === right.sha256 });
    for (const [index, { removed, value }] of parts.entries()) {
      const next = parts[index + 1];
      if (!removed || !next?.added || next.count !== value.length) continue;
      for (const [position, unit] of next.value.entries()) {
        if (ownHashes.has(unit.sha256)) replaced.set(value[position]?.sha256 ?? '', unit);
      }
    }
  }
  return replaced;
}

function isGone({ applied }: Sides, { state, unit }: SettingsDifference): boolean {
  return state === 'missing' && unit !== undefined && applied.has(unit.sha256);
}

function valueOutcomes(sides: Sides, difference: SettingsDifference, replaced: Map<string, Unit>): Outcome[] {
  const { unit, state, pointer } = difference;
  if (!needsForce(difference) && !isGone(sides, difference)) return [];
  const isTaken =
    unit !== undefined &&
    (sides.applied.has(unit.sha256) || (state === 'conflict' && sides.isNamed && !isHandler(unit)));
  if (!isTaken) return [conflict(SETTINGS, unit && isHandler(unit) ? `The ${hookName(unit)}` : `${pointer}`)];
  if (isHandler(unit)) return [];
  const at = conflictingPath(sides.found, unit);
  if (at !== undefined || unit.kind !== 'entry') return [valueChange(sides, at ?? unit.at)];
  return [entryOutcome(sides, unit, replaced.get(unit.sha256))];
}

/** Claude Code takes no lock, so a running session can save an old copy of the file over ours. */
function mayBeOldCopy(sides: Sides, { found, differences }: SettingsScan): boolean {
  const gone = differences.filter((difference) => isGone(sides, difference)).map(({ unit }) => unit);
  return found.kind === 'none' || gone.some((unit) => unit && isHandler(unit) && scriptOf(unit) !== undefined);
}

/** `ownEntries` is how many more entries would be added if the user named this file. */
export function settingsOutcomes(
  compiled: Compiled,
  { settings, record, target }: DriftScan,
  isNamed: boolean,
): { outcomes: Outcome[]; ownEntries: number } {
  if (settings === undefined)
    return { outcomes: [unsupported(SETTINGS, 'Is not valid JSON. "bylaw drift" shows where.')], ownEntries: 0 };
  const applied = new Set(record?.settings.map(({ sha256 }) => sha256));
  const sides: Sides = {
    compiled,
    wanted: target.settings ?? {},
    found: readSettings(folderAt(target.dir), SETTINGS).data,
    applied,
    isNamed,
    denials: denialsOf(compiled),
    indexesIn: memoize(indexesOf),
  };
  const own = ownEntries(sides);
  const replaced = replacements(sides, own);
  const outcomes = [
    ...hookOutcomesIn(sides),
    ...settings.differences.flatMap((difference) => valueOutcomes(sides, difference, replaced)),
  ];
  const taken = new Set([...replaced].filter(([hash]) => applied.has(hash)).map(([, unit]) => unit.sha256));
  const others = own.filter(({ sha256 }) => !taken.has(sha256));
  if (isNamed) return { outcomes: [...outcomes, ...addedEntries(sides, others)], ownEntries: 0 };
  if (outcomes.every(isRefusal) || !mayBeOldCopy(sides, settings)) return { outcomes, ownEntries: others.length };
  const message = `Lacks what bylaw generated, so it may be an old copy. If its other edits are yours, run "bylaw pull ${SETTINGS}".`;
  return { outcomes: [...outcomes.filter(isRefusal), unsupported(SETTINGS, message)], ownEntries: 0 };
}
