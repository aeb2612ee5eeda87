// The `allow` of a caller.
import { type Problem, problem } from '../../diagnostics/types.ts';
import { allowancesOf } from '../../model/allowances.ts';
import { holds, toolListsOf } from '../../model/callers.ts';
import type { Rules } from '../../model/rules.ts';
import type { ToolRule } from '../../model/tool-rules/index.ts';
import { type At, callersOf, entriesAt } from '../../policy/walk.ts';
import { listSome } from '../../util/words.ts';
import { isOfferedFor } from '../access.ts';
import { coversSome, liftedBy } from '../allowances.ts';
import type { LintContext } from './index.ts';
import { readRules } from './selectors.ts';

export function allowanceSyntaxProblems(context: LintContext): Problem[] {
  const problems: Problem[] = [];
  for (const { path, value } of callersOf(context.policy)) {
    for (const entry of entriesAt([...path, 'allow'], value.allow)) {
      if (context.capabilities.has(entry.value) && !context.tools.has(entry.value)) {
        const message = `"${entry.value}" is a capability, and "allow" takes tool rules.`;
        problems.push(problem('bad-rule', entry.path, message, 'Put it under "can".'));
      } else readRules(context, [entry], problems);
    }
  }
  return problems;
}

function uselessAllowance(rules: Rules, caller: string, { path, value: rule }: At<ToolRule>): Problem[] {
  if (liftedBy(rules, caller, rule).length > 0) {
    const lists = toolListsOf(rules, caller);
    if (lists === undefined || isOfferedFor(rules, lists, rule)) return [];
    const message = `"${caller}" is allowed ${rule.text}, but its own tool lists remove every tool of it.`;
    return [
      problem('can-without-tool', path, message, 'Change "tools" or "disallowedTools", or take it out of "allow".'),
    ];
  }
  const fixed = Object.entries(rules.capabilities)
    .filter(([name, { holders }]) => holders === 'none' && !holds(rules, caller, name))
    .filter(([, capability]) => coversSome(rules, capability, rule))
    .map(([name]) => name);
  if (fixed.length > 0) {
    const message = `${rule.text} allows nothing: "allow" does not lift ${listSome(fixed, 3)}, which has "holders: none".`;
    return [problem('rule-matches-nothing', path, message, 'Add it to the "except" of that capability instead.')];
  }
  const kept = rule.kind === 'sandboxed' ? 'the whole shell' : 'it';
  const message = `${rule.text} allows nothing, since no capability keeps ${kept} from "${caller}".`;
  const hint =
    '"allow" limits nothing by itself. Cover the tool with a capability that this caller lacks, or remove the entry.';
  return [problem('rule-matches-nothing', path, message, hint)];
}

export function uselessAllowances({ policy, rules }: LintContext): Problem[] {
  return callersOf(policy).flatMap(({ name, path, value }) =>
    entriesAt([...path, 'allow'], value.allow).flatMap((entry) => {
      const rule = allowancesOf(rules, name).find(({ text }) => text === entry.value);
      return rule === undefined ? [] : uselessAllowance(rules, name, { path: entry.path, value: rule });
    }),
  );
}
