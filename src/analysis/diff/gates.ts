import { gatesOf } from '../../model/callers.ts';
import type { Gate } from '../../model/rules.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { type Change, type Compare, changeIn, changeOf, elsewhere, fieldChanges, without } from './change.ts';
import type { Comparison } from './comparison.ts';
import { at } from './place.ts';
import { ofEachRule, pairRules, policyEntry, reason, renameChange } from './rule-pairs.ts';

const GATE_FIELDS: Record<keyof Policy['gates'][string], Compare> = { match: elsewhere, unless: elsewhere, reason };

function gateEdits(name: string, before: Gate, after: Gate): Change[] {
  const patterns = ({ match }: Gate): string[] => match.map((pattern) => `/${pattern}/`);
  const words = ({ unless }: Gate, key: keyof NonNullable<Gate['unless']>): string[] =>
    (unless?.[key] ?? []).map((word) => word.trim().toLowerCase());
  const compare = (key: string, old: string[], now: string[], opens: string, closes: string): Change[] => [
    ...changeIn(key, 'widening', without(now, old), (list) => `gate ${name} ${opens} ${list}`),
    ...changeIn(key, 'narrowing', without(old, now), (list) => `gate ${name} ${closes} ${list}`),
  ];
  const passes = 'passes a prompt that matches';
  const [oldAny, newAny] = [words(before, 'anyWord'), words(after, 'anyWord')];
  const changes = [
    ...compare('match', patterns(before), patterns(after), `now ${passes}`, `no longer ${passes}`),
    ...compare('unless', oldAny, newAny, 'can now be bypassed with', 'can no longer be bypassed with'),
  ];
  if (before.unless === undefined || after.unless === undefined) return changes;
  // Here it is the loss of a word that lets more through.
  const [oldNo, newNo] = [words(before, 'noWord'), words(after, 'noWord')];
  return [
    ...changes,
    ...compare('unless', newNo, oldNo, 'can now be bypassed despite', 'can no longer be bypassed beside'),
  ];
}

export function gateChanges({ before, after, callers }: Comparison): Change[] {
  const pairs = pairRules(before.rules.gates, after.rules.gates, ({ match, unless }) => [match, unless]);
  const newNames = new Map(pairs.map(({ name, oldName }) => [oldName, name]));
  const starts = callers
    .filter(({ isSession }) => !isSession)
    .flatMap(({ name, was, is, isNew }) => {
      const old = gatesOf(before.rules, was).map((gate) => newNames.get(gate) ?? gate);
      const now = gatesOf(after.rules, is);
      // A new agent lacks a gate of `others` only by lacking the capability behind it.
      return [
        ...changeOf(
          'widening',
          isNew ? [] : without(old, now),
          (list) => `${name} now starts without the gate ${list}`,
        ),
        ...changeOf('narrowing', without(now, old), (list) => `${name} now starts only through the gate ${list}`),
      ];
    });
  const edits = ofEachRule('gates', pairs, (pair) => {
    const { name, oldName, before: old, after: now } = pair;
    if (old === undefined || now === undefined) return [];
    return [
      ...gateEdits(name, old, now),
      ...fieldChanges(
        GATE_FIELDS,
        `gate ${name}`,
        policyEntry(before, 'gates', oldName),
        policyEntry(after, 'gates', name),
      ),
      ...renameChange('gate', pair),
    ];
  });
  return [...at(['gates'], starts), ...edits];
}
