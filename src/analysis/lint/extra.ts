// An agent's or skill's `extra`: what Claude Code 2.1.358 does with frontmatter that the policy's own keys would refuse.
import type * as z from 'zod/mini';
import { LISTED_AGENTS } from '../../clients/claude/facts/agents.ts';
import { FLAGS, readFlag } from '../../clients/claude/facts/frontmatter.ts';
import { findHooksProblems } from '../../clients/claude/facts/settings.ts';
import { strayHookProblems } from '../../clients/claude/facts/settings-hooks.ts';
import { isError } from '../../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { lackedCapabilities } from '../../model/allowances.ts';
import { toolListsOf } from '../../model/callers.ts';
import type { Definition } from '../../model/definitions.ts';
import type { Rules } from '../../model/rules.ts';
import { nativeAgentFields, nativeSkillFields } from '../../policy/schema/definitions.ts';
import { schemaProblems } from '../../policy/validate.ts';
import { agentFrontmatter, skillFrontmatter, toolListIn } from '../../policy/walk.ts';
import { getOwn, isObject, type JsonObject, withoutKeys } from '../../util/data.ts';
import { nearMiss, suggest } from '../../util/suggest.ts';
import { extraHookProblems, HOOK_SHAPE, uncheckedKeys } from './hooks.ts';
import type { LintContext } from './index.ts';
import { listEntryProblems } from './tools.ts';

interface Entry {
  section: 'agents' | 'skills';
  definition: Definition;
}

const FIELDS: Record<Entry['section'], Record<string, z.ZodMiniType>> = {
  agents: nativeAgentFields,
  skills: nativeSkillFields,
};

const TOOL_LISTS = {
  agents: { allow: 'tools', deny: 'disallowedTools' },
  skills: { allow: 'allowed-tools', deny: 'disallowed-tools' },
};

function misspeltList({ section, definition }: Entry, path: PolicyPath, key: string): Problem[] {
  const denies = /^(disallowed|denied)[-_]?tools$/i.test(key);
  if (!denies && !/^(allowed[-_]?)?tools$/i.test(key)) return [];
  const meant = TOOL_LISTS[section][denies ? 'deny' : 'allow'];
  let effect = denies ? 'it takes no tool away' : 'it neither limits nor approves any tool';
  if (section === 'agents' && !denies && definition.frontmatter.tools === undefined)
    effect = 'the agent is unrestricted';
  const message = `Claude Code ignores "${key}" on ${section === 'agents' ? 'an agent' : 'a skill'}, so ${effect}.`;
  return [keyProblem('dead-restriction', path, message, `Rename it to "${meant}", outside "extra".`)];
}

function unknownKeyProblems(entry: Entry, path: PolicyPath, key: string, value: unknown): Problem[] {
  const list = misspeltList(entry, path, key);
  if (list.length > 0) return list;
  if (entry.section === 'agents' && strayHookProblems(key, value).some(({ dropsFile }) => dropsFile)) {
    const message = `Claude Code does not load this agent at all: "${key}" contains hooks.`;
    return [keyProblem('not-loaded', path, message, 'Put them under "hooks".')];
  }
  const near = nearMiss(key, Object.keys(FIELDS[entry.section]));
  if (near === undefined) return [];
  return [keyProblem('ignored-value', path, `Claude Code ignores "${key}".`, `Did you mean "${near}"?`)];
}

function toolListProblems(context: LintContext, path: PolicyPath, key: string, value: unknown): Problem[] {
  const entries = toolListIn(value);
  if (entries === undefined) {
    const effect = key === 'tools' ? 'the agent is unrestricted' : 'it does nothing';
    const message = `Claude Code ignores "${key}" unless it is text or a list, so ${effect}.`;
    return [keyProblem('dead-restriction', path, message, 'Write a list of tools, or [] for none.')];
  }
  const found = entries.flatMap((text, index) => {
    const at = Array.isArray(value) && value.length !== entries.length ? path : [...path, index];
    return listEntryProblems(context, key, { path: at, value: text });
  });
  return found.map((one) => {
    if (!isError(one)) return one;
    if (one.code !== 'unknown-tool') return { ...one, code: 'dead-restriction' };
    const code = key.startsWith('dis') ? 'dead-restriction' : 'ignored-value';
    return { ...one, code, message: `${one.message} Claude Code ignores an entry that names no tool.` };
  });
}

function skillAgentProblems(
  context: LintContext,
  { frontmatter }: Definition,
  path: PolicyPath,
  agent: string,
): Problem[] {
  if (frontmatter.context !== 'fork') {
    const message =
      'Without "context: fork" Claude Code ignores "agent", and the skill runs with the tools of its caller.';
    return [
      keyProblem('dead-restriction', path, message, 'To fork, move "agent" out of "extra". Otherwise remove it.'),
    ];
  }
  const choices = [...Object.keys(context.policy.agents), ...LISTED_AGENTS];
  if (choices.includes(agent)) return [];
  const message = `Unless "${agent}" is defined elsewhere, Claude Code runs the skill as unrestricted general-purpose.`;
  const declare = `If it is, add "${agent}: {external: true}" under "agents", and move "agent" out of "extra".`;
  return [problem('dead-restriction', path, message, suggest(agent, choices, declare))];
}

function sharedNameProblems({ policy }: LintContext, { name }: Definition, path: PolicyPath, alias: string): Problem[] {
  const [other] =
    Object.entries(policy.skills).find(
      ([folder, skill]) => folder !== name && [folder, skill.name, skill.extra?.name].includes(alias),
    ) ?? [];
  if (other === undefined) return [];
  const message = `The skill "${other}" answers to "${alias}" too, so only the folder's name is sure to start this one.`;
  return [problem('ignored-value', path, message, 'Rename one of them.')];
}

function frontmatterHookProblems(context: LintContext, entry: Entry, path: PolicyPath, hooks: unknown): Problem[] {
  const { section, definition } = entry;
  const fatal = hooks ? findHooksProblems(hooks).find(({ dropsFile }) => dropsFile || !isObject(hooks)) : undefined;
  if (fatal === undefined) return extraHookProblems(context, definition, hooks);
  const at = [...path, ...fatal.path];
  return [
    section === 'agents'
      ? problem('not-loaded', at, `Claude Code does not load this agent at all: ${fatal.message}.`, HOOK_SHAPE)
      : problem('dead-hook', at, `Claude Code runs none of this skill's hooks: ${fatal.message}.`, HOOK_SHAPE),
  ];
}

function flagProblems({ section }: Entry, path: PolicyPath, key: string, value: unknown): Problem[] {
  // A skill takes the most words, so this is what the author meant.
  const meaning = readFlag('skills', value);
  if (!FLAGS[section].keys.includes(key) || meaning === undefined) return [];
  const hint = `Write "${key}: ${meaning}", outside "extra".`;
  if (readFlag(section, value) !== undefined) {
    return [problem('unchecked-extra', path, `Claude Code reads ${JSON.stringify(value)} as ${meaning} here.`, hint)];
  }
  return [problem('ignored-value', path, `Claude Code ignores "${key}: ${value}" on an agent.`, hint)];
}

function valueProblems(entry: Entry, path: PolicyPath, key: string, value: unknown): Problem[] {
  const flag = flagProblems(entry, path, key, value);
  if (flag.length > 0) return flag;
  const [issue] = getOwn(FIELDS[entry.section], key)?.safeParse(value, { reportInput: true }).error?.issues ?? [];
  const [invalid] = issue === undefined ? [] : schemaProblems(issue, path);
  if (invalid === undefined) return [];
  // A skill takes a number as text, and a hint in brackets is a list only by accident.
  const isText = entry.section === 'skills' && /^(name|description)$/.test(key) && typeof value === 'number';
  if (isText || key === 'argument-hint') return [{ ...invalid, code: 'unchecked-extra' }];
  if (entry.section === 'agents' && key === 'description' && (typeof value !== 'string' || value === '')) {
    return [{ ...invalid, code: 'not-loaded', message: `Claude Code does not load this agent: ${invalid.message}` }];
  }
  const effect = key === 'context' ? 'The skill runs inline.' : 'Claude Code ignores it.';
  return [{ ...invalid, code: 'ignored-value', message: `${invalid.message} ${effect}` }];
}

function keyProblems(context: LintContext, entry: Entry, key: string, value: unknown): Problem[] {
  const path = [...entry.definition.path, 'extra', key];
  if (getOwn(FIELDS[entry.section], key) === undefined) return unknownKeyProblems(entry, path, key, value);
  if (key === 'hooks') return frontmatterHookProblems(context, entry, path, value);
  if (Object.values(TOOL_LISTS[entry.section]).includes(key)) {
    const found = toolListProblems(context, path, key, value);
    if (found.length > 0) return found;
  }
  if (key === 'agent' && typeof value === 'string') return skillAgentProblems(context, entry.definition, path, value);
  if (key === 'name' && typeof value === 'string') return sharedNameProblems(context, entry.definition, path, value);
  return valueProblems(entry, path, key, value);
}

/** At least one warning covers each key. */
function extraKeyProblems(context: LintContext, entry: Entry, extra: JsonObject): Problem[] {
  const found = Object.entries(extra).map(([key, value]) => ({
    key,
    problems: keyProblems(context, entry, key, value),
  }));
  const harmless = found.filter(({ problems }) => problems.length === 0).map(({ key }) => key);
  const isKnown = (key: string): boolean => getOwn(FIELDS[entry.section], key) !== undefined;
  const path = [...entry.definition.path, 'extra'];
  const unknown = harmless.filter((key) => !isKnown(key));
  return [
    ...found.flatMap(({ problems }) => problems),
    ...uncheckedKeys(path, unknown, (keys) => `Claude Code does not know ${keys}, and ignores what it does not know.`),
    ...uncheckedKeys(path, harmless.filter(isKnown), (keys) => `bylaw writes ${keys} unchecked.`),
  ];
}

/** An error for each key that bylaw writes itself. */
export function conflictProblems(path: PolicyPath, extra: JsonObject, ownKeys: string[]): Problem[] {
  const hint = 'Move it out of "extra", or remove it.';
  return Object.keys(extra)
    .filter((key) => ownKeys.includes(key))
    .map((key) => keyProblem('conflicting-keys', [...path, 'extra', key], `bylaw writes "${key}" here itself.`, hint));
}

/** The keys of an agent that its guard needs, and that `extra` could spoil. */
function guardKeys(rules: Rules, agent: string): string[] {
  const keys: string[] = [];
  if (toolListsOf(rules, agent)?.stripped.length) keys.push('disallowedTools');
  const hasRules = Object.keys({ ...rules.checks, ...rules.gates }).length > 0;
  if (hasRules || lackedCapabilities(rules, agent).length > 0) keys.push('hooks');
  return keys;
}

function entryProblems(context: LintContext, entry: Entry, extra: JsonObject, ownKeys: string[]): Problem[] {
  return [
    ...conflictProblems(entry.definition.path, extra, ownKeys),
    ...extraKeyProblems(context, entry, withoutKeys(extra, ownKeys)),
  ];
}

export function extraProblems(context: LintContext): Problem[] {
  const { policy, rules, definitions } = context;
  const problems: Problem[] = [];
  for (const definition of definitions.filter(({ isCopy }) => !isCopy)) {
    const { kind, name } = definition;
    const agent = kind === 'agent' ? getOwn(policy.agents, name) : undefined;
    const skill = kind === 'skill' ? getOwn(policy.skills, name) : undefined;
    if (agent?.extra !== undefined) {
      const ownKeys = ['name', ...Object.keys(agentFrontmatter({ ...agent, extra: {} })), ...guardKeys(rules, name)];
      problems.push(...entryProblems(context, { section: 'agents', definition }, agent.extra, ownKeys));
    } else if (skill?.extra !== undefined) {
      const ownKeys = Object.keys(skillFrontmatter({ ...skill, extra: {} }));
      problems.push(...entryProblems(context, { section: 'skills', definition }, skill.extra, ownKeys));
    }
  }
  return problems;
}
