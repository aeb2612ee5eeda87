import { isError } from '../../diagnostics/catalogue.ts';
import type { PolicyPath, Problem } from '../../diagnostics/types.ts';
import type { Model } from '../../model/model.ts';
import { type LintContext, lintContext } from './context.ts';
import { definitionProblems } from './definitions.ts';
import { accessProblems } from './effective-access.ts';
import { extraProblems } from './extra.ts';
import { hookProblems } from './hooks.ts';
import { nameProblems } from './names.ts';
import { nativeListProblems } from './native-lists.ts';
import { ruleProblems } from './rules.ts';
import { settingsProblems } from './settings.ts';
import { testProblems } from './tests.ts';

/** A part that was dropped for a fault of shape looks absent to the lint, which must not say so again. */
function followsFromDrop(dropped: readonly PolicyPath[]): (problem: Problem) => boolean {
  const parts = new Set(dropped.map((path) => JSON.stringify(path)));
  const owners = new Set(dropped.map((path) => JSON.stringify(path.slice(0, -1))));
  return ({ code, path }) =>
    parts.has(JSON.stringify(path)) ||
    (code === 'missing-key' &&
      [path, path.slice(0, -1)].some((owner) => owners.has(JSON.stringify(owner))) &&
      path[0] !== 'agents');
}

/** Mistakes of meaning in a policy whose shape is right, or was made right by leaving out `dropped`. */
export function lint(
  model: Model,
  dropped: readonly PolicyPath[],
  moreChecks: readonly ((context: LintContext) => Problem[])[],
): Problem[] {
  const context = lintContext(model, dropped);
  const { policy, rules } = context;
  const isEcho = followsFromDrop(dropped);
  const problems = [
    ...nameProblems(policy),
    ...ruleProblems(context),
    ...testProblems(context),
    ...definitionProblems(context),
    ...nativeListProblems(context),
    ...hookProblems(context),
    ...settingsProblems(policy),
    ...extraProblems(context, rules),
    ...moreChecks.flatMap((check) => check(context)),
  ].filter((problem) => !isEcho(problem));
  // What an agent can do in the end means little while a rule is misspelt.
  return dropped.length > 0 || problems.some(isError) ? problems : [...problems, ...accessProblems(context, rules)];
}
