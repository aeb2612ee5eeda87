// A transition's `after`, which is one MCP tool or a `Bash(...)` rule, and who can make that call.

import { accessTo } from '../analysis/access.ts';
import type { Rules } from '../model/rules.ts';
import type { PatternRule } from '../model/tool-rules/command.ts';
import { parseToolRule } from '../model/tool-rules/parse.ts';
import { memoize } from '../util/data.ts';
import { countsFor } from './runtime/config.ts';
import type { LabelTransition, Transition } from './schema.ts';

/** A transition is asked about once for each agent. */
const parseAfter = memoize(parseToolRule);

/** Undefined for anything but a well-formed `Bash(...)` rule. */
export function shellRuleOf({ after }: Pick<Transition, 'after'>): (PatternRule & { text: string }) | undefined {
  const rule = parseAfter(after);
  return rule.kind === 'command' ? rule : undefined;
}

/** Of the shells only Bash: Monitor returns before its command ends, and PowerShell text cannot be judged. */
export function toolOf(transition: Pick<Transition, 'after'>): string {
  return shellRuleOf(transition) ? 'Bash' : transition.after;
}

export function canTrigger(rules: Rules, caller: string, transition: LabelTransition): boolean {
  return countsFor(transition, caller) && accessTo(rules, caller, toolOf(transition)) !== 'none';
}
