// The entries of `tools` and `except`. Each question about one is passed to the file of its kind.
import { matchesStars } from '../../util/escape.ts';
import type { Call } from '../event.ts';
import type { CallSelector } from '../rules.ts';
import type { CommandRule } from '../shell-line.ts';
import { type AgentRule, agentKind, type SkillRule, skillKind } from './agent-and-skill.ts';
import { commandKind, type InspectRule, inspectKind, type PatternRule } from './command.ts';
import { type DomainRule, domainKind } from './domain.ts';
import { type GroupRule, groupKind } from './group.ts';
import type { MatchContext, RuleKind } from './kind.ts';
import { type PathRule, pathKind } from './path.ts';
import { type NameRule, nameKind } from './tool.ts';

export type ParsedRule =
  NameRule | GroupRule | InspectRule | PatternRule | PathRule | AgentRule | SkillRule | DomainRule;

/** `text` is how the policy spells it. */
export type ToolRule = ParsedRule & { text: string };

const KINDS: { [Rule in ParsedRule as Rule['kind']]: RuleKind<Rule> } = {
  tool: nameKind,
  group: groupKind,
  inspect: inspectKind,
  command: commandKind,
  path: pathKind,
  agent: agentKind,
  skill: skillKind,
  domain: domainKind,
};

function kindOf(rule: ParsedRule): RuleKind<ParsedRule> {
  return KINDS[rule.kind];
}

/** The tools, as names or globs, some of whose calls a rule can match. */
export function toolsOf(rule: ToolRule): string[] {
  return kindOf(rule).tools(rule);
}

export function matchesSomeCalls(rule: ToolRule, tool: string): boolean {
  return toolsOf(rule).some((glob) => matchesStars(glob, tool));
}

/** Whether the rule matches every call of the tool, whatever its input. */
export function matchesAllCalls(rule: ToolRule, tool: string): boolean {
  return kindOf(rule).matchesAllCalls(rule, tool) && matchesSomeCalls(rule, tool);
}

/** For any tool but a shell. */
export function matchesCall(rule: ToolRule, call: Call, context: MatchContext): boolean {
  return matchesSomeCalls(rule, call.tool) && kindOf(rule).matchesCall(rule, call, context);
}

/** What the rule says of each command in a shell line, if it looks inside one. */
export function commandRuleOf(rule: ToolRule): CommandRule | undefined {
  return kindOf(rule).commandRule?.(rule);
}

/** Whether `rules` match every call that `rule` does. Sees through groups and globs, and is false when in doubt. */
export function includesRule(rules: readonly ToolRule[], rule: ToolRule): boolean {
  if (rules.some((other) => other.kind === rule.kind && kindOf(rule).includes(other, rule))) return true;
  return toolsOf(rule).every((tool) => rules.some((other) => matchesAllCalls(other, tool)));
}

/** Whether some call of the tool may be in the set. */
export function selectsSomeCalls({ tools, except = [] }: CallSelector, tool: string): boolean {
  return tools.some((rule) => matchesSomeCalls(rule, tool)) && !except.some((rule) => matchesAllCalls(rule, tool));
}
