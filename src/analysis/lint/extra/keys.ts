// What Claude Code 2.1.358 does with frontmatter that the policy's own keys would refuse or read differently.
import type * as z from 'zod/mini';
import { LISTED_AGENTS } from '../../../clients/claude/facts/agents.ts';
import { FLAGS, readFlag } from '../../../clients/claude/facts/frontmatter.ts';
import { findHooksProblems } from '../../../clients/claude/facts/settings.ts';
import { strayHookProblems } from '../../../clients/claude/facts/settings-hooks.ts';
import { isError } from '../../../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../../diagnostics/types.ts';
import { nativeAgentFields, nativeSkillFields } from '../../../policy/schema/definitions.ts';
import { schemaProblems } from '../../../policy/validate.ts';
import { toolListIn } from '../../../policy/walk.ts';
import { getOwn, isObject, type JsonObject } from '../../../util/data.ts';
import { nearest, suggest, typoDistance } from '../../../util/suggest.ts';
import type { LintContext } from '../context.ts';
import { nativeEntryProblems } from '../native-lists.ts';
import { toolNameProblems } from '../tool-names.ts';
import { extraHookProblems, HOOK_SHAPE } from './hooks.ts';
import { uncheckedKeys } from './unchecked.ts';

interface Entry {
  section: 'agents' | 'skills';
  name: string;
  /** All of it, inside `extra` and outside. */
  frontmatter: JsonObject;
}

const FIELDS: Record<Entry['section'], Record<string, z.ZodMiniType>> = {
  agents: nativeAgentFields,
  skills: nativeSkillFields,
};

const TOOL_LISTS = {
  agents: { allow: 'tools', deny: 'disallowedTools' },
  skills: { allow: 'allowed-tools', deny: 'disallowed-tools' },
};

function misspeltList({ section, frontmatter }: Entry, path: PolicyPath, key: string): Problem[] {
  const denies = /^(disallowed|denied)[-_]?tools$/i.test(key);
  if (!denies && !/^(allowed[-_]?)?tools$/i.test(key)) return [];
  const meant = TOOL_LISTS[section][denies ? 'deny' : 'allow'];
  let effect = denies ? 'it takes no tool away' : 'it neither limits nor approves any tool';
  if (section === 'agents' && !denies && frontmatter.tools === undefined) effect = 'the agent is unrestricted';
  const message = `The client ignores "${key}" on ${section === 'agents' ? 'an agent' : 'a skill'}, so ${effect}.`;
  return [keyProblem('dead-restriction', path, message, `Rename it to "${meant}", outside "extra".`)];
}

function unknownKeyProblems(entry: Entry, path: PolicyPath, key: string, value: unknown): Problem[] {
  const list = misspeltList(entry, path, key);
  if (list.length > 0) return list;
  if (entry.section === 'agents' && strayHookProblems(key, value).some(({ dropsFile }) => dropsFile)) {
    const message = `The client does not load this agent at all: "${key}" holds hooks.`;
    return [keyProblem('not-loaded', path, message, 'Put them under "hooks".')];
  }
  const near = nearest(key, Object.keys(FIELDS[entry.section]));
  if (near === undefined || typoDistance(key, near) > 1) return [];
  return [keyProblem('ignored-value', path, `The client ignores "${key}".`, `Did you mean "${near}"?`)];
}

function toolListProblems(context: LintContext, path: PolicyPath, key: string, value: unknown): Problem[] {
  const entries = toolListIn(value);
  if (entries === undefined) {
    const effect = key === 'tools' ? 'the agent is unrestricted' : 'it does nothing';
    const message = `The client ignores "${key}" unless it is text or a list, so ${effect}.`;
    return [keyProblem('dead-restriction', path, message, 'Write a list of tools, or [] for none.')];
  }
  const found = entries.flatMap((text, index) => {
    const at = Array.isArray(value) && value.length !== entries.length ? path : [...path, index];
    // These are permission rules, where brackets do work.
    if (key === 'allowed-tools') return toolNameProblems(context, at, text.replace(/\(.*/s, ''));
    return nativeEntryProblems(context, { path: at, value: text }, key === 'tools');
  });
  return found.map((one) => {
    if (!isError(one)) return one;
    if (one.code !== 'unknown-tool') return { ...one, code: 'dead-restriction' };
    const code = key.startsWith('dis') ? 'dead-restriction' : 'ignored-value';
    return { ...one, code, message: `${one.message} The client ignores an entry that names no tool.` };
  });
}

function skillAgentProblems(context: LintContext, { frontmatter }: Entry, path: PolicyPath, agent: string): Problem[] {
  if (frontmatter.context !== 'fork') {
    const message =
      'Without "context: fork" the client ignores "agent", and the skill runs with the tools of its caller.';
    return [
      keyProblem('dead-restriction', path, message, 'To fork, move "agent" out of "extra". Otherwise remove it.'),
    ];
  }
  const choices = [...Object.keys(context.policy.agents), ...LISTED_AGENTS];
  if (choices.includes(agent)) return [];
  const message = `Unless "${agent}" is defined elsewhere, the client runs the skill as unrestricted general-purpose.`;
  const declare = `If it is, add "${agent}: {external: true}" under "agents", and move "agent" out of "extra".`;
  return [problem('dead-restriction', path, message, suggest(agent, choices, declare))];
}

function sharedNameProblems({ policy }: LintContext, { name }: Entry, path: PolicyPath, alias: string): Problem[] {
  const [other] =
    Object.entries(policy.skills).find(
      ([folder, skill]) => folder !== name && [folder, skill.name, skill.extra?.name].includes(alias),
    ) ?? [];
  if (other === undefined) return [];
  const message = `The skill "${other}" answers to "${alias}" too, so only the folder's name is sure to start this one.`;
  return [problem('ignored-value', path, message, 'Rename one of them.')];
}

function frontmatterHookProblems(context: LintContext, entry: Entry, path: PolicyPath, hooks: unknown): Problem[] {
  const { section, name } = entry;
  const fatal = hooks ? findHooksProblems(hooks).find(({ dropsFile }) => dropsFile || !isObject(hooks)) : undefined;
  if (fatal === undefined) return extraHookProblems(context, [section, name], hooks);
  const at = [...path, ...fatal.path];
  return [
    section === 'agents'
      ? problem('not-loaded', at, `The client does not load this agent at all: ${fatal.message}.`, HOOK_SHAPE)
      : problem('dead-hook', at, `The client runs none of this skill's hooks: ${fatal.message}.`, HOOK_SHAPE),
  ];
}

function flagProblems({ section }: Entry, path: PolicyPath, key: string, value: unknown): Problem[] {
  // A skill takes the most words, so this is what the author meant.
  const meaning = readFlag('skills', value);
  if (!FLAGS[section].keys.includes(key) || meaning === undefined) return [];
  const hint = `Write "${key}: ${meaning}", outside "extra".`;
  if (readFlag(section, value) !== undefined) {
    return [problem('unchecked-extra', path, `The client reads ${JSON.stringify(value)} as ${meaning} here.`, hint)];
  }
  return [problem('ignored-value', path, `The client ignores "${key}: ${value}" on an agent.`, hint)];
}

function valueProblems(entry: Entry, path: PolicyPath, key: string, value: unknown): Problem[] {
  const flag = flagProblems(entry, path, key, value);
  if (flag.length > 0) return flag;
  const [issue] = getOwn(FIELDS[entry.section], key)?.safeParse(value, { reportInput: true }).error?.issues ?? [];
  const [fault] = issue === undefined ? [] : schemaProblems(issue, path);
  if (fault === undefined) return [];
  // A skill takes a number as text, and a hint in brackets is a list only by accident.
  const isText = entry.section === 'skills' && /^(name|description)$/.test(key) && typeof value === 'number';
  if (isText || key === 'argument-hint') return [{ ...fault, code: 'unchecked-extra' }];
  if (entry.section === 'agents' && key === 'description' && (typeof value !== 'string' || value === '')) {
    return [{ ...fault, code: 'not-loaded', message: `The client does not load this agent: ${fault.message}` }];
  }
  const effect = key === 'context' ? 'The skill runs inline.' : 'The client ignores it.';
  return [{ ...fault, code: 'ignored-value', message: `${fault.message} ${effect}` }];
}

function keyProblems(context: LintContext, entry: Entry, key: string, value: unknown): Problem[] {
  const path = [entry.section, entry.name, 'extra', key];
  if (getOwn(FIELDS[entry.section], key) === undefined) return unknownKeyProblems(entry, path, key, value);
  if (key === 'hooks') return frontmatterHookProblems(context, entry, path, value);
  if (Object.values(TOOL_LISTS[entry.section]).includes(key)) {
    const found = toolListProblems(context, path, key, value);
    if (found.length > 0) return found;
  }
  if (key === 'agent' && typeof value === 'string') return skillAgentProblems(context, entry, path, value);
  if (key === 'name' && typeof value === 'string') return sharedNameProblems(context, entry, path, value);
  return valueProblems(entry, path, key, value);
}

/** At least one warning covers each key. */
export function extraKeyProblems(context: LintContext, entry: Entry, extra: JsonObject): Problem[] {
  const found = Object.entries(extra).map(([key, value]) => ({
    key,
    problems: keyProblems(context, entry, key, value),
  }));
  const harmless = found.filter(({ problems }) => problems.length === 0).map(({ key }) => key);
  const isKnown = (key: string): boolean => getOwn(FIELDS[entry.section], key) !== undefined;
  const path = [entry.section, entry.name, 'extra'];
  const unknown = harmless.filter((key) => !isKnown(key));
  return [
    ...found.flatMap(({ problems }) => problems),
    ...uncheckedKeys(path, unknown, (keys) => `The client does not know ${keys}, and ignores what it does not know.`),
    ...uncheckedKeys(path, harmless.filter(isKnown), (keys) => `bylaw writes ${keys} unchecked.`),
  ];
}
