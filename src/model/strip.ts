import { BUILT_IN_TOOLS, splitMcpName } from '../clients/claude/facts/tools.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { unique } from '../util/data.ts';
import { mayOverlap } from '../util/stars.ts';
import type { Capability, SkillRules } from './rules.ts';
import { deniesWhateverInput } from './selectors.ts';
import { type KnownServers, knownServers } from './servers.ts';
import { matchesAllCalls, matchesSomeCalls, rulesAbout, type ToolRule, toolsOf } from './tool-rules/index.ts';

/** Every tool that the policy knows by name. */
export function knownTools(policy: Policy, servers: KnownServers = knownServers(policy)): string[] {
  const served = [...servers.values()].flat().map(({ name }) => name);
  return unique([...BUILT_IN_TOOLS, ...policy.extraTools, ...served]);
}

/** `mcp__server` or `mcp__*`, if the rule takes all of that: the only patterns that `disallowedTools` honours. */
function wholeServer(rule: ToolRule, except: ToolRule[]): string[] {
  if (rule.kind !== 'tool' || !rule.name.endsWith('__*')) return [];
  if (except.flatMap(toolsOf).some((glob) => mayOverlap(glob, rule.name))) return [];
  if (rule.name === 'mcp__*') return [rule.name];
  const mcp = splitMcpName(rule.name);
  return mcp?.tool === '*' && !mcp.server.includes('*') ? [`mcp__${mcp.server}`] : [];
}

/** The `disallowedTools` entries for an agent that lacks the capability: the tools that it can then never use. */
export function strippedBy(capability: Capability, known: string[], skills: Record<string, SkillRules>): string[] {
  const { tools, except = [] } = capability;
  if (!deniesWhateverInput(capability)) return [];
  const hasInlineSkill = Object.values(skills).some(({ agent }) => agent === undefined);
  const isTaken = (rule: ToolRule, tool: string): boolean =>
    matchesAllCalls(rule, tool) ||
    (tool === 'Skill' && rule.kind === 'group' && rule.group === 'spawn' && !hasInlineSkill);
  const isGone = (tool: string): boolean =>
    rulesAbout(tools, tool).some((rule) => isTaken(rule, tool)) &&
    !rulesAbout(except, tool).some((rule) => matchesSomeCalls(rule, tool));
  const names = tools.flatMap((rule) => {
    const exact = toolsOf(rule).flatMap((glob) =>
      glob.includes('*') ? known.filter((tool) => matchesSomeCalls(rule, tool)) : [glob],
    );
    return [...wholeServer(rule, except), ...exact.filter(isGone)];
  });
  // Stripping Bash would take Monitor along, so an exception for Monitor leaves Bash to the guard.
  return unique(names).filter((tool) => tool !== 'Bash' || !except.some((rule) => matchesSomeCalls(rule, 'Monitor')));
}
