import { allows, disallows } from '../../clients/claude/facts/tools.ts';
import { keyProblem, type Problem, problem } from '../../diagnostics/types.ts';
import { gatesOf } from '../../model/callers.ts';
import { agentNames } from '../../model/names.ts';
import type { Capability, NativeLists, Rules } from '../../model/rules.ts';
import { matchesAllCalls, matchesSomeCalls, toolsOf } from '../../model/tool-rules/index.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { entriesAt } from '../../policy/walk.ts';
import { getOwn, groupBy } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { accessTo } from '../access.ts';
import { type Route, routeFinder } from '../escalation.ts';
import { gainsBetween } from '../matrix.ts';
import type { LintContext } from './context.ts';

/** One route for each set of capabilities at the far end, so that the search stays linear in the number of agents. */
function distinctRoutes(rules: Rules): (caller: string) => Route[] {
  const routesFrom = routeFinder(rules);
  const distinct = new Map<Route[], Route[]>();
  return (caller) => {
    const routes = routesFrom(caller);
    const kinds =
      distinct.get(routes) ??
      [...groupBy(routes, ({ agent }) => getOwn(rules.callers, agent)?.holds.join(' ')).values()].flatMap((same) =>
        same.slice(0, 1),
      );
    distinct.set(routes, kinds);
    return kinds;
  };
}

function escalation(rules: Rules, name: string, routes: Route[]): Problem[] {
  for (const route of routes) {
    const gains = gainsBetween(rules, name, route.agent);
    if (gains.length === 0) continue;
    const target = route.agent === 'others' ? 'an unnamed agent' : route.agent;
    const message = `"${name}" can reach ${listSome(gains)} by starting ${target} through ${route.way}.`;
    return [
      keyProblem(
        'escalation',
        ['agents', name],
        message,
        'Define a capability with "tools: [group:spawn]", and do not give it to this agent.',
      ),
    ];
  }
  return [];
}

function hasToolFor({ tools, except = [] }: Capability, lists: NativeLists, known: Set<string>): boolean {
  const samples = [...tools.flatMap(toolsOf), ...known, ...(lists.tools ?? [])];
  return samples.some(
    (tool) =>
      tools.some((rule) => matchesSomeCalls(rule, tool)) &&
      !except.some((rule) => matchesAllCalls(rule, tool)) &&
      allows(lists.tools, tool) &&
      !disallows(lists.disallowed, tool),
  );
}

function idleGrants({ tools: known }: LintContext, rules: Rules, name: string, agent: Agent): Problem[] {
  const lists = getOwn(rules.native ?? {}, name);
  if (lists === undefined || (lists.tools === undefined && lists.disallowed.length === 0)) return [];
  return entriesAt(['agents', name, 'can'], agent.can).flatMap(({ path, value }) => {
    const capability = getOwn(rules.capabilities, value);
    if (capability === undefined || hasToolFor(capability, lists, known)) return [];
    const message = `"${name}" holds ${value}, but its own tool lists remove every tool of it.`;
    return [
      problem('can-without-tool', path, message, 'Change "tools" or "disallowedTools", or take it out of "can".'),
    ];
  });
}

function toolGaps(rules: Rules, name: string, agent: Agent): Problem[] {
  const path = ['agents', name];
  const lacks = (tool: string): boolean => accessTo(rules, name, tool) === 'none';
  const cannotWrite = lacks('Write') && lacks('Edit');
  const problems: Problem[] = [];
  const isKeptFromWriting = ['Write', 'Edit'].every((tool) => accessTo(rules, name, tool) !== 'open');
  if (isKeptFromWriting && accessTo(rules, name, 'Bash') === 'open') {
    const hint =
      'Cover the shell too: a capability with "tools: [group:write, group:shell]" and "except: [group:inspect]".';
    problems.push(
      keyProblem(
        'shell-can-write',
        path,
        `"${name}" is kept from the writing tools, but can write files through Bash.`,
        hint,
      ),
    );
  }
  const listed = getOwn(rules.native ?? {}, name)?.tools ?? [];
  const hasSearchTool = !listed.includes('*') && ['Grep', 'Glob'].some((tool) => listed.includes(tool) && !lacks(tool));
  if (!agent.external && lacks('Bash') && !lacks('Read') && !hasSearchTool) {
    const hint = 'Name Grep and Glob in its "tools", or let it run group:inspect commands.';
    problems.push(
      keyProblem(
        'no-search-tool',
        path,
        `"${name}" cannot search: it has no Bash, and the client offers Grep and Glob only when named.`,
        hint,
      ),
    );
  }
  if (agent.memory !== undefined && cannotWrite) {
    const hint = 'Remove "memory", or except its memory folder with an Edit(...) rule.';
    problems.push(
      keyProblem(
        'memory-cannot-write',
        [...path, 'memory'],
        `"${name}" may not write, so it cannot save memories.`,
        hint,
      ),
    );
  }
  return problems;
}

function unusedGates(rules: Rules): Problem[] {
  const used = new Set([...agentNames(rules), 'others'].flatMap((agent) => gatesOf(rules, agent)));
  return Object.keys(rules.gates)
    .filter((name) => !used.has(name))
    .map((name) =>
      keyProblem(
        'unused-gate',
        ['gates', name],
        `The gate "${name}" stops nothing.`,
        `Add "gate: ${name}" to a capability that some agent holds.`,
      ),
    );
}

/** Warnings about what each agent can do in the end. */
export function accessProblems(context: LintContext, rules: Rules): Problem[] {
  const routesFrom = distinctRoutes(rules);
  const byAgent = Object.entries(context.policy.agents).flatMap(([name, agent]) => [
    ...escalation(rules, name, routesFrom(name)),
    ...idleGrants(context, rules, name, agent),
    ...toolGaps(rules, name, agent),
  ]);
  return [...unusedGates(rules), ...byAgent];
}
