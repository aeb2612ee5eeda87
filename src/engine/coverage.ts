// Whether a call is in the set that a capability or check selects.
import { SHELL_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Call, Environment } from '../model/event.ts';
import { indirectRule } from '../model/indirect-calls.ts';
import type { CallSelector, Rules } from '../model/rules.ts';
import type { CommandRule } from '../model/shell-line.ts';
import {
  commandRuleOf,
  matchesAllCalls,
  matchesCall,
  matchesSomeCalls,
  type ToolRule,
} from '../model/tool-rules/index.ts';
import { searchedCall } from '../model/tool-rules/path.ts';
import { inputMatches } from './input.ts';

/** `rule` is the index of the entry of `tools` that covers the call. */
export type Coverage = { rule: number } & (
  | { kind: 'call'; call: Call }
  /** One command of a shell line. `detail` says why `except` did not apply to it. */
  | { kind: 'command'; command: string; detail?: string }
  /** A shell line that counts as covered because it cannot be judged. `advice` says how to rewrite it. */
  | { kind: 'unknown'; advice: string }
);

function commandRules(list: ToolRule[], tool: string): { index: number; rule: CommandRule }[] {
  const found: { index: number; rule: CommandRule }[] = [];
  for (const [index, entry] of list.entries()) {
    const rule: CommandRule | undefined = matchesAllCalls(entry, tool) ? { kind: 'any' } : commandRuleOf(entry);
    if (rule !== undefined) found.push({ index, rule });
  }
  return found;
}

function shellCoverage(selector: CallSelector, call: Call, environment: Environment): Coverage | undefined {
  const { tool, input } = call;
  const tools = commandRules(selector.tools, tool);
  const except = commandRules(selector.except ?? [], tool).map(({ rule }) => rule);
  const [first] = tools;
  if (first === undefined || except.some(({ kind }) => kind === 'any')) return undefined;
  const whole = tools.find(({ rule }) => rule.kind === 'any');
  // Monitor can watch a WebSocket instead of a command, which no rule on commands matches or excepts.
  if (input.command === undefined || (whole !== undefined && except.length === 0)) {
    return whole && { kind: 'call', rule: whole.index, call };
  }
  const unknown = (advice: string): Coverage => ({ kind: 'unknown', rule: (whole ?? first).index, advice });
  if (tool === 'PowerShell') return unknown('PowerShell text cannot be judged. Use the Bash tool instead.');
  if (typeof input.command !== 'string') return unknown('The command is not text.');

  const covering = tools.map(({ rule }) => rule);
  const line = environment.judgeLine(input.command, covering, except);
  if (line.kind === 'open') return undefined;
  if (line.kind === 'unknown') return unknown(line.advice);
  return { kind: 'command', rule: (tools[line.rule] ?? first).index, command: line.command, detail: line.detail };
}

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

/** How the set covers this call, or undefined if it does not. */
export function coverageOf(
  rules: Rules,
  selector: CallSelector,
  call: Call,
  environment: Environment,
): Coverage | undefined {
  if (!selector.tools.some((rule) => matchesSomeCalls(rule, call.tool))) {
    const rule = indirectRule(selector, call);
    return rule !== undefined && inputMatches(selector, call, environment) ? { kind: 'call', rule, call } : undefined;
  }
  if (!inputMatches(selector, call, environment)) return undefined;
  if (SHELL_TOOLS.includes(call.tool)) return shellCoverage(selector, call, environment);
  const searched = searchedCall(call, environment);
  return (
    toolCoverage(rules, selector, call, environment) ??
    (searched && toolCoverage(rules, selector, searched, environment))
  );
}
