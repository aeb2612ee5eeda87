import { findHooksFaults, findSettingsFaults } from '../clients/claude/settings-faults.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../diagnostics/types.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { agentFrontmatter, ownAgents, skillFrontmatter } from '../policy/walk.ts';
import { lackedCapabilities } from '../rules/access.ts';
import type { Rules } from '../rules/types.ts';
import { type JsonObject, own } from '../text/data.ts';

function hasGuards({ capabilities, checks }: Rules): boolean {
  return Object.keys(capabilities).length + Object.keys(checks).length > 0;
}

function entryProblems(path: PolicyPath, extra: JsonObject = {}, compilerKeys: string[]): Problem[] {
  return Object.keys(extra).map((key) => {
    const at = [...path, 'extra', key];
    if (compilerKeys.includes(key)) {
      return keyProblem(
        'conflicting-keys',
        at,
        `bylaw writes "${key}" here itself.`,
        'Move it out of "extra", or remove it.',
      );
    }
    return keyProblem(
      'unchecked-extra',
      at,
      `"${key}" is written as it is, unchecked.`,
      'To keep it so, add "silence: [unchecked-extra]".',
    );
  });
}

/** The keys of an agent that its guards need, and that `extra` could spoil. */
function guardKeys(rules: Rules, agent: string): string[] {
  const isGuarded =
    lackedCapabilities(rules, agent).length > 0 ||
    Object.keys(rules.checks).length + Object.keys(rules.gates).length > 0;
  return [
    ...(own(rules.native ?? {}, agent)?.stripped.length ? ['disallowedTools'] : []),
    ...(isGuarded ? ['hooks'] : []),
  ];
}

function settingsExtraProblems(policy: Policy, rules: Rules): Problem[] {
  const { hooks, ...rest } = policy.extra;
  const hookFaults =
    hooks === undefined ? [] : findHooksFaults(hooks).map((fault) => ({ ...fault, path: ['hooks', ...fault.path] }));
  const fatal = [...findSettingsFaults(rest), ...hookFaults].filter(({ dropsFile }) => dropsFile && hasGuards(rules));
  return [
    ...entryProblems([], policy.extra, [
      ...Object.keys(policy.settings),
      ...(hasGuards(rules) && rest.disableAllHooks ? ['disableAllHooks'] : []),
    ]),
    ...fatal.map(({ path, message }) =>
      problem(
        'bad-setting',
        ['extra', ...path],
        `The client would drop settings.json and the guards in it: ${message}.`,
        'Correct it, or remove it.',
      ),
    ),
  ];
}

export function extraProblems(policy: Policy, rules: Rules): Problem[] {
  return [
    ...ownAgents(policy).flatMap(([name, { extra, ...agent }]) =>
      extra === undefined
        ? []
        : entryProblems(['agents', name], extra, [
            'name',
            ...Object.keys(agentFrontmatter(agent)),
            ...guardKeys(rules, name),
          ]),
    ),
    ...Object.entries(policy.skills).flatMap(([name, { extra, ...skill }]) =>
      extra === undefined ? [] : entryProblems(['skills', name], extra, Object.keys(skillFrontmatter(skill))),
    ),
    ...settingsExtraProblems(policy, rules),
  ];
}
