import { checkSelectors } from './checks.ts';
import type { CallSelector, Rules } from './rules.ts';

/** Every list of tool rules in the policy. A caller's `allow` counts as an `except`. */
export function allSelectors(rules: Rules): CallSelector[] {
  const allowances = Object.values(rules.callers).flatMap(({ allow }) => (allow ? [{ tools: [], except: allow }] : []));
  return [...Object.values(rules.capabilities), ...checkSelectors(rules), ...allowances];
}
