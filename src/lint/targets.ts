import type { Problem } from '../diagnostics/types.ts';
import type { Rules } from '../rules/types.ts';
import type { LintContext } from './context.ts';

/** What the plugin and pi targets refuse, or cannot enforce. */
export function targetProblems(_context: LintContext, _rules: Rules): Problem[] {
  return [];
}
