import type { Model } from '../../model/model.ts';
import { getOwn, type JsonObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { type Change, type Compare, change, type Pair, pairUp } from './change.ts';
import { at } from './place.ts';

export const reason: Compare = ({ owner }) => change('other', `the reason of ${owner} changed`);

/** A removed rule and an added one that say the same are one rule, renamed. */
export function pairRules<Rule>(
  before: Record<string, Rule>,
  after: Record<string, Rule>,
  meaning: (rule: Rule) => unknown,
): Pair<Rule>[] {
  return pairUp(new Map(Object.entries(before)), new Map(Object.entries(after)), [(rule) => canonical(meaning(rule))]);
}

export function renameChange(kind: string, { name, oldName }: Pair<unknown>): Change[] {
  return name === oldName ? [] : change('other', `${kind} ${oldName} is renamed to ${name}`);
}

export function policyEntry(
  { project }: Model,
  section: 'capabilities' | 'gates' | 'checks',
  name: string,
): JsonObject {
  return getOwn<JsonObject>(project.policy[section], name) ?? {};
}

/** The changes of each rule, at its entry in the policy. */
export function ofEachRule<Rule>(
  section: string,
  pairs: Pair<Rule>[],
  changesOf: (pair: Pair<Rule>) => Change[],
): Change[] {
  return pairs.flatMap((pair) => at([section, pair.name], changesOf(pair)));
}
