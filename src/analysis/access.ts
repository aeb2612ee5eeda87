import { holds, isOffered } from '../model/names.ts';
import { matchesAllCalls, matchesSomeCalls } from '../model/tool-rules/index.ts';
import type { Capability, Rules } from '../model/types.ts';

export function lackedCapabilities(rules: Rules, caller: string): [string, Capability][] {
  return Object.entries(rules.capabilities).filter(([name]) => !holds(rules, caller, name));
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
