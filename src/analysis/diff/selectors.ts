// What one list of tool rules matches and another does not.
import type { Model } from '../../model/model.ts';
import { agentTypes } from '../../model/names.ts';
import type { CallSelector } from '../../model/rules.ts';
import { includesRule, selectsSomeCalls, type ToolRule } from '../../model/tool-rules/index.ts';
import { coversStart, type StartCall } from '../escalation.ts';
import type { Comparison } from './comparison.ts';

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
