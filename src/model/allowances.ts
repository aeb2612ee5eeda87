// A caller's `allow`: exceptions of its own in the capabilities that it lacks.
import { getOwn } from '../util/data.ts';
import { holds } from './callers.ts';
import type { Capability, Rules } from './rules.ts';
import { matchesAllCalls, type ToolRule } from './tool-rules/index.ts';

export function allowancesOf(rules: Rules, caller: string): ToolRule[] {
  return getOwn(rules.callers, caller)?.allow ?? [];
}

/** `group:sandboxed` lifts only a capability on the whole shell, so that deny lists still see the command inside. */
export function canLift(allowance: ToolRule, { holders, tools, input }: Capability): boolean {
  if (holders === 'none') return false;
  if (allowance.kind !== 'sandboxed') return true;
  return input === undefined && tools.some((rule) => matchesAllCalls(rule, 'Bash'));
}

export function allowancesOn(rules: Rules, caller: string, capability: Capability): ToolRule[] {
  return allowancesOf(rules, caller).filter((allowance) => canLift(allowance, capability));
}

/** The capability as it binds this caller. It is the very same object if no allowance applies. */
export function capabilityFor(rules: Rules, caller: string, capability: Capability): Capability {
  const allowances = allowancesOn(rules, caller, capability);
  if (allowances.length === 0) return capability;
  return { ...capability, except: [...(capability.except ?? []), ...allowances] };
}

/** Each with the caller's allowances among its exceptions. */
export function lackedCapabilities(rules: Rules, caller: string): [string, Capability][] {
  return Object.entries(rules.capabilities)
    .filter(([name]) => !holds(rules, caller, name))
    .map(([name, capability]) => [name, capabilityFor(rules, caller, capability)]);
}
