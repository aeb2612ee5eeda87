import { DEFAULT_AGENT, LISTED_AGENTS } from '../clients/claude/facts/agents.ts';
import { mcpSpelling, splitToolList } from '../clients/claude/facts/tools.ts';
import type { ForgeAccess } from '../forge/schema.ts';
import type { Project } from '../policy/project.ts';
import type { CallerEntry } from '../policy/schema/definitions.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { copyContaining, scriptAt } from '../policy/scripts.ts';
import { callersOf, inlineServers, toolListIn } from '../policy/walk.ts';
import { getOwn, groupBy, type JsonObject, mapValues, unique } from '../util/data.ts';
import { lackedCapabilities } from './allowances.ts';
import type { When } from './checks.ts';
import { type Definition, namesOf } from './definitions.ts';
import type { CallerRules, CallSelector, Capability, Check, NativeLists, Rules, SkillRules } from './rules.ts';
import { type KnownServers, resolveRule } from './servers.ts';
import type { ShellSettings } from './shell-line.ts';
import type { ToolRule } from './tool-rules/index.ts';
import { parseToolRule } from './tool-rules/parse.ts';

const DEFAULT_CHECK_SECONDS: Record<When, number> = { before: 10, after: 60, stop: 300 };
const DEFAULT_TRIES = 3;

/** Malformed rules are left out here: the lint reports them, and nothing is generated. */
function toolRules(servers: KnownServers, list: string | string[] | undefined, within?: ToolRule[]): ToolRule[] {
  return splitToolList(list)
    .map(parseToolRule)
    .filter((rule) => rule.kind !== 'bad')
    .map((rule) => resolveRule(servers, rule, within));
}

/** `input: {}` is no condition. */
function inputOf(input: CallSelector['input'] = {}): CallSelector['input'] {
  return Object.keys(input).length > 0 ? input : undefined;
}

function selectorFrom(
  servers: KnownServers,
  list: string | string[] | undefined,
  { except, input }: Pick<Policy['capabilities'][string], 'except' | 'input'>,
): CallSelector {
  const tools = toolRules(servers, list);
  return { tools, except: except === undefined ? undefined : toolRules(servers, except, tools), input: inputOf(input) };
}

function capabilityOf(servers: KnownServers, capability: Policy['capabilities'][string]): Capability {
  const { tools, effect = 'deny', reason, gate, holders } = capability;
  return {
    ...selectorFrom(servers, tools, capability),
    effect,
    reason,
    gate,
    holders: holders === 'none' ? holders : undefined,
  };
}

function checkOf(project: Project, servers: KnownServers, name: string, check: Policy['checks'][string]): Check {
  const { when = 'before', agents, branch, notBranch, git, issue, command, run, called, reason } = check;
  const { timeout = DEFAULT_CHECK_SECONDS[when], tries = DEFAULT_TRIES } = check;
  const effect = when === 'after' ? 'warn' : (check.effect ?? 'deny');
  const script = run === undefined ? undefined : scriptAt(project, run);
  const inside = (run && copyContaining(project, run)?.inside) || script?.fileName;
  return {
    when: when === 'before' ? undefined : when,
    ...(when === 'stop' ? { tools: [] } : selectorFrom(servers, check.tools, check)),
    agents: agents === undefined ? undefined : splitToolList(agents),
    branch,
    notBranch,
    git: git && unique(git),
    issue,
    command: command === undefined ? undefined : { line: command.trim(), timeout },
    run: script && { script: `checks/${name}/${inside}`, interpreter: script.interpreter, timeout },
    called: when === 'stop' && called !== undefined ? selectorFrom(servers, called, check) : undefined,
    tries: when === 'stop' && effect !== 'warn' ? tries : undefined,
    effect,
    reason,
  };
}

function forgeAccess({ forge, checks }: Policy): ForgeAccess | undefined {
  if (forge === undefined || !Object.values(checks).some(({ issue }) => issue !== undefined)) return undefined;
  const { statusPrefix: _prefix, transitions: _transitions, ...access } = forge;
  return access;
}

function shellSettings({ shell }: Policy): ShellSettings | undefined {
  if (shell === undefined) return undefined;
  const readers = (shell.readers ?? [])
    .map(parseToolRule)
    .flatMap((rule) => (rule.kind === 'command' ? [rule.pattern] : []));
  return { wrappers: shell.wrappers ?? [], readers };
}

function callerRules(
  policy: Policy,
  servers: KnownServers,
  name: string,
  { can, cannot, allow }: CallerEntry,
): CallerRules {
  const [gained, lost] = [new Set(splitToolList(can)), new Set(splitToolList(cannot))];
  const holds = Object.entries(policy.capabilities)
    .filter(([capability, { holders = 'main' }]) => {
      const byDefault = holders === 'all' || (holders === 'main' && name === 'main');
      return (byDefault || gained.has(capability)) && !lost.has(capability);
    })
    .map(([capability]) => capability);
  const allowances = toolRules(servers, allow);
  return {
    holds,
    allow: allowances.length > 0 ? allowances : undefined,
    external: getOwn(policy.agents, name)?.external || undefined,
  };
}

/** The agents that a skill's `agent` can name, by each name that Claude Code knows them by. */
function agentsByType(policy: Policy, definitions: readonly Definition[], prefix: string): Map<string, string> {
  const agents = new Map<string, string>();
  for (const { kind, name } of definitions) if (kind === 'agent') agents.set(prefix + name, name);
  const external = Object.keys(policy.agents).filter((name) => policy.agents[name]?.external);
  for (const name of [...external, ...LISTED_AGENTS]) agents.set(name, name);
  return agents;
}

function skillRules(policy: Policy, definition: Definition, agents: Map<string, string>): SkillRules {
  const { name, isCopy, frontmatter } = definition;
  const others = namesOf(definition).filter((alias) => alias !== name);
  const aliases = others.length > 0 ? others : undefined;
  const { context, agent } = frontmatter;
  if (context !== 'fork') return { aliases };
  // bylaw adds a plugin's prefix itself, but not in a copy.
  if (!isCopy && typeof agent === 'string' && Object.hasOwn(policy.agents, agent)) return { agent, aliases };
  // Under `extra` and in a copy the name is unchecked, and Claude Code runs an unknown one as general-purpose.
  return { agent: agents.get(String(agent)) ?? DEFAULT_AGENT, aliases };
}

/** `prefix` is that of the target in which the skills run. */
export function skillsOf(
  policy: Policy,
  definitions: readonly Definition[],
  prefix: string,
): Record<string, SkillRules> {
  const defined = groupBy(definitions, ({ kind }) => kind);
  const agents = agentsByType(policy, definitions, prefix);
  const skills: [string, SkillRules][] = [];
  const taken = new Set<string>();
  // A skill hides a command of the same name.
  for (const definition of [...(defined.get('skill') ?? []), ...(defined.get('command') ?? [])]) {
    if (taken.has(definition.name)) continue;
    taken.add(definition.name);
    const skill = skillRules(policy, definition, agents);
    // A copy that does not fork stays unknown to the rules, so `group:spawn` covers it like any skill from elsewhere.
    if (!definition.isCopy || skill.agent !== undefined) skills.push([definition.name, skill]);
  }
  return Object.fromEntries(skills);
}

/** What an agent's frontmatter lets Claude Code offer it. */
export function nativeLists(
  { tools, disallowedTools, memory, mcpServers }: JsonObject,
  stripped: string[] = [],
): NativeLists {
  const listed = toolListIn(tools);
  const added = [
    ...(memory === undefined ? [] : ['Read', 'Write', 'Edit']),
    ...inlineServers(mcpServers).map((server) => `mcp__${mcpSpelling(server)}`),
  ];
  return { tools: listed && [...listed, ...added], disallowed: toolListIn(disallowedTools) ?? [], stripped };
}

function prefixesOf({ name, targets }: Policy): string[] {
  const bare = targets.some((target) => target !== 'plugin') ? [''] : [];
  return targets.includes('plugin') ? [...bare, `${name}:`] : bare;
}

/** The lists of each agent that the policy defines, given what a capability strips. */
export function nativeListsOf(
  rules: Rules,
  definitions: readonly Definition[],
  strippedBy: (capability: Capability) => string[],
): Record<string, NativeLists> {
  const agents = definitions.filter(({ kind, isCopy }) => kind === 'agent' && !isCopy);
  return Object.fromEntries(
    agents.map(({ name, frontmatter }) => {
      const stripped = lackedCapabilities(rules, name).flatMap(([, capability]) => strippedBy(capability));
      return [name, nativeLists(frontmatter, unique(stripped))];
    }),
  );
}

export function buildRules(project: Project, definitions: readonly Definition[], servers: KnownServers): Rules {
  const { policy } = project;
  return {
    name: policy.name,
    scope: policy.scope,
    log: policy.log ? undefined : false,
    prefixes: prefixesOf(policy),
    capabilities: mapValues(policy.capabilities, (capability) => capabilityOf(servers, capability)),
    gates: mapValues(policy.gates, ({ match = [], unless, reason }) => ({ match: [match].flat(), unless, reason })),
    checks: mapValues(policy.checks, (check, name) => checkOf(project, servers, name, check)),
    shell: shellSettings(policy),
    forge: forgeAccess(policy),
    callers: Object.fromEntries(
      callersOf(policy).map(({ name, value }) => [name, callerRules(policy, servers, name, value)]),
    ),
    skills: skillsOf(policy, definitions, prefixesOf(policy)[0] ?? ''),
  };
}
