// From the names that a client sends to the policy's callers and skills.
import { BUILT_IN_AGENTS, DEFAULT_AGENT, looseName } from '../clients/claude/facts/agents.ts';
import { getOwn } from '../util/data.ts';
import type { Call } from './event.ts';
import type { Rules } from './rules.ts';

/** All that it takes to tell callers apart. */
export interface CallerNames {
  prefixes: string[];
  callers: Record<string, { external?: true }>;
}

export function isReserved(name: string): boolean {
  return name === 'main' || name === 'others';
}

export function agentNames(rules: CallerNames): string[] {
  return Object.keys(rules.callers).filter((name) => !isReserved(name));
}

/** The `agent_type` values under which the client runs a named agent. */
export function agentTypes(rules: CallerNames, name: string): string[] {
  return getOwn(rules.callers, name)?.external ? [name] : rules.prefixes.map((prefix) => prefix + name);
}

function withoutPrefixes(rules: CallerNames, name: string): string[] {
  return rules.prefixes.filter((prefix) => name.startsWith(prefix)).map((prefix) => name.slice(prefix.length));
}

function namedAgent(rules: CallerNames, type: string): string | undefined {
  return [type, ...withoutPrefixes(rules, type)].find(
    (name) => !isReserved(name) && Object.hasOwn(rules.callers, name) && agentTypes(rules, name).includes(type),
  );
}

/** The caller that an agent runs as: itself if the policy names it, else `others`. */
export function callerNamed(rules: CallerNames, agent: string): string {
  return !isReserved(agent) && Object.hasOwn(rules.callers, agent) ? agent : 'others';
}

/** Whose call it is. Without an agent id it is main's, unless the session runs as an agent of the policy. */
export function callerOf(rules: CallerNames, agentType: string | undefined, isSubagent: boolean): string {
  return (agentType === undefined ? undefined : namedAgent(rules, agentType)) ?? (isSubagent ? 'others' : 'main');
}

/** A skill's name as the client reads it from a call. */
export function sentSkillName(sent: string): string {
  return sent.trim().replace(/^\//, '');
}

/** The key in `Rules.skills` of the skill that answers to this name. */
export function namedSkill(rules: Rules, sent: unknown): string | undefined {
  if (typeof sent !== 'string') return undefined;
  const name = sentSkillName(sent);
  // The client also finds a plugin's skill under its bare name.
  const names = [name, ...withoutPrefixes(rules, name)];
  return (
    names.find((candidate) => Object.hasOwn(rules.skills, candidate)) ??
    Object.entries(rules.skills).find(([, { aliases }]) => aliases?.some((alias) => names.includes(alias)))?.[0]
  );
}

/** The agent that a call starts. */
export interface Start {
  /** A key of `Rules.callers`. */
  caller: string;
  /** The policy's name for it, or else the name that was sent. */
  name: string;
  prompt: string;
}

function agentStart(rules: Rules, type: string, prompt: unknown): Start {
  const loose = looseName(type);
  const isLike = (agent: string): boolean => agentTypes(rules, agent).some((known) => looseName(known) === loose);
  // An exact name wins, so Explore stays the built-in beside an agent called explore.
  const name = namedAgent(rules, type) ?? (BUILT_IN_AGENTS.includes(type) ? undefined : agentNames(rules).find(isLike));
  return { caller: name ?? 'others', name: name ?? type, prompt: typeof prompt === 'string' ? prompt : '' };
}

/** The agent that a forked skill starts. */
export function skillStart(rules: Rules, skill: string | undefined, args?: unknown): Start | undefined {
  const agent = skill === undefined ? undefined : getOwn(rules.skills, skill)?.agent;
  if (agent === undefined) return undefined;
  return { caller: callerNamed(rules, agent), name: agent, prompt: typeof args === 'string' ? args : '' };
}

export function startOf(rules: Rules, { tool, input }: Pick<Call, 'tool' | 'input'>): Start | undefined {
  if (tool === 'Skill') return skillStart(rules, namedSkill(rules, input.skill), input.args);
  if (tool !== 'Agent') return undefined;
  const type = typeof input.subagent_type === 'string' ? input.subagent_type : '';
  // A teammate whose type is empty runs as one with no type.
  return agentStart(rules, type || DEFAULT_AGENT, input.prompt);
}
