// Changes to the calls that a capability or check selects.

import { type Effect, isStronger } from '../../model/effects.ts';
import type { Model } from '../../model/model.ts';
import { agentTypes } from '../../model/names.ts';
import type { CallSelector } from '../../model/rules.ts';
import { includesRule, selectsSomeCalls, type ToolRule } from '../../model/tool-rules/index.ts';
import { getOwn } from '../../util/data.ts';
import { coversStart, type StartCall } from '../escalation.ts';
import { type Change, change, changeIn, changeOf, inField, isWidening, keysOfBoth } from './change.ts';
import { type Comparison, newName } from './comparison.ts';

export function texts(rules: readonly ToolRule[] = []): string[] {
  return rules.map(({ text }) => text);
}

export function beyond(rules: readonly ToolRule[] = [], others: readonly ToolRule[] = []): string[] {
  return texts(rules.filter((rule) => !includesRule(others, rule)));
}

/** How to start each agent and skill that both policies have, under each of them. */
function startsOf({ before, after, callers, skills }: Comparison): { name: string; old: StartCall; now: StartCall }[] {
  const agent = ({ rules }: Model, name: string): StartCall => {
    const type = Object.hasOwn(rules.callers, name) ? agentTypes(rules, name)[0] : name;
    return { tool: 'Agent', input: { subagent_type: type } };
  };
  const skill = ({ rules }: Model, name: string): StartCall => ({
    tool: 'Skill',
    input: { skill: `${rules.prefixes[0]}${name}` },
  });
  return [
    ...callers
      .filter(({ name, isNew, isSession }) => !isNew && !isSession && name !== 'others')
      .map(({ name, oldName }) => ({ name: `agent ${name}`, old: agent(before, oldName), now: agent(after, name) })),
    ...[...skills.values()]
      .filter((pair) => pair.before !== undefined && pair.after !== undefined)
      .map(({ name, oldName }) => ({ name: `skill ${name}`, old: skill(before, oldName), now: skill(after, name) })),
  ];
}

/** What a rule stops depends on the agents and skills too: after a rename, or with another `agent`, it may no longer match. */
export function uncoveredStarts(comparison: Comparison, old: CallSelector, now: CallSelector): string[] {
  if (!selectsSomeCalls(old, 'Agent') && !selectsSomeCalls(old, 'Skill')) return [];
  // A pattern on the prompt or the arguments may match, so only those on the name are asked.
  const byName = ({ input = {}, ...selector }: CallSelector): CallSelector => ({
    ...selector,
    input: Object.fromEntries(
      Object.entries(input).filter(([field]) => field === 'subagent_type' || field === 'skill'),
    ),
  });
  const [was, is] = [byName(old), byName(now)];
  return startsOf(comparison)
    .filter(
      (start) =>
        coversStart(comparison.before.rules, was, start.old) && !coversStart(comparison.after.rules, is, start.now),
    )
    .map(({ name }) => name);
}

type Selector = CallSelector & { effect: Effect };

const EFFECT_VERBS: Record<Effect, { does: string; doing: string }> = {
  deny: { does: 'denies', doing: 'denying' },
  ask: { does: 'asks', doing: 'asking' },
  warn: { does: 'warns', doing: 'warning' },
};

function inputChanges(subject: string, before: Record<string, string>, after: Record<string, string>): Change[] {
  return keysOfBoth(before, after).flatMap((field) => {
    const [old, now] = [getOwn(before, field), getOwn(after, field)];
    if (old === now) return [];
    if (now === undefined) return change('narrowing', `${subject} now applies whatever "${field}" contains`);
    const was = old === undefined ? '' : `, not /${old}/`;
    return change('widening', `${subject} now applies only when "${field}" matches /${now}/${was}`);
  });
}

/** Rules that name an agent or skill which is gone. If it was renamed, they no longer stop it. */
function rulesOnRemovedNames({ before, after }: Comparison, { tools }: CallSelector): string[] {
  const isGone = (section: 'callers' | 'skills', name: string): boolean =>
    Object.hasOwn(before.rules[section], name) && !Object.hasOwn(after.rules[section], name);
  return texts(
    tools.filter(
      (rule) =>
        (rule.kind === 'agent' && isGone('callers', rule.name)) ||
        (rule.kind === 'skill' && isGone('skills', rule.name)),
    ),
  );
}

/** How the calls that a capability or check stops have changed. */
export function selectorChanges(comparison: Comparison, subject: string, old: Selector, now: Selector): Change[] {
  const followRenames = (rules: readonly ToolRule[] = [], current: readonly ToolRule[] = []): ToolRule[] =>
    rules.map((rule) => {
      if ((rule.kind !== 'agent' && rule.kind !== 'skill') || includesRule(current, rule)) return rule;
      return { ...rule, name: newName(comparison, rule.kind, rule.name) };
    });
  const [tools, except] = [followRenames(old.tools, now.tools), followRenames(old.except, now.except)];
  const changes = [
    ...changeIn('tools', 'widening', beyond(tools, now.tools), (list) => `${subject} no longer covers ${list}`),
    ...changeIn('except', 'widening', beyond(now.except, except), (list) => `${subject} now excepts ${list}`),
    ...changeIn('tools', 'narrowing', beyond(now.tools, tools), (list) => `${subject} now covers ${list}`),
    ...changeIn('except', 'narrowing', beyond(except, now.except), (list) => `${subject} no longer excepts ${list}`),
    ...inField('input', inputChanges(subject, old.input ?? {}, now.input ?? {})),
    ...changeOf(
      'widening',
      rulesOnRemovedNames(comparison, now),
      (list) => `${list} in ${subject} names something that the policy no longer has`,
    ),
  ];
  if (!changes.some(isWidening)) {
    changes.push(
      ...changeOf('widening', uncoveredStarts(comparison, old, now), (list) => `${subject} no longer covers ${list}`),
    );
  }
  if (old.effect === now.effect) return changes;
  const direction = isStronger(old.effect, now.effect) ? 'widening' : 'narrowing';
  const message = `${subject} now ${EFFECT_VERBS[now.effect].does} instead of ${EFFECT_VERBS[old.effect].doing}`;
  return [...changes, ...inField('effect', change(direction, message))];
}
