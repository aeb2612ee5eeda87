// What a plugin renames, ignores or refuses.

import { keyProblem, type Problem, problem } from '../../diagnostics/types.ts';
import { copiesOf } from '../../model/copies.ts';
import { skillPath } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import type { Project } from '../../policy/project.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { agentFrontmatter, ownAgents } from '../../policy/walk.ts';
import { getOwn } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { fieldWarning, orSilence } from '../client.ts';
import { BUILT_IN_AGENTS } from './facts/agents.ts';
import { skillNameAt } from './facts/frontmatter.ts';
import { matcherMatches } from './facts/hooks.ts';
import { SETTINGS } from './facts/settings.ts';
import { namesClaudeFolder } from './hooks.ts';

/** Claude Code ignores these in a plugin's agent, and `plugin validate --strict` refuses them. */
export const IGNORED_AGENT_FIELDS = ['hooks', 'mcpServers', 'permissionMode', 'initialPrompt'];

/** What Claude Code calls an agent when the policy is loaded as a plugin. */
export function pluginAgentName(policy: Policy, name: string): string {
  const agent = getOwn(policy.agents, name);
  return agent === undefined || agent.external ? name : `${policy.name}:${name}`;
}

export function pluginSkillName(policy: Policy, name: string): string {
  const skill = getOwn(policy.skills, name);
  return skill === undefined ? name : `${policy.name}:${skillNameAt(skillPath(name, skill))}`;
}

const INSTALL_DIRECTLY = orSilence('Use the claude target where it matters', 'plugin-ignores');

/** What Claude Code reads in a Claude folder, and not in a plugin. */
const UNREAD_FILE = /^(CLAUDE\.md|keybindings\.json|settings(\.local)?\.json|rules\/.*)$/s;

function agentLimits(policy: Policy): Problem[] {
  return ownAgents(policy).flatMap(([name, agent]) => {
    const given = agentFrontmatter(agent);
    const limits = IGNORED_AGENT_FIELDS.filter((field) => given[field] !== undefined).map((field) => {
      const message = `In the plugin, "${name}" has no "${field}": Claude Code ignores it there.`;
      return fieldWarning('plugin-ignores', ['agents', name, agent], field, message, INSTALL_DIRECTLY);
    });
    if (!BUILT_IN_AGENTS.includes(name)) return limits;
    const message = `In the plugin, "${name}" is "${pluginAgentName(policy, name)}", and the built-in agent stays.`;
    const hint = 'To give rules to the built-in agent, use "external: true". Otherwise rename this one.';
    return [...limits, keyProblem('plugin-renames', ['agents', name], message, hint)];
  });
}

function settingLimits({ settings }: Model): Problem[] {
  return settings
    .filter(({ file }) => file === SETTINGS)
    .map(({ key, path }) =>
      keyProblem('plugin-ignores', path, `A plugin cannot carry the setting "${key}".`, INSTALL_DIRECTLY),
    );
}

/** A copy is written as it is, so its `agent` does not get the plugin's prefix. */
function copiedSkillLimits({ project: { policy }, definitions }: Model): Problem[] {
  const limits: Problem[] = [];
  for (const { isCopy, file, path, frontmatter } of definitions) {
    const { context, agent } = frontmatter;
    if (!isCopy || context !== 'fork' || typeof agent !== 'string' || pluginAgentName(policy, agent) === agent)
      continue;
    const message = `In the plugin, ${file} starts general-purpose instead of "${agent}", whose name there is "${pluginAgentName(policy, agent)}".`;
    limits.push(keyProblem('plugin-renames', path, message, orSilence('Define it under "skills"', 'plugin-renames')));
  }
  return limits;
}

function fileLimits(project: Project): Problem[] {
  const { files, name } = project.policy;
  return Object.entries(files).flatMap(([destination, source]) => {
    const at = ['files', destination];
    const paths = copiesOf(project, source, destination, at).map(({ path }) => path);
    const unread = paths.filter((path) => UNREAD_FILE.test(path));
    const limits: Problem[] = [];
    if (unread.length > 0) {
      const hint = orSilence('Move instructions into a briefing or a skill', 'plugin-ignores');
      limits.push(
        keyProblem('plugin-ignores', at, `Claude Code does not read ${listSome(unread, 3)} in a plugin.`, hint),
      );
    }
    if (paths.includes('.mcp.json')) {
      const message = `The tools of a server in the plugin's .mcp.json are called mcp__plugin_${name}_SERVER__TOOL, which a tool list, permission or hook on mcp__SERVER does not match. Capabilities and checks do.`;
      limits.push(keyProblem('plugin-renames', at, message, orSilence('Use that name there', 'plugin-renames')));
    }
    return limits;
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

function hookLimits({ project: { policy }, hooks }: Model): Problem[] {
  const limits: Problem[] = [];
  for (const { owner, event, matcher, handler, source, path } of hooks) {
    if (owner?.kind === 'agent') continue;
    // A copied file has no positions in the policy.
    const matcherPath = source === 'copy' ? path : [...path.slice(0, -2), 'matcher'];
    const commandPath = source === 'copy' ? path : [...path, 'command'];
    const missed = matchedNames(policy, event).find(
      ([bare, prefixed]) => matcherMatches(matcher, bare) && !matcherMatches(matcher, prefixed),
    );
    if (missed !== undefined) {
      const message = `In the plugin, the ${event} hook for "${missed[0]}" does not run: the name there is "${missed[1]}".`;
      limits.push(problem('plugin-renames', matcherPath, message, `Write "^(${policy.name}:)?${missed[0]}$".`));
    }
    if (namesClaudeFolder(handler)) {
      const message = `A ${event} hook names a file in the Claude folder, where the plugin puts nothing.`;
      const hint = orSilence('Use "script" instead of "command"', 'plugin-renames');
      limits.push(problem('plugin-renames', commandPath, message, hint));
    }
  }
  return limits;
}

export function pluginLimits(model: Model): Problem[] {
  const { project } = model;
  return [
    ...agentLimits(project.policy),
    ...settingLimits(model),
    ...fileLimits(project),
    ...copiedSkillLimits(model),
    ...hookLimits(model),
  ];
}

/** What `claude plugin validate` of 2.1.358 refuses as the name of a plugin or of its marketplace. */
const RESERVED_NAME =
  /^(claude|anthropics?)(-|$)|^cc-plugin-|official-(claude|anthropic)|(claude|anthropic)-official|^(inline|builtin|skills-dir)$/;

export function whyBadPluginName(name: string): { cause: string; hint: string } | undefined {
  if (!/^[a-z0-9]+(-[a-z0-9]+)*$/.test(name)) {
    return { cause: 'it is not kebab-case', hint: 'Use lower-case letters, digits and "-", as in "team-policy".' };
  }
  if (!RESERVED_NAME.test(name)) return undefined;
  return { cause: 'Claude Code reserves it', hint: 'Name it after your team or project.' };
}

export function pluginErrors({ project }: Model): Problem[] {
  const { name } = project.policy;
  const refusal = whyBadPluginName(name);
  if (refusal === undefined) return [];
  return [problem('bad-name', ['name'], `"${name}" cannot name a plugin: ${refusal.cause}.`, refusal.hint)];
}
