import { lackedCapabilities } from '../../../analysis/access.ts';
import { checkApplies } from '../../../engine/decide.ts';
import { matchesAllCalls, matchesSomeCalls } from '../../../model/tool-rules/index.ts';
import type { CallSelector, Rules } from '../../../model/types.ts';
import { ruleNameOf } from '../facts/tools.ts';

/** The capabilities that a caller lacks and the checks that apply to it, by name. */
export function rulesOn(rules: Rules, caller: string): [string, CallSelector][] {
  const checks = Object.entries(rules.checks).filter(([, check]) => checkApplies(check, caller));
  return [...lackedCapabilities(rules, caller), ...checks];
}

/** Those of a caller's pi tools that some rule could stop. With none, the caller loses nothing without the guard. */
export function guardedTools(rules: Rules, caller: string, tools: readonly string[]): string[] {
  const scopes = rulesOn(rules, caller).map(([, scope]) => scope);
  const reaches = ({ tools: covered, except = [] }: CallSelector, tool: string): boolean =>
    covered.some((rule) => matchesSomeCalls(rule, tool)) && !except.some((rule) => matchesAllCalls(rule, tool));
  return tools.filter((tool) => scopes.some((scope) => reaches(scope, ruleNameOf(tool))));
}
