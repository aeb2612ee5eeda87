// A transition's `after`: one MCP tool, or a `Bash(...)` rule.
import type { PatternRule } from '../model/tool-rules/command.ts';
import { parseToolRule } from '../model/tool-rules/parse.ts';
import type { Transition } from './schema.ts';

/** Undefined for anything but a well-formed `Bash(...)` rule. */
export function shellRuleOf({ after }: Pick<Transition, 'after'>): (PatternRule & { text: string }) | undefined {
  const rule = parseToolRule(after);
  return rule.kind === 'command' ? rule : undefined;
}

/** Of the shells only Bash: Monitor returns before its command ends, and PowerShell text cannot be judged. */
export function toolOf(transition: Pick<Transition, 'after'>): string {
  return shellRuleOf(transition) ? 'Bash' : transition.after;
}
