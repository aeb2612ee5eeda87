// Reads the parts of a validated policy: its callers, the entries of its lists with their paths, and frontmatter.
import { splitToolList } from '../clients/claude/facts/tools.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { isObject, type JsonObject, pick } from '../util/data.ts';
import {
  type Agent,
  type CallerEntry,
  nativeAgentFields,
  nativeSkillFields,
  type Skill,
} from './schema/definitions.ts';
import type { Policy } from './schema/policy.ts';

export interface At<Value> {
  path: PolicyPath;
  value: Value;
}

/** The entries of a list that may be one string, each with its path. */
export function entriesAt(path: PolicyPath, list: string | readonly string[] | undefined): At<string>[] {
  return splitToolList(list).map((value, index) => ({ path: [...path, index], value }));
}

export function callerPath(name: string): PolicyPath {
  return name === 'main' || name === 'others' ? [name] : ['agents', name];
}

export function callersOf(policy: Policy): (At<CallerEntry> & { name: string })[] {
  return [
    { name: 'main', path: ['main'], value: policy.main },
    ...Object.entries(policy.agents).map(([name, value]) => ({ name, path: ['agents', name], value })),
    { name: 'others', path: ['others'], value: policy.others },
  ];
}

/** The line that decides whether a caller holds a capability: its `can` or `cannot`, or else the capability itself. */
export function grantPath(policy: Policy, caller: string, capability: string): PolicyPath {
  const { path = [], value = {} } = callersOf(policy).find(({ name }) => name === caller) ?? {};
  const entries = [...entriesAt([...path, 'can'], value.can), ...entriesAt([...path, 'cannot'], value.cannot)];
  return entries.find((entry) => entry.value === capability)?.path ?? ['capabilities', capability, 'holders'];
}

/** For a policy or its rules. A gate is reached only through a capability, so it does not count. */
export function hasRules({ capabilities, checks }: Record<'capabilities' | 'checks', object>): boolean {
  return Object.keys(capabilities).length + Object.keys(checks).length > 0;
}

/** The agents for which a file is written. */
export function ownAgents(policy: Policy): [string, Agent][] {
  return Object.entries(policy.agents).filter(([, agent]) => !agent.external);
}

/** The frontmatter that the user gave an agent, `extra` included. */
export function agentFrontmatter(agent: Agent): JsonObject {
  return { ...pick(agent, nativeAgentFields), ...agent.extra };
}

/** The frontmatter that the user gave a skill, with `extra` and the `context` that `agent` implies. */
export function skillFrontmatter(skill: Skill): JsonObject {
  const context = skill.agent === undefined ? skill.context : 'fork';
  return { ...pick({ ...skill, context }, nativeSkillFields), ...skill.extra };
}

/** A tool list as Claude Code reads it from frontmatter: it also splits the entries of a list. */
export function toolListIn(value: unknown): string[] | undefined {
  if (typeof value !== 'string' && !Array.isArray(value)) return undefined;
  const entries: unknown[] = [value].flat();
  const names = entries.filter((entry) => typeof entry === 'string');
  // On 2.1.358 a list that contains only other things, such as `[[Read]]`, counts as no list.
  return names.length === 0 && entries.length > 0 ? undefined : names.flatMap((entry) => splitToolList(entry));
}

/** The servers that an agent's `mcpServers` defines inline. */
export function inlineServers(mcpServers: unknown): string[] {
  return Array.isArray(mcpServers) ? mcpServers.filter(isObject).flatMap((server) => Object.keys(server)) : [];
}
