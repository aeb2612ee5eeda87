// Mistakes of meaning in a policy. Each file beside this one checks one part.

import { BUILT_IN_AGENTS } from '../../clients/claude/facts/agents.ts';
import { isError } from '../../diagnostics/catalogue.ts';
import type { PolicyPath, Problem } from '../../diagnostics/types.ts';
import type { Definition } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import type { UserHook } from '../../model/settings.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { groupBy } from '../../util/data.ts';
import { accessProblems } from './access.ts';
import { allowanceSyntaxProblems } from './allowances.ts';
import { checkProblems } from './checks.ts';
import { copiedAgentProblems } from './copied-agents.ts';
import { deadSettingProblems } from './dead-settings.ts';
import { definitionProblems } from './definitions.ts';
import { extraProblems } from './extra.ts';
import { hookProblems } from './hooks.ts';
import { nameProblems } from './names.ts';
import { rootOnlyPathProblems } from './root-only.ts';
import { ruleProblems } from './rules.ts';
import { settingsProblems } from './settings.ts';
import { shellProblems } from './shell.ts';
import { testProblems } from './tests.ts';
import { nativeListProblems } from './tools.ts';

/** What the checks share. The names include entries that were dropped for an error, so that it is reported once. */
export interface LintContext extends Model {
  policy: Policy;
  capabilities: Set<string>;
  gates: Set<string>;
  /** Those of the policy and the built-in ones. */
  agents: Set<string>;
  /** The hooks under `extra`, by their agent or skill. Those of settings.json are under undefined. */
  extraHooks: Map<Definition | undefined, UserHook[]>;
}

function lintContext(model: Model, dropped: readonly PolicyPath[]): LintContext {
  const { policy } = model.project;
  const names = (section: 'capabilities' | 'gates' | 'agents'): string[] => [
    ...Object.keys(policy[section]),
    ...dropped.filter((path) => path[0] === section && path.length === 2).map((path) => String(path[1])),
  ];
  return {
    ...model,
    policy,
    capabilities: new Set(names('capabilities')),
    gates: new Set(names('gates')),
    agents: new Set([...names('agents'), ...BUILT_IN_AGENTS]),
    extraHooks: groupBy(
      model.hooks.filter(({ source }) => source === 'extra'),
      ({ owner }) => owner,
    ),
  };
}

/** A part that was dropped for its wrong shape looks absent to the lint, which must not report it again. */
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
  const isRepeat = followsFromDrop(dropped);
  const problems = [
    ...nameProblems(context.policy),
    ...ruleProblems(context),
    ...allowanceSyntaxProblems(context),
    ...checkProblems(context),
    ...shellProblems(context),
    ...testProblems(context),
    ...definitionProblems(context),
    ...nativeListProblems(context),
    ...hookProblems(context),
    ...settingsProblems(context),
    ...deadSettingProblems(context),
    ...copiedAgentProblems(context),
    ...rootOnlyPathProblems(context),
    ...extraProblems(context),
    ...moreChecks.flatMap((check) => check(context)),
  ].filter((problem) => !isRepeat(problem));
  // What an agent can do in the end means little while a rule is misspelt.
  return dropped.length > 0 || problems.some(isError) ? problems : [...problems, ...accessProblems(context)];
}
