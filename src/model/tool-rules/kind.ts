// What each kind of tool rule provides.

import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import type { Call, Environment } from '../event.ts';
import type { Rules } from '../rules.ts';
import type { CommandRule } from '../shell-line.ts';

/** An entry of `tools` or `except`. If it has the form `Tool(argument)`, both parts are set. */
export interface RuleText {
  text: string;
  tool?: string;
  argument: string;
}

export interface BadRule {
  kind: 'bad';
  message: string;
  hint: string;
}

export function badRule(message: string, hint: string): BadRule {
  return { kind: 'bad', message, hint };
}

/** `tools` matches what a call might be, and `except` only what it surely is. */
export interface MatchContext {
  list: 'tools' | 'except';
  rules: Rules;
  environment: Environment;
}

/** For the kinds that look inside a shell line, and so match no call as a whole. */
export const IN_SHELL_LINE = { tools: () => SHELL_TOOLS, matchesAllCalls: () => false, matchesCall: () => false };

export interface RuleKind<Rule> {
  /** The tools, as names or globs, some of whose calls the rule can match. */
  tools(rule: Rule): string[];
  /** For one of those tools: whether the rule matches every call of it, whatever the input. */
  matchesAllCalls(rule: Rule, tool: string): boolean;
  /** For a call of one of those tools. A shell tool's call is judged through `commandRule` instead. */
  matchesCall(rule: Rule, call: Call, context: MatchContext): boolean;
  /** The rule on each command of a shell line, if this kind looks inside one. */
  commandRule?(rule: Rule): CommandRule;
  /** Whether `wide` matches every call that `narrow` does. False when in doubt. */
  includes(wide: Rule, narrow: Rule): boolean;
}
