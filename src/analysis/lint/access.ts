// Warnings about what each caller can do in the end.
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { gatesOf, toolListsOf } from '../../model/callers.ts';
import { agentNames } from '../../model/names.ts';
import type { Rules } from '../../model/rules.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { callersOf, entriesAt } from '../../policy/walk.ts';
import { getOwn } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { accessTo, type Blockers, blockerFinder, blockersText } from '../access.ts';
import { escalationOf, reachText } from '../escalation.ts';
import { uselessAllowances } from './allowances.ts';
import type { LintContext } from './index.ts';
import { openToolProblems } from './servers.ts';

function escalationProblems({ policy, rules }: LintContext): Problem[] {
  const escalation = escalationOf(rules);
  const hint =
    'Cover group:spawn with a capability that this agent lacks, and keep these agents and skills out of its "except".';
  const problems: Problem[] = [];
  for (const name of Object.keys(policy.agents)) {
    const reach = reachText(escalation, name);
    if (reach !== undefined)
      problems.push(keyProblem('escalation', ['agents', name], `"${name}" can reach ${reach}.`, hint));
  }
  return problems;
}

function blockedGrant(rules: Rules, path: PolicyPath, caller: string, grant: string, blockers: Blockers): Problem {
  if (blockers.capabilities.length === 0) {
    const message = `"${caller}" holds ${grant}, but its own tool lists remove every tool of it.`;
    return problem('can-without-tool', path, message, 'Change "tools" or "disallowedTools", or take it out of "can".');
  }
  const lacked = listSome(blockers.capabilities, 3);
  const covered = listSome(getOwn(rules.capabilities, grant)?.tools.map(({ text }) => text) ?? [], 3);
  const message = `"${caller}" holds ${grant}, but can never use it: ${blockersText(blockers)}.`;
  const hint = `A call needs every capability that covers it. Add ${covered} to the "except" of ${lacked}, or give "${caller}" ${lacked} too.`;
  return problem('dead-grant', path, message, hint);
}

function grantProblems({ policy, rules }: LintContext): Problem[] {
  const blockersOf = blockerFinder(rules);
  const problems: Problem[] = [];
  for (const caller of callersOf(policy)) {
    for (const { path, value: grant } of entriesAt([...caller.path, 'can'], caller.value.can)) {
      const blockers = blockersOf(caller.name, grant);
      if (blockers !== undefined) problems.push(blockedGrant(rules, path, caller.name, grant, blockers));
    }
  }
  return problems;
}

function toolProblems(rules: Rules, name: string, agent: Agent): Problem[] {
  const path = ['agents', name];
  const lacks = (tool: string): boolean => accessTo(rules, name, tool) === 'none';
  const bash = accessTo(rules, name, 'Bash');
  const problems: Problem[] = [];
  if (bash === 'open' && ['Write', 'Edit'].every((tool) => accessTo(rules, name, tool) !== 'open')) {
    const message = `"${name}" is kept from the writing tools, but can write files through Bash.`;
    const hint =
      'Cover the shell too: a capability with "tools: [group:write, group:shell]" and "except: [group:inspect]".';
    problems.push(keyProblem('shell-can-write', path, message, hint));
  }
  const listed = toolListsOf(rules, name)?.tools ?? [];
  const hasSearchTool = !listed.includes('*') && ['Grep', 'Glob'].some((tool) => listed.includes(tool) && !lacks(tool));
  if (!agent.external && bash === 'none' && !hasSearchTool && !lacks('Read')) {
    const message = `"${name}" cannot search: it has no Bash, and Claude Code offers Grep and Glob only when named.`;
    const hint = 'Name Grep and Glob in its "tools", or let it run group:inspect commands.';
    problems.push(keyProblem('no-search-tool', path, message, hint));
  }
  if (agent.memory !== undefined && lacks('Write') && lacks('Edit')) {
    const message = `"${name}" may not write, so it cannot save memories.`;
    const hint = 'Remove "memory", or except its memory folder with an Edit(...) rule.';
    problems.push(keyProblem('memory-cannot-write', [...path, 'memory'], message, hint));
  }
  return problems;
}

function unusedGates(rules: Rules): Problem[] {
  const used = new Set([...agentNames(rules), 'others'].flatMap((agent) => gatesOf(rules, agent)));
  return Object.keys(rules.gates)
    .filter((name) => !used.has(name))
    .map((name) => {
      const hint = `Add "gate: ${name}" to a capability that some agent holds.`;
      return keyProblem('unused-gate', ['gates', name], `The gate "${name}" stops nothing.`, hint);
    });
}

export function accessProblems(context: LintContext): Problem[] {
  const { policy, rules } = context;
  return [
    ...unusedGates(rules),
    ...escalationProblems(context),
    ...grantProblems(context),
    ...uselessAllowances(context),
    ...openToolProblems(context),
    ...Object.entries(policy.agents).flatMap(([name, agent]) => toolProblems(rules, name, agent)),
  ];
}
