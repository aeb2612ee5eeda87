// Questions about the sets of calls that capabilities, checks and allowances name.
import { getOwn } from '../util/data.ts';
import { alwaysStops } from './effects.ts';
import type { CallSelector, Capability, Check, RuleRef, Rules } from './rules.ts';
import type { ToolRule } from './tool-rules/index.ts';

/** Every list of tool rules in the policy. A check at a stop gives its `called`, and a caller's `allow` an `except`. */
export function allSelectors({ capabilities, checks, callers }: Rules): CallSelector[] {
  return [
    ...Object.values(capabilities),
    ...Object.values(checks).map((check) => check.called ?? check),
    ...Object.values(callers).flatMap(({ allow }) => (allow ? [{ tools: [], except: allow }] : [])),
  ];
}

export function allToolRules(rules: Rules): ToolRule[] {
  return allSelectors(rules).flatMap(({ tools, except = [] }) => [...tools, ...except]);
}

export function selectorOf(rules: Rules, { kind, name }: Exclude<RuleRef, { kind: 'gates' }>): Capability | Check {
  const selector = getOwn<Capability | Check>(kind === 'capability' ? rules.capabilities : rules.checks, name);
  if (selector === undefined) throw new Error(`the rules have no ${kind} "${name}"`);
  return selector;
}

/** Whether it denies all that `tools` and `except` select. A question can be answered, and an `input` pattern missed. */
export function deniesWhateverInput({ effect, input }: Capability): boolean {
  return alwaysStops(effect) && input === undefined;
}
