// Changes to agents, skills and commands, whether the policy defines them or copies them.
import { BUILT_IN_AGENTS, DEFAULT_AGENT } from '../../clients/claude/facts/agents.ts';
import { isAgentPath } from '../../clients/claude/facts/frontmatter.ts';
import { allows, canonicalTool, splitToolList, withoutBrackets } from '../../clients/claude/facts/tools.ts';
import type { PolicyPath } from '../../diagnostics/types.ts';
import { allowancesOf } from '../../model/allowances.ts';
import { nativeLists } from '../../model/build.ts';
import { checkApplies, gatesOf, heldBy, offers, toolListsOf } from '../../model/callers.ts';
import { isCheckedAtStop } from '../../model/checks.ts';
import { type Definition, namesOf } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import { skillStart } from '../../model/names.ts';
import type { NativeLists } from '../../model/rules.ts';
import { textOf } from '../../policy/project.ts';
import { callerPath, callersOf } from '../../policy/walk.ts';
import { getOwn, type JsonObject, pick, unique } from '../../util/data.ts';
import { count, listSome } from '../../util/words.ts';
import { gainName, isGainFor } from '../allowances.ts';
import {
  type Change,
  change,
  changeOf,
  fieldChanges,
  inField,
  isSame,
  isWidening,
  type Pair,
  without,
} from './change.ts';
import { type CallerPair, type Comparison, callerIn, newName } from './comparison.ts';
import { AGENT_FRONTMATTER, CALLER_FIELDS, ENTRY_FIELDS, SKILL_FRONTMATTER } from './definition-fields.ts';
import { commandName, hookChanges, hooksOf, mayBlock } from './hooks.ts';
import { at } from './place.ts';

function entryOf({ project: { policy } }: Model, kind: Definition['kind'], name: string): JsonObject {
  return pick(getOwn<JsonObject>(kind === 'agent' ? policy.agents : policy.skills, name) ?? {}, ENTRY_FIELDS);
}

function labelOf({ kind, name }: Definition): string {
  return kind === 'agent' ? name : `${kind} ${name}`;
}

/** The agents that `tools: Agent(a, b)` limits a main session to. Undefined means any. */
function startLimit({ tools }: NativeLists): string[] | undefined {
  const entries = (tools ?? ['*']).filter((entry) => allows([entry], 'Agent'));
  const lists = entries.map((entry) => /\((.*)\)$/s.exec(entry)?.[1]);
  return lists.includes(undefined) ? undefined : lists.flatMap((list) => splitToolList(list));
}

function strippedFrom({ rules }: Model, { name, isCopy }: Definition): string[] {
  return isCopy ? [] : (toolListsOf(rules, name)?.stripped ?? []);
}

function offerChanges(comparison: Comparison, label: string, old: Definition, now: Definition): Change[] {
  const { before, after } = comparison;
  // What a capability strips is reported with the capability, so both sides get the same, unless one is a copy.
  const stripped = strippedFrom(after, now);
  const had = nativeLists(old.frontmatter, now.isCopy ? strippedFrom(before, old) : stripped);
  const has = nativeLists(now.frontmatter, stripped);
  if (had.stripped.length === has.stripped.length && isSame([had.tools, had.disallowed], [has.tools, has.disallowed]))
    return [];
  // A whole server stands for its unlisted tools, and * for any tool that the policy does not know.
  const named = [had, has]
    .flatMap(({ tools = [], disallowed }) => [...tools, ...disallowed])
    .filter((entry) => entry !== '*')
    .map((entry) => canonicalTool(withoutBrackets(entry)).replace(/^mcp__(?!.*__|\*$).*/, '$&__*'));
  const candidates = unique([...named, ...before.tools, ...after.tools, ...had.stripped, '*']);
  const offered = (lists: NativeLists): string[] => candidates.filter((tool) => offers(lists, tool));
  const [was, is] = [offered(had), offered(has)];
  const limit = startLimit(had)?.map((name) => newName(comparison, 'agent', name));
  const canStillStart = was.includes('Agent') && is.includes('Agent');
  const starts = limit && canStillStart ? without(startLimit(has) ?? ['any agent'], limit) : [];
  return [
    ...changeOf('widening', without(is, was), () => `${label} is now offered ${listSome(without(is, was))}`),
    ...changeOf('narrowing', without(was, is), () => `${label} is no longer offered ${listSome(without(was, is))}`),
    ...changeOf('widening', starts, (list) => `as the main session, ${label} may now start ${list}`),
  ];
}

/** What an agent's own file lets it do. */
function agentFileChanges(comparison: Comparison, label: string, old: Definition, now: Definition): Change[] {
  // A copy's name is compared by pairing. Under `extra` it would rename the agent, and the guard would not know.
  const fieldsOf = ({ frontmatter, isCopy }: Definition): JsonObject =>
    isCopy ? { ...frontmatter, name: undefined } : frontmatter;
  const { observer } = old.frontmatter;
  const oldFields = {
    ...fieldsOf(old),
    observer: typeof observer === 'string' ? newName(comparison, 'agent', observer) : observer,
  };
  return [
    ...inField(
      isSame(old.frontmatter.tools, now.frontmatter.tools) ? 'disallowedTools' : 'tools',
      offerChanges(comparison, label, old, now),
    ),
    ...fieldChanges(AGENT_FRONTMATTER, label, oldFields, fieldsOf(now)),
    ...hookChanges(label, hooksOf(comparison, 'before', old), hooksOf(comparison, 'after', now)),
  ];
}

/** The shell commands in a skill's text. They run when it is invoked, also for a caller that has no Bash. */
function inlineCommands({ prompt }: Definition): string[] {
  return Array.from(prompt.matchAll(/```!([\s\S]*?)```|(?<![\w`])!`([^`]+)`/g), ([, block, line]) =>
    (block ?? line ?? '').trim(),
  );
}

function skillFileChanges(comparison: Comparison, label: string, old: Definition, now: Definition): Change[] {
  const commands = without(inlineCommands(now), inlineCommands(old)).map(commandName);
  return [
    ...fieldChanges(SKILL_FRONTMATTER, label, old.frontmatter, now.frontmatter),
    ...hookChanges(label, hooksOf(comparison, 'before', old), hooksOf(comparison, 'after', now)),
    ...changeOf('widening', unique(commands), (list) => `${label} runs a new inline command: ${list}`),
  ];
}

function ownChanges(comparison: Comparison, label: string, old: Definition, now: Definition): Change[] {
  return (now.kind === 'agent' ? agentFileChanges : skillFileChanges)(comparison, label, old, now);
}

/** The agent that a skill forks into: as written, and as the rules resolve it. Undefined for an inline skill. */
function forkOf(
  { rules }: Model,
  { name, frontmatter: { context, agent } }: Definition,
): { agent: string; runs: string } | undefined {
  if (context !== 'fork') return undefined;
  const written = typeof agent === 'string' ? agent : DEFAULT_AGENT;
  return { agent: written, runs: skillStart(rules, name)?.name ?? written };
}

/** The capabilities and allowances that an agent has. */
function grantsOf({ rules }: Model, agent: string): string[] {
  const caller = callerIn(rules, agent);
  return [...heldBy(rules, caller), ...allowancesOf(rules, caller).map(gainName)];
}

/** Why running as `to` may let more through than running as `from`, both under the new policy. */
function whyWider(comparison: Comparison, from: string, to: string): string | undefined {
  const { after, agents } = comparison;
  const { rules } = after;
  const [was, is] = [callerIn(rules, from), callerIn(rules, to)];
  const allowances = allowancesOf(rules, is).filter((rule) => isGainFor(rules, was, rule));
  const gains = [...without(heldBy(rules, is), heldBy(rules, was)), ...allowances.map(gainName)];
  if (gains.length > 0) return `gains ${listSome(gains)}`;
  const gates = without(gatesOf(rules, was), gatesOf(rules, is));
  if (gates.length > 0) return `skips the gate ${listSome(gates)}`;
  const check = Object.entries(rules.checks).find(([, rule]) => checkApplies(rule, was) && !checkApplies(rule, is));
  if (check !== undefined) return `skips the check ${check[0]}`;
  const [old, now] = [agents.get(from)?.before, agents.get(to)?.after];
  if (from === DEFAULT_AGENT && old === undefined && now === undefined) return undefined;
  if (old === undefined || now === undefined) return 'may have other tools';
  return agentFileChanges(comparison, to, old, now).some(isWidening) ? 'loses limits of that agent' : undefined;
}

function forkChanges(comparison: Comparison, label: string, old: Definition, now: Definition): Change[] {
  const { before, after } = comparison;
  const [from, to] = [forkOf(before, old), forkOf(after, now)];
  const message = `${label} now runs as ${to?.runs ?? 'its invoker'} instead of ${from?.runs ?? 'its invoker'}`;
  if (to === undefined) return from === undefined ? [] : change('widening', message);
  if (from === undefined) {
    // On 2.1.358 the hooks of a forked skill never fire.
    if (hooksOf(comparison, 'before', old).hooks.some(mayBlock))
      return change('widening', `${message}, without its hooks`);
    const isHarmless = !now.isCopy && comparison.agents.has(to.runs) && grantsOf(after, to.runs).length === 0;
    return isHarmless ? change('other', message) : change('widening', `${message}, a new way to start that agent`);
  }
  const ran = newName(comparison, 'agent', from.runs);
  if (ran === to.runs) {
    // The rules take an agent that they do not know for general-purpose, but it may be defined elsewhere.
    const isSameAgent = newName(comparison, 'agent', from.agent) === to.agent;
    return isSameAgent ? [] : change('widening', `${label} now names the agent ${to.agent} instead of ${from.agent}`);
  }
  const why = whyWider(comparison, ran, to.runs);
  if (why !== undefined) return change('widening', `${message}, and ${why}`);
  return change(without(grantsOf(after, ran), grantsOf(after, to.runs)).length > 0 ? 'narrowing' : 'other', message);
}

function isLoaded({ kind, file }: Definition): boolean {
  return kind !== 'agent' || isAgentPath(file);
}

/** Claude Code runs no hook for an agent that ends because of `maxTurns`. */
function skippedStopChanges({ before, after }: Comparison, old: Definition, now: Definition): Change[] {
  const turnsOf = ({ frontmatter }: Definition): number => Number(frontmatter.maxTurns) || Infinity;
  const isChecked = ({ rules }: Model, { name }: Definition): boolean => isCheckedAtStop(rules, callerIn(rules, name));
  if (turnsOf(now) >= turnsOf(old)) return [];
  if (!isChecked(before, old) || !isChecked(after, now)) return [];
  const message = `${now.name} now ends after ${count(turnsOf(now), 'turn')}, without its checks at a stop`;
  return inField('maxTurns', change('widening', message));
}

function editChanges(comparison: Comparison, old: Definition, now: Definition): Change[] {
  const label = labelOf(now);
  const [had, has] = [entryOf(comparison.before, old.kind, old.name), entryOf(comparison.after, now.kind, now.name)];
  const changes = [...ownChanges(comparison, label, old, now), ...fieldChanges(ENTRY_FIELDS, label, had, has)];
  if (old.name !== now.name) changes.push(...change('other', `${old.kind} ${old.name} is renamed to ${now.name}`));
  else if (old.file !== now.file) changes.push(...change('other', `${label} moved to ${now.file}`));
  if (isLoaded(old) && !isLoaded(now)) changes.push(...change('widening', `Claude Code no longer loads ${label}`));
  if (old.prompt.trimEnd() !== now.prompt.trimEnd())
    changes.push(...inField('prompt', change('other', `the prompt of ${label} changed`)));
  if (now.kind === 'agent' && now.isCopy && !old.isCopy) {
    changes.push(...change('widening', `${label} is now a copied file, into which bylaw writes no limits`));
  }
  // Rules know an external agent by its bare name, and a plugin's own agent by its prefixed one.
  if (had.external && !has.external && !now.isCopy) {
    changes.push(...change('widening', `${label} is no longer external, so other rules may apply to it`));
  }
  if (now.kind === 'agent') return [...changes, ...skippedStopChanges(comparison, old, now)];
  return [
    ...changes,
    ...forkChanges(comparison, label, old, now),
    ...changeOf(
      'widening',
      without(namesOf(now), [now.name, ...namesOf(old)]),
      (list) => `${label} now also answers to ${list}`,
    ),
    ...changeOf(
      'other',
      without(namesOf(old), [old.name, ...namesOf(now)]),
      (list) => `${label} no longer answers to ${list}`,
    ),
  ];
}

/** What a definition replaces when it takes a built-in agent's name. Those that are not listed count as having no tool. */
const BUILT_IN_LIMITS: Record<string, JsonObject> = {
  [DEFAULT_AGENT]: {},
  claude: {},
  Explore: { disallowedTools: 'Agent Edit MultiEdit NotebookEdit Write' },
  Plan: { disallowedTools: 'Agent Edit MultiEdit NotebookEdit Write' },
};

function additionChanges(comparison: Comparison, now: Definition): Change[] {
  const { before, after } = comparison;
  const { kind, name } = now;
  const label = labelOf(now);
  const isBuiltIn = kind === 'agent' && BUILT_IN_AGENTS.includes(name);
  const blank = { ...now, frontmatter: isBuiltIn ? (getOwn(BUILT_IN_LIMITS, name) ?? { tools: [] }) : {}, prompt: '' };
  // A new agent starts with every tool, so its list for pi cannot add any.
  const { pi, ...entry } = entryOf(after, kind, name);
  const fields = { ...entry, pi: { ...Object(pi), tools: undefined } };
  const grants = [
    ...ownChanges(comparison, label, blank, now),
    ...fieldChanges(ENTRY_FIELDS, label, entryOf(before, kind, name), fields),
  ].filter(isWidening);
  if (isBuiltIn && now.isCopy)
    return [...change('widening', `${now.file} replaces the built-in agent ${name}`), ...grants];
  if (kind === 'agent' && getOwn(before.rules.callers, name)?.external && !isBuiltIn) {
    return [
      ...change('widening', `${name} is no longer defined elsewhere, so limits that it had there are gone`),
      ...grants,
    ];
  }
  const fork = kind === 'agent' ? undefined : forkOf(after, now);
  if (fork === undefined) return [...change('other', `new ${kind} ${name}`), ...grants];
  const held = grantsOf(after, fork.runs);
  const message = `new ${label} is a new way to start ${fork.runs}`;
  return [
    ...(held.length > 0 ? change('widening', `${message}, who holds ${listSome(held)}`) : change('other', message)),
    ...grants,
  ];
}

function removalChanges({ after }: Comparison, { kind, name }: Definition): Change[] {
  if (kind === 'agent' && BUILT_IN_AGENTS.includes(name))
    return change('widening', `${name} is the built-in agent again, with all its tools`);
  if (kind === 'agent' && getOwn(after.rules.callers, name)?.external)
    return change('widening', `${name} is now defined elsewhere`);
  return change('other', `${kind} ${name} is gone`);
}

/** A rename may come with a new description and prompt, so what was added is also compared with what was removed. */
function replacementChanges(comparison: Comparison, pairs: Pair<Definition>[]): Change[] {
  const removed = pairs.filter(({ after }) => after === undefined);
  return pairs
    .filter(({ before }) => before === undefined)
    .flatMap(({ after: now }, index) => {
      const old = removed[Math.min(index, removed.length - 1)]?.before;
      if (old === undefined || now === undefined) return [];
      const label = `${labelOf(now)} (which may replace ${old.name})`;
      const forks = now.kind === 'agent' ? [] : forkChanges(comparison, label, old, now);
      return at(now.path, [...ownChanges(comparison, label, old, now), ...forks].filter(isWidening));
    });
}

function duplicateChanges(comparison: Comparison, { before: old, after: now }: Pair<Definition>): Change[] {
  if (now !== undefined && old?.name !== now.name) {
    return change('widening', `${now.file} defines ${now.kind} ${now.name} a second time, and may replace it`);
  }
  if (old === undefined) return [];
  const successor = now ?? (old.kind === 'agent' ? comparison.agents : comparison.skills).get(old.name)?.after;
  return successor === undefined ? removalChanges(comparison, old) : editChanges(comparison, old, successor);
}

function callerChanges({ before, after, callers, agents }: Comparison): Change[] {
  const fieldsByName = ({ project }: Model): Map<string, JsonObject> =>
    new Map(
      callersOf(project.policy).map(({ name, value }) => [
        name,
        { ...pick(value, CALLER_FIELDS), briefing: textOf(project, value.briefing).trimEnd() },
      ]),
    );
  const [old, now] = [fieldsByName(before), fieldsByName(after)];
  function changesOf({ name, oldName }: CallerPair): Change[] {
    const [had, has] = [old.get(oldName), now.get(name)];
    const isExternal = !agents.has(name);
    if (had === undefined) return isExternal ? change('other', `new agent ${name}`) : [];
    if (has === undefined)
      return change('other', `agent ${name} is no longer named, and so one of others, or main under --agent`);
    const entries = isExternal
      ? fieldChanges(ENTRY_FIELDS, name, entryOf(before, 'agent', name), entryOf(after, 'agent', name))
      : [];
    return [...fieldChanges(CALLER_FIELDS, name, had, has), ...entries];
  }
  return callers.flatMap((pair) => at(callerPath(pair.name), changesOf(pair)));
}

function pairChanges(comparison: Comparison, { before, after }: Pair<Definition>): Change[] {
  if (before === undefined) return after ? additionChanges(comparison, after) : [];
  return after === undefined ? removalChanges(comparison, before) : editChanges(comparison, before, after);
}

export function definitionChanges(comparison: Comparison): Change[] {
  const pathOf = ({ before, after }: Pair<Definition>): PolicyPath => (after ?? before)?.path ?? [];
  const changesIn = (pairs: Pair<Definition>[]): Change[] => [
    ...pairs.flatMap((pair) => at(pathOf(pair), pairChanges(comparison, pair))),
    ...replacementChanges(comparison, pairs),
  ];
  return [
    ...changesIn([...comparison.agents.values()]),
    ...changesIn([...comparison.skills.values()]),
    ...comparison.duplicates.flatMap((pair) => at(pathOf(pair), duplicateChanges(comparison, pair))),
    ...callerChanges(comparison),
  ];
}
