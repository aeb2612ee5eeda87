import { findSettingsProblems, KNOWN_SETTINGS } from '../../clients/claude/facts/settings.ts';
import { keyProblem, type Problem, problem } from '../../diagnostics/types.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { nearMiss } from '../../util/suggest.ts';

/** The client gains settings often, so only a near miss is worth a word. */
function misspeltSetting(key: string): Problem[] {
  const near = KNOWN_SETTINGS.includes(key) ? undefined : nearMiss(key, KNOWN_SETTINGS, 2);
  if (near === undefined) return [];
  return [
    keyProblem(
      'unknown-setting',
      ['settings', key],
      `The client ignores the setting "${key}".`,
      `Did you mean "${near}"?`,
    ),
  ];
}

export function settingsProblems({ settings, capabilities, checks, agents }: Policy): Problem[] {
  const { hooks, ...rest } = settings;
  const problems = findSettingsProblems(rest).map(({ path, message, dropsFile }) => {
    const consequence = dropsFile ? 'would drop all of settings.json' : 'would ignore this';
    return problem(
      'bad-setting',
      ['settings', ...path],
      `The client ${consequence}: ${message}.`,
      'Correct it, or remove it.',
    );
  });
  if (hooks !== undefined) {
    problems.push(
      keyProblem(
        'bad-setting',
        ['settings', 'hooks'],
        'Hooks do not go under "settings".',
        'Move them to the top-level "hooks".',
      ),
    );
  }
  if (rest.disableAllHooks === true && Object.keys({ ...capabilities, ...checks }).length > 0) {
    problems.push(
      problem(
        'bad-setting',
        ['settings', 'disableAllHooks'],
        'This would switch off every guard of the policy.',
        'Remove it.',
      ),
    );
  }
  if (typeof rest.agent === 'string' && Object.hasOwn(agents, rest.agent) && Object.keys(capabilities).length > 0) {
    const message = `Every session runs as "${rest.agent}", and holds what that agent does rather than what main does.`;
    problems.push(
      problem('main-replaced', ['settings', 'agent'], message, 'Give that agent what you need under "can".'),
    );
  }
  return [...problems, ...Object.keys(rest).flatMap(misspeltSetting)];
}
