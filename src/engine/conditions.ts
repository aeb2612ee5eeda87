// The conditions that `Push(...)` and `Bash(...) and Edit(...)` put on a command whose words match.
import type { Call, Environment } from '../model/event.ts';
import type { CallSelector } from '../model/rules.ts';
import type { Condition, PushedRef } from '../model/shell-line.ts';
import type { CommandOnPathRule } from '../model/tool-rules/command-on-path.ts';
import type { ToolRule } from '../model/tool-rules/index.ts';
import { isSurelyPath } from '../model/tool-rules/path.ts';
import type { PushRule } from '../model/tool-rules/push.ts';
import { matchesStars } from '../util/stars.ts';
import { shorten } from '../util/words.ts';
import { headAt } from './branches.ts';
import { fileRuleOf, pathsOf } from './file-coverage.ts';

export interface ConditionContext {
  list: 'tools' | 'except';
  selector: CallSelector;
  call: Call;
  environment: Environment;
}

function pushCondition({ branch }: PushRule, { list, call, environment }: ConditionContext): Condition {
  const nameOf = (ref: PushedRef): string | undefined =>
    ref.currentAt ? headAt(ref.currentAt, call, environment)?.branch : ref.branch;
  const isNamed = (name: string | undefined): boolean => name !== undefined && matchesStars(branch, name);
  const detail = `it pushes to ${branch}`;
  return ({ pushed }) => {
    const names = pushed.map(nameOf);
    if (list === 'except') return names.length > 0 && names.every(isNamed) ? detail : undefined;
    // A refspec with a star, or `--all`, may stand for the branch.
    const mayBeNamed = (name: string | undefined): boolean =>
      isNamed(name) || (name !== undefined && matchesStars(name, branch));
    return names.some(mayBeNamed) ? detail : undefined;
  };
}

function pathCondition(
  { path }: CommandOnPathRule,
  { list, selector, call, environment }: ConditionContext,
): Condition {
  const verb = path.access === 'read' ? 'reads' : 'changes';
  if (list === 'tools') {
    return ({ files }) => {
      const fileRule = fileRuleOf({ tools: [path], except: selector.except }, call, environment);
      const found = files.find((file) => fileRule?.(file) !== undefined);
      return found && `it ${verb} ${shorten(found.word, 100)}`;
    };
  }
  return ({ files }) => {
    const paths = files
      .filter(({ access }) => access === path.access)
      .flatMap((file) => pathsOf(file, call, environment));
    const areAllWithin = paths.length > 0 && paths.every((full) => isSurelyPath(path, full, call, environment));
    return areAllWithin ? `it ${verb} only ${path.text}` : undefined;
  };
}

/** In `tools` some target must be the rule's, and in `except` every one. */
export function conditionOf(rule: ToolRule, context: ConditionContext): Condition | undefined {
  if (rule.kind === 'push') return pushCondition(rule, context);
  return rule.kind === 'commandOnPath' ? pathCondition(rule, context) : undefined;
}
