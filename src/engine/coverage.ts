// Whether a call is in the set that a capability or check selects.
import { SHELL_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Call, Environment } from '../model/event.ts';
import { indirectRule } from '../model/indirect-calls.ts';
import type { CallSelector, Rules } from '../model/rules.ts';
import { coversSomeCalls, matchesCall } from '../model/tool-rules/index.ts';
import { memoize } from '../util/data.ts';
import { searchedCalls } from './globs.ts';
import { inputMatches } from './input.ts';
import { shellCoverage } from './shell-coverage.ts';

/** `rule` is the index of the entry of `tools` that covers the call. */
export type Coverage = { rule: number } & (
  | { kind: 'call'; call: Call }
  /** One command of a shell line. `detail` says why `except` did not apply to it. */
  | { kind: 'command'; command: string; detail?: string }
  /** A shell line that counts as covered because it cannot be judged. `advice` says how to rewrite it. */
  | { kind: 'unknown'; advice: string }
);

function toolCoverage(
  rules: Rules,
  selector: CallSelector,
  call: Call,
  environment: Environment,
): Coverage | undefined {
  const rule = selector.tools.findIndex((entry) => matchesCall(entry, call, { list: 'tools', rules, environment }));
  if (rule === -1) return undefined;
  const isExcepted = selector.except?.some((entry) => matchesCall(entry, call, { list: 'except', rules, environment }));
  return isExcepted ? undefined : { kind: 'call', rule, call };
}

/** A replay asks about the same few tools for each of its calls, so the answers are kept for each list. */
const toolTests = new WeakMap<CallSelector['tools'], (tool: string) => boolean>();

function coversTool({ tools }: CallSelector, tool: string): boolean {
  let covers = toolTests.get(tools);
  if (covers === undefined) {
    covers = memoize((name: string) => tools.some((rule) => coversSomeCalls(rule, name)));
    toolTests.set(tools, covers);
  }
  return covers(tool);
}

/** How the set covers this call, or undefined if it does not. */
export function coverageOf(
  rules: Rules,
  selector: CallSelector,
  call: Call,
  environment: Environment,
): Coverage | undefined {
  if (!coversTool(selector, call.tool)) {
    const rule = indirectRule(selector, call);
    return rule !== undefined && inputMatches(selector, call, environment) ? { kind: 'call', rule, call } : undefined;
  }
  if (!inputMatches(selector, call, environment)) return undefined;
  if (SHELL_TOOLS.includes(call.tool)) return shellCoverage(rules, selector, call, environment);
  for (const named of [call, ...searchedCalls(call, environment)]) {
    const coverage = toolCoverage(rules, selector, named, environment);
    if (coverage !== undefined) return coverage;
  }
  return undefined;
}
