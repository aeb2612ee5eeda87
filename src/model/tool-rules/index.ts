// The entries of `tools` and `except`. Each question about one is passed to the file of its kind.
import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import { matchesStars } from '../../util/stars.ts';
import type { Call } from '../event.ts';
import type { CallSelector } from '../rules.ts';
import type { CommandRule } from '../shell-line.ts';
import { type AgentRule, agentKind, type SkillRule, skillKind } from './agent-and-skill.ts';
import { commandKind, type InspectRule, inspectKind, type PatternRule } from './command.ts';
import { type CommandOnPathRule, commandOnPathKind } from './command-on-path.ts';
import { type DomainRule, domainKind } from './domain.ts';
import { type GroupRule, groupKind } from './group.ts';
import type { MatchContext, RuleKind } from './kind.ts';
import { type PathRule, pathKind } from './path.ts';
import { type PushRule, pushKind } from './push.ts';
import { type SandboxedRule, sandboxedKind } from './sandboxed.ts';
import { type NameRule, nameKind } from './tool.ts';

export type ParsedRule =
  | NameRule
  | GroupRule
  | InspectRule
  | SandboxedRule
  | PatternRule
  | PathRule
  | CommandOnPathRule
  | PushRule
  | AgentRule
  | SkillRule
  | DomainRule;

/** `text` is how the policy spells it. */
export type ToolRule = ParsedRule & { text: string };

const KINDS: { [Rule in ParsedRule as Rule['kind']]: RuleKind<Rule> } = {
  tool: nameKind,
  group: groupKind,
  inspect: inspectKind,
  sandboxed: sandboxedKind,
  command: commandKind,
  path: pathKind,
  commandOnPath: commandOnPathKind,
  push: pushKind,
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

/** The same for an entry of `tools`, where a path also covers the files that a shell command names. */
export function coveredTools(rule: ToolRule): string[] {
  return rule.kind === 'path' ? [...toolsOf(rule), ...SHELL_TOOLS] : toolsOf(rule);
}

export function coversSomeCalls(rule: ToolRule, tool: string): boolean {
  return coveredTools(rule).some((glob) => matchesStars(glob, tool));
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

/** A list may name thousands of tools and be asked about each, so it is indexed once. Nothing changes one afterwards. */
const indexes = new WeakMap<readonly ToolRule[], { byName: Map<string, ToolRule>; rest: ToolRule[] }>();

/** Those of `rules` that may be about the tool: all but the plain names of other tools. */
export function rulesAbout(rules: readonly ToolRule[], tool: string): readonly ToolRule[] {
  let index = indexes.get(rules);
  if (index === undefined) {
    index = { byName: new Map(), rest: [] };
    for (const rule of rules) {
      if (rule.kind === 'tool' && !rule.name.includes('*')) index.byName.set(rule.name, rule);
      else index.rest.push(rule);
    }
    indexes.set(rules, index);
  }
  const named = index.byName.get(tool);
  return named === undefined ? index.rest : [named, ...index.rest];
}

/** Whether `rules` match every call that `rule` does. Sees through groups and globs, and is false when in doubt. */
export function includesRule(rules: readonly ToolRule[], rule: ToolRule): boolean {
  return coveredTools(rule).every((tool) =>
    rulesAbout(rules, tool).some(
      (other) => (other.kind === rule.kind && kindOf(rule).includes(other, rule)) || matchesAllCalls(other, tool),
    ),
  );
}

/** Whether some call of the tool may be in the set. */
export function selectsSomeCalls({ tools, except = [] }: CallSelector, tool: string): boolean {
  return (
    rulesAbout(tools, tool).some((rule) => coversSomeCalls(rule, tool)) &&
    !rulesAbout(except, tool).some((rule) => matchesAllCalls(rule, tool))
  );
}
