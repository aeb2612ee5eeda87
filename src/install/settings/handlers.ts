// Three-way comparison of hook handlers. Claude Code strips markers and reorders keys, so a handler is known by its
// content: by the hashes in the record, or by the generated script that it runs.

import { generatedScript } from '../../clients/claude/hooks.ts';
import { GUARD_SCRIPT, isGuardScript } from '../../output/hook-script.ts';
import { groupBy, type JsonObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { listWords } from '../../util/words.ts';
import { ADOPTED_NOTE, pointerTo, type State } from '../finding.ts';
import { describeHandler, hookName, scriptOf } from './describe.ts';
import {
  type Group,
  HANDLER_KEYS,
  type HandlerUnit,
  isHandler,
  listAt,
  matcherOf,
  removeItem,
  type SettingsDifference,
  valueAt,
} from './units.ts';
import { conflictAt, conflictingPath, type ThreeWay } from './values.ts';

interface Context extends ThreeWay {
  hasRecord: boolean;
  ownedIdentities: Set<string | undefined>;
  /** The group that was added for each wanted group, so that its handlers stay together. */
  added: Map<Group, Group>;
}

function isGenerated({ value }: HandlerUnit): boolean {
  return generatedScript(value.command) !== undefined;
}

/** New groups go last, since of two identical commands Claude Code keeps the last. */
function add({ data, added }: Context, { at, group, value }: HandlerUnit): void {
  const copy = added.get(group) ?? { ...group, hooks: [] };
  if (!added.has(group)) listAt(data, at).push(copy);
  added.set(group, copy);
  copy.hooks.push(value);
}

function remove({ data }: Context, { at, group, value }: HandlerUnit): void {
  removeItem(group.hooks, value);
  if (group.hooks.length === 0) removeItem(valueAt(data, at), group);
}

function copyKeys(from: JsonObject, to: JsonObject, keys: readonly string[]): void {
  for (const key of keys.filter((name) => canonical(from[name]) !== canonical(to[name]))) {
    if (from[key] === undefined) delete to[key];
    else to[key] = from[key];
  }
}

function hasOtherMatcher(found: HandlerUnit, unit: HandlerUnit): boolean {
  return canonical(matcherOf(found.group)) !== canonical(matcherOf(unit.group));
}

function update(context: Context, found: HandlerUnit, unit: HandlerUnit): void {
  if (hasOtherMatcher(found, unit)) {
    // The matcher also belongs to the other handlers of the group.
    if (found.group.hooks.length > 1) {
      remove(context, found);
      add(context, unit);
      return;
    }
    copyKeys(unit.group, found.group, ['matcher']);
  }
  copyKeys(unit.value, found.value, HANDLER_KEYS);
}

function changed(context: Context, found: HandlerUnit, unit: HandlerUnit): SettingsDifference {
  const { owned, ownedIdentities, hasRecord } = context;
  let state: State = 'conflict';
  if (owned.has(found.sha256) || (!hasRecord && isGenerated(found))) state = 'stale';
  else if (ownedIdentities.has(found.identity) || (hasRecord && isGenerated(unit))) state = 'edited';
  const keys = HANDLER_KEYS.filter((key) => canonical(found.value[key]) !== canonical(unit.value[key]));
  const names = hasOtherMatcher(found, unit) ? ['matcher', ...keys] : keys;
  return {
    state,
    pointer: pointerTo(found.path),
    message: `The ${hookName(unit)} differs from the policy's in ${listWords(names)}.`,
    contents: { found: describeHandler(found, keys), wanted: describeHandler(unit, keys) },
    unit,
    fix: () => update(context, found, unit),
  };
}

function missing(context: Context, unit: HandlerUnit): SettingsDifference {
  const fix = (): void => add(context, unit);
  const conflict = conflictingPath(context.data, unit);
  if (conflict !== undefined) return conflictAt(context, unit, conflict, fix);
  return {
    state: 'missing',
    pointer: pointerTo(unit.at),
    message: `The ${hookName(unit)} is not registered.`,
    unit,
    fix,
  };
}

function unwanted(context: Context, found: HandlerUnit, isEdited: boolean): SettingsDifference {
  const note = context.owned.get(found.sha256)?.adopted ? ADOPTED_NOTE : '';
  // Release 0.1.0 registered each rule's script.
  const script = scriptOf(found) ?? GUARD_SCRIPT;
  const cause =
    script !== GUARD_SCRIPT && isGuardScript(script) ? `${GUARD_SCRIPT} replaces` : 'The policy no longer has';
  return {
    state: isEdited ? 'edited' : 'orphaned',
    pointer: pointerTo(found.path),
    message: `${cause} the ${hookName(found)}${isEdited ? ', which was changed here' : ''}.${note}`,
    empties: found.at,
    fix: () => remove(context, found),
  };
}

function eventAndScript(unit: HandlerUnit): string {
  return `${unit.at[1]} ${scriptOf(unit)}`;
}

/** Gives each wanted handler its counterpart on disk, trying the most exact match first. */
function pair(wanted: HandlerUnit[], found: HandlerUnit[], { owned }: ThreeWay): Map<HandlerUnit, HandlerUnit> {
  const pairs = new Map<HandlerUnit, HandlerUnit>();
  const free = new Set(found.toReversed());
  const isOwned = (unit: HandlerUnit): boolean => owned.has(unit.sha256);
  const identity = (unit: HandlerUnit): string | undefined => unit.identity;
  const pairBy = (units: HandlerUnit[], key: typeof identity, accepts: typeof isOwned = () => true): void => {
    const candidates = groupBy([...free].filter(accepts), key);
    for (const unit of units) {
      const match = pairs.has(unit) ? undefined : candidates.get(key(unit))?.shift();
      if (match === undefined) continue;
      pairs.set(unit, match);
      free.delete(match);
    }
  };
  const generated = wanted.filter(isGenerated);
  pairBy(wanted, ({ sha256 }) => sha256);
  pairBy(wanted, identity, isOwned);
  pairBy(generated, eventAndScript, isOwned);
  pairBy(wanted, identity);
  pairBy(generated, eventAndScript);
  return pairs;
}

export function compareHandlers(
  comparison: ThreeWay,
  hasRecord: boolean,
): { differences: SettingsDifference[]; foreign: HandlerUnit[] } {
  const { owned } = comparison;
  const ownedIdentities = new Set([...owned.values()].map(({ identity }) => identity));
  const context: Context = { ...comparison, hasRecord, ownedIdentities, added: new Map() };
  const [wanted, found] = [[...comparison.wanted.values()].filter(isHandler), comparison.found.filter(isHandler)];
  const pairs = pair(wanted, found, comparison);
  const paired = new Set(pairs.values());
  const wantedScripts = new Set(wanted.map(scriptOf));
  const accounted = new Set(
    found.filter((unit) => paired.has(unit) || owned.has(unit.sha256)).map((unit) => unit.identity),
  );

  const differences: SettingsDifference[] = [];
  const foreign: HandlerUnit[] = [];
  for (const unit of found.filter((candidate) => !paired.has(candidate))) {
    const isOurs = owned.has(unit.sha256) || (!hasRecord && isGenerated(unit));
    const isEdited =
      (ownedIdentities.has(unit.identity) && !accounted.has(unit.identity)) ||
      (isGenerated(unit) && !wantedScripts.has(scriptOf(unit)));
    // A second copy of a wanted handler does no harm: Claude Code runs one.
    if (!comparison.wanted.has(unit.sha256) && (isOurs || isEdited)) differences.push(unwanted(context, unit, !isOurs));
    else foreign.push(unit);
  }
  for (const unit of wanted) {
    const match = pairs.get(unit);
    if (match === undefined) differences.push(missing(context, unit));
    else if (match.sha256 !== unit.sha256) differences.push(changed(context, match, unit));
  }
  return { differences, foreign };
}
