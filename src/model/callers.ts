// Which rules apply to a caller.
import { allows, disallows } from '../clients/claude/facts/tools.ts';
import { getOwn, unique } from '../util/data.ts';
import type { Check, NativeLists, RuleRef, Rules } from './rules.ts';

export function heldBy(rules: Rules, caller: string): string[] {
  return getOwn(rules.callers, caller)?.holds ?? [];
}

export function holds(rules: Rules, caller: string, capability: string): boolean {
  return heldBy(rules, caller).includes(capability);
}

export function checkApplies({ agents }: Check, caller: string): boolean {
  return agents === undefined || agents.includes(caller);
}

/** The gates that a prompt must pass to start this agent. */
export function gatesOf(rules: Rules, agent: string): string[] {
  return unique(heldBy(rules, agent).flatMap((capability) => getOwn(rules.capabilities, capability)?.gate ?? []));
}

/** Undefined unless the policy defines the agent, and so writes its file. */
export function toolListsOf({ native = {} }: Rules, agent: string): NativeLists | undefined {
  return getOwn(native, agent);
}

export function offers({ tools, disallowed, stripped }: NativeLists, tool: string): boolean {
  return allows(tools, tool) && !disallows(disallowed, tool) && !disallows(stripped, tool);
}

/** Whether the caller's own file lets the client offer it the tool. */
export function isOffered(rules: Rules, caller: string, tool: string): boolean {
  const lists = toolListsOf(rules, caller);
  return lists === undefined || offers(lists, tool);
}

/** Every rule, in the order in which they are judged. Checks come last, since they may run a script. */
export function ruleRefs({ capabilities, checks }: Rules): RuleRef[] {
  return [
    ...Object.keys(capabilities).map((name): RuleRef => ({ kind: 'capability', name })),
    { kind: 'gates' },
    ...Object.keys(checks).map((name): RuleRef => ({ kind: 'check', name })),
  ];
}

/** How the guard's arguments and POLICY.md name a rule. */
export function ruleWords(rule: RuleRef): string[] {
  return rule.kind === 'gates' ? [rule.kind] : [rule.kind, rule.name];
}

/** Whether the rule can object to a call by this caller. */
export function ruleApplies(rules: Rules, rule: RuleRef, caller: string): boolean {
  switch (rule.kind) {
    case 'capability':
      return !holds(rules, caller, rule.name);
    case 'check': {
      const check = getOwn(rules.checks, rule.name);
      return check !== undefined && checkApplies(check, caller);
    }
    case 'gates':
      return true;
  }
}
