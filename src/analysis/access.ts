import { checkApplies, holds, isOffered } from '../model/callers.ts';
import type { CallSelector, Capability, Rules } from '../model/rules.ts';
import { matchesAllCalls, matchesSomeCalls, selectsSomeCalls } from '../model/tool-rules/index.ts';

export function lackedCapabilities(rules: Rules, caller: string): [string, Capability][] {
  return Object.entries(rules.capabilities).filter(([name]) => !holds(rules, caller, name));
}

/** The capabilities that a caller lacks and the checks that apply to it, by name. */
export function rulesOn(rules: Rules, caller: string): [string, CallSelector][] {
  const checks = Object.entries(rules.checks).filter(([, check]) => checkApplies(check, caller));
  return [...lackedCapabilities(rules, caller), ...checks];
}

/** Whether some rule can object to this caller's use of the tool. */
export function isGuarded(rules: Rules, caller: string, tool: string): boolean {
  return rulesOn(rules, caller).some(([, selector]) => selectsSomeCalls(selector, tool));
}

/** How much of a tool a caller has: nothing, only what an `except` lists, or all but some calls at most. */
export function accessTo(rules: Rules, caller: string, tool: string): 'none' | 'excepted' | 'open' {
  if (!isOffered(rules, caller, tool)) return 'none';
  const limits = lackedCapabilities(rules, caller)
    .map(([, capability]) => capability)
    .filter(({ tools, input }) => input === undefined && tools.some((rule) => matchesAllCalls(rule, tool)))
    .filter(({ except = [] }) => !except.some((rule) => matchesAllCalls(rule, tool)));
  const isTotal = ({ effect, except = [] }: Capability): boolean =>
    effect === 'deny' && !except.some((rule) => matchesSomeCalls(rule, tool));
  if (limits.some(isTotal)) return 'none';
  return limits.length > 0 ? 'excepted' : 'open';
}
