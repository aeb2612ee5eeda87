import type { Problem } from '../diagnostics/types.ts';
import type { LintContext } from './context.ts';

export function forgeProblems(_context: LintContext): Problem[] {
  return [];
}
