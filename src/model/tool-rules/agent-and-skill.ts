// `Agent(name)` and `Skill(name)`: starting one agent, or using one skill. A name may contain `*`.
import { looseName } from '../../clients/claude/facts/agents.ts';
import { getOwn } from '../../util/data.ts';
import { matchesStars } from '../../util/stars.ts';
import { agentTypes, namedSkill, sentSkillName, startOf } from '../names.ts';
import type { Rules } from '../rules.ts';
import { type BadRule, badRule, type RuleKind, type RuleText } from './kind.ts';

export interface AgentRule {
  kind: 'agent';
  name: string;
}

export interface SkillRule {
  kind: 'skill';
  name: string;
}

function parseOneName(kind: 'agent' | 'skill', { text, argument }: RuleText): AgentRule | SkillRule | BadRule {
  if (argument.includes(',')) return badRule(`"${text}" contains several names.`, 'Write one rule for each name.');
  return { kind, name: argument.replace(/^\//, '') };
}

export function parseAgent(rule: RuleText): AgentRule | SkillRule | BadRule | undefined {
  return rule.tool === 'Agent' ? parseOneName('agent', rule) : undefined;
}

export function parseSkill(rule: RuleText): AgentRule | SkillRule | BadRule | undefined {
  return rule.tool === 'Skill' ? parseOneName('skill', rule) : undefined;
}

export const agentKind: RuleKind<AgentRule> = {
  // A forked skill starts an agent too.
  tools: () => ['Agent', 'Skill'],
  matchesAllCalls: () => false,
  matchesCall({ name }, call, { rules }): boolean {
    const start = startOf(rules, call);
    if (start === undefined) return false;
    const names = start.caller === 'others' ? [start.name] : [start.name, ...agentTypes(rules, start.caller)];
    return names.some((candidate) => matchesStars(looseName(name), looseName(candidate)));
  },
  includes: (wide, narrow) => wide.name === narrow.name,
};

/** Looking up a name that no skill has reads them all, which is too slow to do for each of thousands of skills. */
function isNameOf(rules: Rules, name: string, skill: string): boolean {
  const names = [skill, ...(getOwn(rules.skills, skill)?.aliases ?? [])];
  return names.some((known) => name.endsWith(known)) && namedSkill(rules, name) === skill;
}

export const skillKind: RuleKind<SkillRule> = {
  tools: () => ['Skill'],
  matchesAllCalls: () => false,
  matchesCall({ name }, { input }, { rules }): boolean {
    const skill = namedSkill(rules, input.skill);
    if (skill !== undefined && (isNameOf(rules, name, skill) || matchesStars(name, skill))) return true;
    return typeof input.skill === 'string' && matchesStars(name, sentSkillName(input.skill));
  },
  includes: (wide, narrow) => wide.name === narrow.name,
};
