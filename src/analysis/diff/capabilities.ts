// Changes to capabilities, to who holds them, and to what callers reach by starting other agents.
import { disallows } from '../../clients/claude/facts/tools.ts';
import { heldBy, toolListsOf } from '../../model/callers.ts';
import { mayStop } from '../../model/effects.ts';
import type { Capability, Rules } from '../../model/rules.ts';
import { selectsSomeCalls } from '../../model/tool-rules/index.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { grantPath } from '../../policy/walk.ts';
import { getOwn, memoize, unique } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { escalationOf } from '../escalation.ts';
import { newlyReachedAllowances } from './allowances.ts';
import {
  type Change,
  type Compare,
  change,
  changeOf,
  elsewhere,
  fieldChanges,
  isWidening,
  type Pair,
  without,
} from './change.ts';
import { type CallerPair, type Comparison, callerIn } from './comparison.ts';
import { at, atOld } from './place.ts';
import { ofEachRule, policyEntry, reason, renameChange } from './rule-pairs.ts';
import { selectorChanges, texts } from './selectors.ts';

const CAPABILITY_FIELDS: Record<keyof Policy['capabilities'][string], Compare> = {
  tools: elsewhere,
  except: elsewhere,
  input: elsewhere,
  holders: elsewhere,
  effect: elsewhere,
  gate: elsewhere,
  reason,
};

/** Tools that agents were not even offered, and that now only the guard stops, as when a server no longer lists one. */
function unstrippedTools({ before, after }: Comparison, { name, oldName, after: now }: Pair<Capability>): string[] {
  // `lockChanges` reports a tool that joins or leaves group:mcp-read, and the guard does not stop that one.
  const isLetThrough = (tool: string): boolean =>
    after.tools.has(tool) && now !== undefined && !selectsSomeCalls(now, tool);
  const stripped = getOwn(after.stripped, name) ?? [];
  // A policy's first inline skill needs the Skill tool, and starts no agent.
  return (getOwn(before.stripped, oldName) ?? []).filter(
    (tool) => tool !== 'Skill' && !disallows(stripped, tool) && !isLetThrough(tool),
  );
}

function heldSets(rules: Rules): (caller: string) => Set<string> {
  return memoize((caller: string) => new Set(heldBy(rules, caller)));
}

/** At the entry of `can` or `cannot` that is new or gone, or else at `holders`. */
function atGrant({ before, after }: Comparison, caller: string, pair: Pair<Capability>, changes: Change[]): Change[] {
  const old = grantPath(before.project.policy, callerIn(before.rules, caller), pair.oldName);
  const now = grantPath(after.project.policy, callerIn(after.rules, caller), pair.name);
  return now[0] === 'capabilities' && old[0] !== 'capabilities' ? atOld(old, changes) : at(now, changes);
}

export function capabilityChanges(comparison: Comparison, pairs: Pair<Capability>[]): Change[] {
  const { before, after, callers } = comparison;
  const [heldBefore, heldAfter] = [heldSets(before.rules), heldSets(after.rules)];
  return ofEachRule('capabilities', pairs, (pair) => {
    const { name, oldName, before: old, after: now } = pair;
    const lacked = callers.filter(({ was }) => !heldBefore(was).has(oldName)).map((caller) => caller.name);
    const lacks = callers.filter(({ is }) => !heldAfter(is).has(name)).map((caller) => caller.name);
    const covered = listSome(texts((now ?? old)?.tools));
    const does = (callerNames: string): string =>
      mayStop((now ?? old)?.effect ?? 'deny')
        ? `keeps ${covered} from ${callerNames}`
        : `warns ${callerNames} about ${covered}`;
    if (old === undefined) {
      return change(
        lacks.length > 0 ? 'narrowing' : 'other',
        `new capability ${name} ${does(listSome(lacks) || 'nobody')}`,
      );
    }
    if (now === undefined) {
      const message = `capability ${name} is gone, and no longer ${does(listSome(lacked) || 'anyone')}`;
      return change(lacked.length > 0 ? 'widening' : 'other', message);
    }
    const edits = selectorChanges(comparison, name, old, now);
    if (!edits.some(isWidening) && lacks.some((caller) => toolListsOf(after.rules, caller) !== undefined)) {
      edits.push(
        ...changeOf(
          'widening',
          unstrippedTools(comparison, pair),
          (list) => `${name} no longer strips ${list}, which only the guard now stops`,
        ),
      );
    }
    return [
      ...without(lacked, lacks).flatMap((caller) =>
        atGrant(comparison, caller, pair, change('widening', `${caller} gains ${name}`)),
      ),
      ...without(lacks, lacked).flatMap((caller) =>
        atGrant(comparison, caller, pair, change('narrowing', `${caller} loses ${name}`)),
      ),
      ...edits.map(
        (edit): Change =>
          lacks.length > 0
            ? { ...edit, message: `${edit.message} (for ${listSome(lacks)})` }
            : { ...edit, direction: 'other' },
      ),
      ...fieldChanges(
        CAPABILITY_FIELDS,
        name,
        policyEntry(before, 'capabilities', oldName),
        policyEntry(after, 'capabilities', name),
      ),
      ...renameChange('capability', pair),
    ];
  });
}

export function reachChanges(comparison: Comparison, pairs: Pair<Capability>[]): Change[] {
  const { before, after, callers } = comparison;
  const [old, now] = [escalationOf(before.rules), escalationOf(after.rules)];
  const [heldBefore, heldAfter] = [heldSets(before.rules), heldSets(after.rules)];
  // A capability that is new, or only warned, restricted nobody before, so reaching it is no widening.
  const kept = pairs.filter((pair) => [pair.before, pair.after].every((side) => side && mayStop(side.effect)));
  return callers.flatMap((pair: CallerPair) => {
    const { name: caller, was, is } = pair;
    const [reached, reaches] = [new Set(old.gainsOf(was)), new Set(now.gainsOf(is))];
    const changed = kept.filter(
      ({ name, oldName }) =>
        reached.has(oldName) !== reaches.has(name) && !heldBefore(was).has(oldName) && !heldAfter(is).has(name),
    );
    const gained = [
      ...changed.map(({ name }) => name).filter((name) => reaches.has(name)),
      ...newlyReachedAllowances(comparison, pair, kept, { before: reached, after: reaches }),
    ];
    const lost = changed.map(({ name }) => name).filter((name) => !reaches.has(name));
    const chains = (): string[] =>
      gained
        .slice(0, 3)
        .map((capability) =>
          (now.chainFrom(is, capability)?.routes ?? [])
            .map(({ agent, way }) => `${agent} through ${way}`)
            .join(', then '),
        );
    return [
      ...changeOf(
        'widening',
        gained,
        (list) => `${caller} can now reach ${list} by starting ${unique(chains()).join('; or ')}`,
      ),
      ...changeOf('narrowing', lost, (list) => `${caller} can no longer reach ${list} by starting another agent`),
    ];
  });
}
