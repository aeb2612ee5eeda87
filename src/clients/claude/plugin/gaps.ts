import { keyProblem, type Problem, problem } from '../../../diagnostics/types.ts';
import { copiesOf } from '../../../model/copies.ts';
import type { Model } from '../../../model/model.ts';
import type { Project } from '../../../policy/project.ts';
import type { Policy } from '../../../policy/schema/policy.ts';
import { agentFrontmatter, handlersIn, hookGroupsOf, ownAgents } from '../../../policy/walk.ts';
import { listSome } from '../../../util/words.ts';
import { fieldGap, orSilence, settingPaths } from '../../gap.ts';
import { BUILT_IN_AGENTS } from '../facts/agents.ts';
import { matcherMatches } from '../facts/hooks.ts';
import { IGNORED_AGENT_FIELDS, pluginAgentName, pluginSkillName } from './layout.ts';

const INSTALL_DIRECTLY = orSilence('Use the claude target where it matters', 'plugin-ignores');

/** What the client reads in a Claude folder, and not in a plugin. */
const UNREAD_FILE = /^(CLAUDE\.md|keybindings\.json|settings(\.local)?\.json|rules\/.*)$/s;

function agentGaps(policy: Policy): Problem[] {
  return ownAgents(policy).flatMap(([name, agent]) => {
    const given = agentFrontmatter(agent);
    const gaps = IGNORED_AGENT_FIELDS.filter((field) => given[field] !== undefined).map((field) => {
      const message = `In the plugin, "${name}" has no "${field}": the client ignores it there.`;
      return fieldGap('plugin-ignores', ['agents', name, agent], field, message, INSTALL_DIRECTLY);
    });
    if (!BUILT_IN_AGENTS.includes(name)) return gaps;
    const message = `In the plugin, "${name}" is "${pluginAgentName(policy, name)}", and the built-in agent stays.`;
    const hint = 'To give rules to the built-in agent, use "external: true". Otherwise rename this one.';
    return [...gaps, keyProblem('plugin-renames', ['agents', name], message, hint)];
  });
}

function settingGaps(policy: Policy): Problem[] {
  return settingPaths(policy)
    .filter(([, key]) => key !== 'hooks')
    .map((path) =>
      keyProblem('plugin-ignores', path, `A plugin cannot carry the setting "${path[1]}".`, INSTALL_DIRECTLY),
    );
}

function fileGaps(project: Project): Problem[] {
  const { files, name } = project.policy;
  return Object.entries(files).flatMap(([destination, source]) => {
    const at = ['files', destination];
    const paths = copiesOf(project, source, destination, at).map(({ path }) => path);
    const unread = paths.filter((path) => UNREAD_FILE.test(path));
    const gaps: Problem[] = [];
    if (unread.length > 0) {
      const hint = orSilence('Move instructions into a briefing or a skill', 'plugin-ignores');
      gaps.push(keyProblem('plugin-ignores', at, `The client does not read ${listSome(unread, 3)} in a plugin.`, hint));
    }
    if (paths.includes('.mcp.json')) {
      const message = `The tools of a server in the plugin's .mcp.json are called mcp__plugin_${name}_SERVER__TOOL, which a rule on mcp__SERVER does not cover.`;
      gaps.push(keyProblem('plugin-renames', at, message, orSilence('Use that name in your rules', 'plugin-renames')));
    }
    return gaps;
  });
}

/** The names that an event's matcher is tested against: in a Claude folder, and in the plugin. */
function matchedNames(policy: Policy, event: string): [bare: string, prefixed: string][] {
  if (event === 'UserPromptExpansion') {
    return Object.keys(policy.skills).map((name) => [name, pluginSkillName(policy, name)]);
  }
  const isAboutAgents = event === 'SubagentStart' || event === 'SubagentStop';
  return isAboutAgents ? ownAgents(policy).map(([name]) => [name, pluginAgentName(policy, name)]) : [];
}

function hookGaps(policy: Policy): Problem[] {
  const groups = hookGroupsOf(policy).filter(({ path }) => path[0] !== 'agents');
  const matchers = groups.flatMap(({ event, path, value: { matcher } }) => {
    const missed = matchedNames(policy, event).find(
      ([bare, prefixed]) => matcherMatches(matcher, bare) && !matcherMatches(matcher, prefixed),
    );
    if (missed === undefined) return [];
    const message = `In the plugin, the ${event} hook for "${missed[0]}" does not run: the name there is "${missed[1]}".`;
    return [problem('plugin-renames', [...path, 'matcher'], message, `Write "^(${policy.name}:)?${missed[0]}$".`)];
  });
  const commands = groups.flatMap((group) =>
    handlersIn(group).flatMap(({ path, value: { command = '', args = [] } }) => {
      if (![command, ...args].some((text) => /\.claude\}?"?\/|CLAUDE_CONFIG_DIR/.test(text))) return [];
      const message = `A ${group.event} hook names a file in the Claude folder, where the plugin puts nothing.`;
      const hint = orSilence('Use "script" instead of "command"', 'plugin-renames');
      return [problem('plugin-renames', [...path, 'command'], message, hint)];
    }),
  );
  return [...matchers, ...commands];
}

export function pluginGaps({ project }: Model): Problem[] {
  const { policy } = project;
  return [...agentGaps(policy), ...settingGaps(policy), ...fileGaps(project), ...hookGaps(policy)];
}
