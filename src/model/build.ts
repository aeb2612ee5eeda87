import { DEFAULT_AGENT, LISTED_AGENTS } from '../clients/claude/facts/agents.ts';
import { skillNameAt } from '../clients/claude/facts/frontmatter.ts';
import { mcpSpelling, splitToolList } from '../clients/claude/facts/tools.ts';
import type { Project } from '../policy/project.ts';
import type { CallerEntry, Skill } from '../policy/schema/definitions.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { copyHolding, scriptAt } from '../policy/scripts.ts';
import { agentFrontmatter, callersOf, inlineServers, ownAgents, skillFrontmatter, toolListIn } from '../policy/walk.ts';
import { getOwn, type JsonObject, mapValues, unique } from '../util/data.ts';
import { knownTools, strippedBy } from './strip.ts';
import { parseToolRule } from './tool-rules/parse.ts';
import type { CallerRules, Capability, Check, NativeLists, Rules, SkillRules, ToolRule } from './types.ts';

const DEFAULT_CHECK_SECONDS = 10;

/** Malformed rules are left out here: the lint reports them, and nothing is generated. */
function toolRules(list: string | string[] | undefined): ToolRule[] {
  return splitToolList(list)
    .map(parseToolRule)
    .filter((rule) => rule.kind !== 'bad');
}

function capabilityOf({
  tools,
  except,
  input,
  effect = 'deny',
  reason,
  gate,
}: Policy['capabilities'][string]): Capability {
  return {
    tools: toolRules(tools),
    except: except === undefined ? undefined : toolRules(except),
    input,
    effect,
    reason,
    gate,
  };
}

function checkOf(project: Project, name: string, check: Policy['checks'][string]): Check {
  const { tools, agents, branch, notBranch, run, timeout = DEFAULT_CHECK_SECONDS, effect = 'deny', reason } = check;
  const script = run === undefined ? undefined : scriptAt(project, run);
  const inside = (run && copyHolding(project, run)?.inside) || script?.fileName;
  return {
    tools: toolRules(tools),
    agents: agents === undefined ? undefined : splitToolList(agents),
    branch,
    notBranch,
    run: script && { script: `checks/${name}/${inside}`, interpreter: script.interpreter, timeout },
    effect,
    reason,
  };
}

function callerRules(policy: Policy, name: string, { can, cannot }: CallerEntry): CallerRules {
  const [gained, lost] = [new Set(splitToolList(can)), new Set(splitToolList(cannot))];
  const holds = Object.entries(policy.capabilities)
    .filter(([capability, { holders = 'main' }]) => {
      const byDefault = holders === 'all' || (holders === 'main' && name === 'main');
      return (byDefault || gained.has(capability)) && !lost.has(capability);
    })
    .map(([capability]) => capability);
  return getOwn(policy.agents, name)?.external ? { holds, external: true } : { holds };
}

function skillRules(policy: Policy, folder: string, skill: Skill): SkillRules {
  const { name, context, agent } = skillFrontmatter(skill);
  const names = unique([name, skill.output && skillNameAt(skill.output)]).filter((alias) => typeof alias === 'string');
  const others = names.filter((alias) => alias !== folder);
  const aliases = others.length > 0 ? others : undefined;
  if (context !== 'fork') return { aliases };
  // Under `extra` the name is unchecked, and the client runs an unknown one as general-purpose.
  const exists = typeof agent === 'string' && (Object.hasOwn(policy.agents, agent) || LISTED_AGENTS.includes(agent));
  return { agent: exists ? agent : DEFAULT_AGENT, aliases };
}

/** What an agent's frontmatter lets the client offer it. */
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

export function buildRules(project: Project): Rules {
  const { policy } = project;
  const capabilities = mapValues(policy.capabilities, capabilityOf);
  const callers = Object.fromEntries(
    callersOf(policy).map(({ name, value }) => [name, callerRules(policy, name, value)]),
  );
  const skills = mapValues(policy.skills, (skill, folder) => skillRules(policy, folder, skill));

  const known = knownTools(policy);
  const strips = Object.entries(mapValues(capabilities, (capability) => strippedBy(capability, known, skills)));
  const native = ownAgents(policy).map(([name, agent]) => {
    const held = new Set(getOwn(callers, name)?.holds);
    const stripped = unique(strips.flatMap(([capability, tools]) => (held.has(capability) ? [] : tools)));
    return [name, nativeLists(agentFrontmatter(agent), stripped)] as const;
  });

  return {
    scope: policy.scope,
    prefixes: prefixesOf(policy),
    capabilities,
    gates: mapValues(policy.gates, ({ match = [], unless, reason }) => ({ match: [match].flat(), unless, reason })),
    checks: mapValues(policy.checks, (check, name) => checkOf(project, name, check)),
    callers,
    skills,
    native: Object.fromEntries(native),
  };
}
