// Changes to all the rules.

import { allowanceChanges } from './allowances.ts';
import { capabilityChanges, reachChanges } from './capabilities.ts';
import type { Change } from './change.ts';
import { checkChanges } from './checks.ts';
import type { Comparison } from './comparison.ts';
import { gateChanges } from './gates.ts';
import { at } from './place.ts';
import { pairRules } from './rule-pairs.ts';
import { texts } from './selectors.ts';

export function ruleChanges(comparison: Comparison): Change[] {
  const capabilities = pairRules(
    comparison.before.rules.capabilities,
    comparison.after.rules.capabilities,
    ({ tools }) => texts(tools).sort(),
  );
  return [
    ...capabilityChanges(comparison, capabilities),
    ...allowanceChanges(comparison, capabilities),
    ...gateChanges(comparison),
    ...checkChanges(comparison),
    ...at(['capabilities'], reachChanges(comparison, capabilities)),
  ];
}
