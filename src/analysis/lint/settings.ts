// `settings`, where a bad value is an error, and the top-level `extra`, where it is a warning unless it costs the guard.
import { hookSwitchesIn } from '../../clients/claude/facts/hook-switches.ts';
import { findSettingsProblems, KNOWN_SETTINGS } from '../../clients/claude/facts/settings.ts';
import { keyProblem, type Problem, problem } from '../../diagnostics/types.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { hasRules } from '../../policy/walk.ts';
import { withoutKeys } from '../../util/data.ts';
import { nearMiss } from '../../util/suggest.ts';
import { conflictProblems } from './extra.ts';
import { extraHookProblems, uncheckedKeys } from './hooks.ts';
import type { LintContext } from './index.ts';

const CORRECT_IT = 'Correct it, or remove it.';

/** Claude Code gains settings often, so only a near miss is reported. */
function misspeltSetting(key: string): Problem[] {
  const near = KNOWN_SETTINGS.includes(key) ? undefined : nearMiss(key, KNOWN_SETTINGS, 2);
  if (near === undefined) return [];
  const message = `Claude Code ignores the setting "${key}".`;
  return [keyProblem('unknown-setting', ['settings', key], message, `Did you mean "${near}"?`)];
}

function checkedProblems(policy: Policy): Problem[] {
  const { hooks, ...settings } = policy.settings;
  const problems = findSettingsProblems(settings).map(({ path, message, dropsFile }) => {
    const effect = dropsFile ? 'would drop all of settings.json' : 'would ignore this';
    return problem('bad-setting', ['settings', ...path], `Claude Code ${effect}: ${message}.`, CORRECT_IT);
  });
  if (hooks !== undefined) {
    const hint = 'Move them to the top-level "hooks".';
    problems.push(keyProblem('bad-setting', ['settings', 'hooks'], 'Hooks do not go under "settings".', hint));
  }
  if (settings.disableAllHooks === true && hasRules(policy)) {
    const message = 'This would switch off every guard of the policy.';
    problems.push(problem('bad-setting', ['settings', 'disableAllHooks'], message, 'Remove it.'));
  }
  const { agent } = settings;
  if (typeof agent === 'string' && Object.hasOwn(policy.agents, agent) && Object.keys(policy.capabilities).length > 0) {
    const message = `Every session runs as "${agent}", and holds what that agent does rather than what main does.`;
    problems.push(
      problem('main-replaced', ['settings', 'agent'], message, 'Give that agent what you need under "can".'),
    );
  }
  return [...problems, ...Object.keys(settings).flatMap(misspeltSetting)];
}

function uncheckedProblems(context: LintContext): Problem[] {
  const { extra, settings } = context.policy;
  const isGuarded = hasRules(context.policy);
  const ownKeys = Object.keys(settings);
  if (isGuarded && extra.disableAllHooks) ownKeys.push('disableAllHooks');
  const { hooks, ...rest } = withoutKeys(extra, ownKeys);
  const invalid = findSettingsProblems({ ...rest, hooks });
  const problems = conflictProblems([], extra, ownKeys);
  for (const { path, message, dropsFile } of invalid) {
    const at = ['extra', ...path];
    if (dropsFile && isGuarded) {
      const text = `Claude Code would drop settings.json and the guards in it: ${message}.`;
      problems.push(problem('bad-setting', at, text, CORRECT_IT));
    } else if (dropsFile) {
      problems.push(problem('not-loaded', at, `Claude Code drops all of settings.json: ${message}.`, CORRECT_IT));
    } else if (path[0] !== 'hooks') {
      problems.push(problem('ignored-value', at, `Claude Code ignores this: ${message}.`, CORRECT_IT));
    }
  }
  const unchecked = Object.keys(rest).filter((key) => !invalid.some(({ path }) => path[0] === key));
  return [
    ...problems,
    ...uncheckedKeys(['extra'], unchecked, (keys) => `bylaw writes ${keys} unchecked.`),
    ...extraHookProblems(context, undefined, hooks),
  ];
}

/** `disableAllHooks` is an error, which is reported above. */
function hookSwitchProblems({ policy }: LintContext): Problem[] {
  if (!hasRules(policy)) return [];
  const message = 'With this, Claude Code runs no hook, so no guard enforces the rules.';
  return (['settings', 'extra'] as const).flatMap((key) =>
    hookSwitchesIn(policy[key], policy.scope)
      .filter(({ path }) => path[0] !== 'disableAllHooks')
      .map(({ path }) => problem('hooks-off', [key, ...path], message, 'Remove it.')),
  );
}

export function settingsProblems(context: LintContext): Problem[] {
  return [...checkedProblems(context.policy), ...uncheckedProblems(context), ...hookSwitchProblems(context)];
}
