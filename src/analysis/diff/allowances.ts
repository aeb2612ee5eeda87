// Changes to what callers are allowed without a capability, and to what the sandbox hides.
import { allowancesOf, allowancesOn, canLift, capabilityFor } from '../../model/allowances.ts';
import { holds } from '../../model/callers.ts';
import type { Capability, Rules } from '../../model/rules.ts';
import { hiddenReads, usesSandbox } from '../../model/sandbox.ts';
import { includesRule, type ToolRule } from '../../model/tool-rules/index.ts';
import { callerPath } from '../../policy/walk.ts';
import { allowancesByName, coversSome, liftedBy } from '../allowances.ts';
import { type Change, changeOf, type Pair } from './change.ts';
import type { CallerPair, Comparison, Side } from './comparison.ts';
import { at } from './place.ts';
import { beyond, uncoveredStarts } from './selectors.ts';

/** An entry that stays may lift more, as when a capability loses `holders: none`, or an agent takes the name in it. */
function liftChanges(comparison: Comparison, { name: caller, was, is }: CallerPair, pair: Pair<Capability>): Change[] {
  const [{ rules: before }, { rules: after }] = [comparison.before, comparison.after];
  const { name, oldName, before: old, after: now } = pair;
  if (old === undefined || now === undefined || holds(before, was, oldName) || holds(after, is, name)) return [];
  const [lifted, lifts] = [allowancesOn(before, was, old), allowancesOn(after, is, now)];
  const kept = allowancesOf(after, is).filter((rule) => includesRule(allowancesOf(before, was), rule));
  const gained = kept.filter((rule) => lifts.includes(rule) && coversSome(after, now, rule));
  const lost = kept.filter(
    (rule) => !lifts.includes(rule) && includesRule(lifted, rule) && coversSome(before, old, rule),
  );
  const namesAgent = kept.some(({ kind }) => kind === 'agent' || kind === 'skill' || kind === 'group');
  const starts = namesAgent
    ? uncoveredStarts(comparison, capabilityFor(before, was, old), capabilityFor(after, is, now))
    : [];
  return [
    ...changeOf('widening', beyond(gained, lifted), (list) => `${caller}'s allowance ${list} now lifts ${name}`),
    ...changeOf('narrowing', beyond(lost), (list) => `${caller}'s allowance ${list} no longer lifts ${name}`),
    ...changeOf('widening', starts, (list) => `${name} no longer keeps ${list} from ${caller}`),
  ];
}

function hiddenChanges(before: Rules, after: Rules): Change[] {
  if (!usesSandbox(before) || !usesSandbox(after)) return [];
  // A change to an exception is reported with its capability.
  const [hid, hides] = [before, after].map(hiddenReads);
  return [
    ...changeOf('widening', beyond(hid, hides), (list) => `the sandbox no longer hides ${list}`),
    ...changeOf('narrowing', beyond(hides, hid), (list) => `the sandbox now hides ${list}`),
  ];
}

export function allowanceChanges(comparison: Comparison, capabilities: Pair<Capability>[]): Change[] {
  const { before, after, callers } = comparison;
  const ofCallers = callers.flatMap((pair) => {
    const [old, now] = [allowancesOf(before.rules, pair.was), allowancesOf(after.rules, pair.is)];
    const [added, removed] = [beyond(now, old), beyond(old, now)];
    return at(
      [...callerPath(pair.is), 'allow'],
      [
        ...changeOf('widening', added, (list) => `${pair.name} is now allowed ${list}`),
        ...changeOf('narrowing', removed, (list) => `${pair.name} is no longer allowed ${list}`),
        ...(now.length === 0 ? [] : capabilities.flatMap((capability) => liftChanges(comparison, pair, capability))),
      ],
    );
  });
  return [...ofCallers, ...at(['capabilities'], hiddenChanges(before.rules, after.rules))];
}

/**
 * The allowances of other agents that open to the caller what it could neither do nor reach before.
 * `reach` is what the escalation gives it under each policy, and `kept` the capabilities that stop calls in both.
 */
export function newlyReachedAllowances(
  { before, after }: Comparison,
  { was, is }: CallerPair,
  kept: readonly Pair<Capability>[],
  reach: Record<Side, ReadonlySet<string>>,
): string[] {
  const reachedIn = (rules: Rules, side: Side): [string, ToolRule][] =>
    [...allowancesByName(rules)].filter(([name]) => reach[side].has(name));
  const now = reachedIn(after.rules, 'after');
  if (now.length === 0) return [];
  const had = [...allowancesOf(before.rules, was), ...reachedIn(before.rules, 'before').map(([, rule]) => rule)];
  const closed = kept.filter(({ oldName }) => !holds(before.rules, was, oldName) && !reach.before.has(oldName));
  const opens = (rule: ToolRule): boolean => {
    const lifted = liftedBy(after.rules, is, rule);
    return closed.some(
      ({ name, before: old }) =>
        lifted.includes(name) &&
        old !== undefined &&
        !includesRule(
          had.filter((other) => canLift(other, old)),
          rule,
        ),
    );
  };
  return now.filter(([, rule]) => opens(rule)).map(([name]) => name);
}
