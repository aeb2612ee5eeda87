import { findSettingsProblems } from '../../clients/claude/facts/settings.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import type { Rules } from '../../model/rules.ts';
import { agentFrontmatter, ownAgents, skillFrontmatter } from '../../policy/walk.ts';
import { getOwn, type JsonObject } from '../../util/data.ts';
import { lackedCapabilities } from '../access.ts';
import type { LintContext } from './context.ts';
import { extraHookProblems } from './extra/hooks.ts';
import { extraKeyProblems } from './extra/keys.ts';
import { uncheckedKeys } from './extra/unchecked.ts';

function hasGuards({ capabilities, checks }: Rules): boolean {
  return Object.keys(capabilities).length + Object.keys(checks).length > 0;
}

/** An error for each key that the compiler sets, and what `explain` says of the others. */
function entryProblems(
  path: PolicyPath,
  extra: JsonObject,
  compilerKeys: string[],
  explain: (rest: JsonObject) => Problem[],
): Problem[] {
  const hint = 'Move it out of "extra", or remove it.';
  const conflicts = Object.keys(extra)
    .filter((key) => compilerKeys.includes(key))
    .map((key) => keyProblem('conflicting-keys', [...path, 'extra', key], `bylaw writes "${key}" here itself.`, hint));
  const rest = Object.entries(extra).filter(([key]) => !compilerKeys.includes(key));
  return [...conflicts, ...explain(Object.fromEntries(rest))];
}

/** The keys of an agent that its guards need, and that `extra` could spoil. */
function guardKeys(rules: Rules, agent: string): string[] {
  const isGuarded =
    lackedCapabilities(rules, agent).length > 0 ||
    Object.keys(rules.checks).length + Object.keys(rules.gates).length > 0;
  return [
    ...(getOwn(rules.native ?? {}, agent)?.stripped.length ? ['disallowedTools'] : []),
    ...(isGuarded ? ['hooks'] : []),
  ];
}

function settingsExtraProblems(context: LintContext, rules: Rules): Problem[] {
  const { extra, settings } = context.policy;
  const isGuarded = hasGuards(rules);
  const compilerKeys = [...Object.keys(settings), ...(isGuarded && extra.disableAllHooks ? ['disableAllHooks'] : [])];
  return entryProblems([], extra, compilerKeys, ({ hooks, ...rest }) => {
    const faults = findSettingsProblems({ ...rest, hooks });
    const fatal = faults.filter(({ dropsFile }) => dropsFile);
    const unchecked = Object.keys(rest).filter((key) => !faults.some(({ path }) => path[0] === key));
    const told = isGuarded ? 'would drop settings.json and the guards in it' : 'drops all of settings.json';
    const hint = 'Correct it, or remove it.';
    return [
      ...fatal.map(({ path, message }) =>
        problem(isGuarded ? 'bad-setting' : 'not-loaded', ['extra', ...path], `The client ${told}: ${message}.`, hint),
      ),
      ...faults
        .filter(({ dropsFile, path }) => !dropsFile && path[0] !== 'hooks')
        .map(({ path, message }) =>
          problem('ignored-value', ['extra', ...path], `The client ignores this: ${message}.`, hint),
        ),
      ...uncheckedKeys(['extra'], unchecked, (keys) => `bylaw writes ${keys} unchecked.`),
      ...extraHookProblems(context, [], hooks),
    ];
  });
}

export function extraProblems(context: LintContext, rules: Rules): Problem[] {
  const { policy } = context;
  const agents = ownAgents(policy).flatMap(([name, { extra, ...agent }]) => {
    if (extra === undefined) return [];
    const compilerKeys = ['name', ...Object.keys(agentFrontmatter(agent)), ...guardKeys(rules, name)];
    return entryProblems(['agents', name], extra, compilerKeys, (rest) =>
      extraKeyProblems(context, { section: 'agents', name, frontmatter: agentFrontmatter({ ...agent, extra }) }, rest),
    );
  });
  const skills = Object.entries(policy.skills).flatMap(([name, { extra, ...skill }]) => {
    if (extra === undefined) return [];
    return entryProblems(['skills', name], extra, Object.keys(skillFrontmatter(skill)), (rest) =>
      extraKeyProblems(context, { section: 'skills', name, frontmatter: skillFrontmatter({ ...skill, extra }) }, rest),
    );
  });
  return [...agents, ...skills, ...settingsExtraProblems(context, rules)];
}
