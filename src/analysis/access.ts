// What a caller can really use: each tool, and each capability that it holds.

import { allows, disallows, splitMcpName, withoutBrackets } from '../clients/claude/facts/tools.ts';
import { allowancesOf, capabilityFor, lackedCapabilities } from '../model/allowances.ts';
import { checkApplies, holds, isOffered, toolListsOf } from '../model/callers.ts';
import { alwaysStops, mayStop } from '../model/effects.ts';
import type { Capability, Check, NativeLists, Rules } from '../model/rules.ts';
import { deniesWhateverInput } from '../model/selectors.ts';
import {
  commandRuleOf,
  includesRule,
  matchesAllCalls,
  matchesSomeCalls,
  selectsSomeCalls,
  type ToolRule,
  toolsOf,
} from '../model/tool-rules/index.ts';
import { getOwn, memoize, unique } from '../util/data.ts';
import { matchesStars, mayOverlap } from '../util/stars.ts';
import { listSome } from '../util/words.ts';
import { containsCalls, mayShareCalls } from './overlap.ts';

/** The capabilities that a caller lacks and the checks that apply to it, by name. */
export function rulesOn(rules: Rules, caller: string): [string, Capability | Check][] {
  const checks = Object.entries(rules.checks).filter(([, check]) => checkApplies(check, caller));
  return [...lackedCapabilities(rules, caller), ...checks];
}

/** Whether some rule can object to this caller's use of the tool. */
export function isGuarded(rules: Rules, caller: string, tool: string): boolean {
  return rulesOn(rules, caller).some(([, selector]) => selectsSomeCalls(selector, tool));
}

/** Whether some rule can do more than warn of this caller's use of the tool. */
export function canBeStopped(rules: Rules, caller: string, tool: string): boolean {
  return rulesOn(rules, caller).some(([, rule]) => mayStop(rule.effect) && selectsSomeCalls(rule, tool));
}

/** How much of a tool a caller has: nothing, only what an `except` lists, or all but some calls at most. */
export function accessTo(rules: Rules, caller: string, tool: string): 'none' | 'excepted' | 'open' {
  if (!isOffered(rules, caller, tool)) return 'none';
  let access: 'excepted' | 'open' = 'open';
  for (const [name, capability] of Object.entries(rules.capabilities)) {
    const { tools, input, effect } = capability;
    if (!mayStop(effect) || input !== undefined || !tools.some((rule) => matchesAllCalls(rule, tool))) continue;
    const { except = [] } = capabilityFor(rules, caller, capability);
    if (holds(rules, caller, name) || except.some((rule) => matchesAllCalls(rule, tool))) continue;
    if (alwaysStops(effect) && !except.some((rule) => matchesSomeCalls(rule, tool))) return 'none';
    access = 'excepted';
  }
  return access;
}

/** Why a caller can make no call of a capability that it holds. */
export interface Blockers {
  /** The capabilities that it lacks, and that deny those calls. */
  capabilities: string[];
  /** Whether its own `tools` or `disallowedTools` removes some of the tools. */
  toolLists: boolean;
}

export function blockersText({ capabilities, toolLists }: Blockers): string {
  const causes = capabilities.length > 0 ? [`it lacks ${listSome(capabilities, 3)}`] : [];
  if (toolLists) causes.push('its own tool lists remove the tools');
  return causes.join(' and ');
}

/** The calls of one tool, or of a glob of tools, that one rule of a capability matches. */
interface Calls {
  grant: Capability;
  rule: ToolRule;
  tool: string;
}

function usableTools(rules: Rules, rule: ToolRule): string[] {
  const tools = toolsOf(rule);
  // A grant that is left with only these is of no use: 2.1.358 offers no MultiEdit, and PowerShell is opt-in.
  if (rule.kind === 'path') return tools.filter((tool) => tool !== 'MultiEdit');
  if (commandRuleOf(rule) !== undefined) return tools.filter((tool) => tool !== 'PowerShell');
  if (rule.kind !== 'agent') return tools;
  const isForkedInto = Object.values(rules.skills).some(({ agent }) => agent && matchesStars(rule.name, agent));
  return isForkedInto ? tools : ['Agent'];
}

function callsOf(rules: Rules, grant: Capability): Calls[] {
  const { tools, except = [] } = grant;
  return tools
    .flatMap((rule) => usableTools(rules, rule).map((tool) => ({ grant, rule, tool })))
    .filter(({ tool }) => !except.some((rule) => matchesAllCalls(rule, tool)));
}

/** Whether the agent's own `tools` and `disallowedTools` leave it a tool for these calls. */
function listsOffer({ tools, disallowed }: NativeLists, { grant: { except = [] }, tool }: Calls): boolean {
  if (disallows(disallowed, tool)) return false;
  if (allows(tools, tool)) return true;
  if (!tool.includes('*')) return false;
  return (tools ?? []).some((entry) => {
    const mcp = splitMcpName(entry);
    const listed = mcp !== undefined && mcp.tool === undefined ? `${entry}__*` : withoutBrackets(entry);
    const isCovered = listed.includes('*') ? mayOverlap(tool, listed) : matchesStars(tool, listed);
    return isCovered && !disallows(disallowed, listed) && !except.some((rule) => matchesAllCalls(rule, listed));
  });
}

/** Whether the agent's own lists leave it a tool for some call of the rule. */
export function isOfferedFor(rules: Rules, lists: NativeLists, rule: ToolRule): boolean {
  return callsOf(rules, { tools: [rule], effect: 'deny' }).some((calls) => listsOffer(lists, calls));
}

function deniesAll(rules: Rules, { tools, except = [] }: Capability, { grant, rule, tool }: Calls): boolean {
  if (!tools.some((wide) => containsCalls(rules, wide, rule, tool))) return false;
  // What the grant excepts as well is no call of the grant.
  return !except.some(
    (other) => mayShareCalls(rule, other, tool, rules.shell?.readers) && !includesRule(grant.except ?? [], other),
  );
}

/**
 * For a caller and a capability that it holds: why none of the calls can ever go through, or undefined if one may.
 * Make one for a policy, since callers share the work.
 */
export function blockerFinder(rules: Rules): (caller: string, capability: string) => Blockers | undefined {
  const denying = Object.entries(rules.capabilities).filter(([, capability]) => deniesWhateverInput(capability));
  const denyingTool = memoize((tool: string) =>
    denying.filter(([, { tools }]) => tools.some((rule) => matchesSomeCalls(rule, tool))),
  );
  const deniersOf = (calls: Calls): [string, Capability][] =>
    denyingTool(calls.tool).filter(
      ([, capability]) => capability !== calls.grant && deniesAll(rules, capability, calls),
    );
  const knownDeniers = memoize(deniersOf);
  const knownCalls = memoize((grant: Capability) => callsOf(rules, grant));

  return (caller, capability) => {
    const grant = getOwn(rules.capabilities, capability);
    if (grant === undefined || knownCalls(grant).length === 0) return undefined;
    const lists = toolListsOf(rules, caller);
    const capabilities: string[] = [];
    let toolLists = false;
    for (const calls of knownCalls(grant)) {
      if (lists !== undefined && !listsOffer(lists, calls)) {
        toolLists = true;
        continue;
      }
      // Stripping Bash takes Monitor along.
      const goesWithBash = calls.tool === 'Monitor' && lists?.stripped.includes('Bash');
      const judged = goesWithBash ? { ...calls, tool: 'Bash' } : calls;
      const stillDenies = (denier: Capability): boolean =>
        allowancesOf(rules, caller).length === 0 || deniesAll(rules, capabilityFor(rules, caller, denier), judged);
      const lacked = (goesWithBash ? deniersOf(judged) : knownDeniers(calls))
        .filter(([name, denier]) => !holds(rules, caller, name) && stillDenies(denier))
        .map(([name]) => name);
      if (lacked.length === 0) return undefined;
      capabilities.push(...lacked);
    }
    return { capabilities: unique(capabilities), toolLists };
  };
}
