// What each entry of a caller's `allow` changes.
import { SHELL_TOOLS } from '../clients/claude/facts/tools.ts';
import { mayNameFile } from '../engine/shell-shortcut.ts';
import { allowancesOf, canLift } from '../model/allowances.ts';
import { holds } from '../model/callers.ts';
import { mayStop } from '../model/effects.ts';
import type { Capability, Rules } from '../model/rules.ts';
import { coveredTools, includesRule, matchesAllCalls, type ToolRule } from '../model/tool-rules/index.ts';
import type { PathRule } from '../model/tool-rules/path.ts';
import { getOwn } from '../util/data.ts';
import { mayShareCalls } from './overlap.ts';

/** Whether a shell command that `allowance` matches can name a file of the path rule. */
function mayTouch({ access }: PathRule, allowance: ToolRule): boolean {
  if (allowance.kind === 'inspect') return access === 'read' && !allowance.forge;
  if (allowance.kind === 'command') return allowance.pattern.startsWith('*') || mayNameFile(allowance.pattern);
  return matchesAllCalls(allowance, 'Bash');
}

/** Whether the capability covers some call that the allowance matches. */
export function coversSome(rules: Rules, { tools, except = [] }: Capability, allowance: ToolRule): boolean {
  const isShared = (rule: ToolRule, tool: string): boolean =>
    rule.kind === 'path' && SHELL_TOOLS.includes(tool)
      ? mayTouch(rule, allowance)
      : mayShareCalls(rule, allowance, tool, rules.shell?.readers);
  return (
    !includesRule(except, allowance) && tools.some((rule) => coveredTools(rule).some((tool) => isShared(rule, tool)))
  );
}

/** The capabilities that the caller lacks, and in which this allowance makes an exception for it. */
export function liftedBy(rules: Rules, caller: string, allowance: ToolRule): string[] {
  return Object.entries(rules.capabilities)
    .filter(([name, capability]) => !holds(rules, caller, name) && canLift(allowance, capability))
    .filter(([, capability]) => coversSome(rules, capability, allowance))
    .map(([name]) => name);
}

/** These fields are in `explain --json`. */
export interface Allowance {
  rule: string;
  lifts: string[];
}

export function allowanceRows(rules: Rules, caller: string): Allowance[] {
  return allowancesOf(rules, caller).map((rule) => ({ rule: rule.text, lifts: liftedBy(rules, caller, rule) }));
}

/** Whether a caller with this allowance can make calls that `caller` cannot. */
export function isGainFor(rules: Rules, caller: string, allowance: ToolRule): boolean {
  if (includesRule(allowancesOf(rules, caller), allowance)) return false;
  return liftedBy(rules, caller, allowance).some((name) => mayStop(getOwn(rules.capabilities, name)?.effect ?? 'deny'));
}

/** How an allowance stands among the names of capabilities, none of which has a space. */
export function gainName({ text }: ToolRule): string {
  return `the allowance ${text}`;
}

/** The allowances of all callers, by `gainName`. */
export function allowancesByName({ callers }: Rules): Map<string, ToolRule> {
  return new Map(Object.values(callers).flatMap(({ allow = [] }) => allow.map((rule) => [gainName(rule), rule])));
}
