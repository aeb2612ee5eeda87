// What the policy says and pi cannot do.
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import type { Model } from '../../model/model.ts';
import type { CallSelector } from '../../model/rules.ts';
import { matchesSomeCalls, toolsOf } from '../../model/tool-rules/index.ts';
import { textOf } from '../../policy/project.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { agentFrontmatter, ownAgents, skillFrontmatter, toolListIn } from '../../policy/walk.ts';
import { getOwn, groupBy, unique } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { readFlag } from '../claude/facts/frontmatter.ts';
import { SETTINGS } from '../claude/facts/settings.ts';
import { splitMcpName, withoutBrackets } from '../claude/facts/tools.ts';
import { fieldWarning, orSilence } from '../client.ts';
import { isCarried, piTools } from './agents.ts';
import { briefingLines } from './extension.ts';
import { loadsExtensions } from './facts/agents.ts';
import { ORCHESTRATOR_TOOLS, PI_TOOLS } from './facts/tools.ts';
import { CARRIED_SKILL_FIELDS } from './skills.ts';

const ACCEPT = 'If pi can do without it, add "silence: [pi-ignores]".';

/** The Claude Code tools for which pi has one. */
const MATCHED_TOOLS = Object.values({ ...PI_TOOLS, ...ORCHESTRATOR_TOOLS });

/** A value under `pi` makes up for the Claude Code field that could not be carried over. */
function isReplaced(field: string, { pi }: Agent): boolean {
  return (field === 'effort' && pi?.thinking !== undefined) || (field === 'isolation' && pi?.isolation !== undefined);
}

function agentLimits({ project, rules }: Model, name: string, agent: Agent): Problem[] {
  const { extra = {}, pi = {} } = agent;
  const ignored = (field: string, message: string, hint = ACCEPT): Problem =>
    fieldWarning('pi-ignores', ['agents', name, agent], field, message, hint);
  const given = agentFrontmatter(agent);
  const limits = Object.entries(given)
    .filter(([field, value]) => {
      const isUnchecked = Object.hasOwn(extra, field) && !['description', 'tools', 'disallowedTools'].includes(field);
      return isUnchecked || !(isCarried(field, value) || isReplaced(field, agent));
    })
    .map(([field]) => ignored(field, `In pi, "${name}" runs without its "${field}".`));

  const lacking = (toolListIn(given.tools) ?? [])
    .map(withoutBrackets)
    .filter((tool) => tool !== '*' && !tool.startsWith('mcp__') && !Object.values(PI_TOOLS).includes(tool));
  if (lacking.length > 0 && pi.tools === undefined) {
    const hint = orSilence('List its tools under "pi: {tools}"', 'pi-ignores');
    limits.push(ignored('tools', `In pi, "${name}" does not get ${listSome(unique(lacking))}.`, hint));
  }
  const foreign = (toolListIn(agent.skills) ?? []).filter((skill) => !Object.hasOwn(project.policy.skills, skill));
  if (foreign.length > 0 && pi.skills === undefined) {
    const message = `In pi, "${name}" finds ${listSome(foreign)} only among pi's own skills, not in the Claude folder.`;
    limits.push(ignored('skills', message, orSilence('Move each such skill into the policy', 'pi-ignores')));
  }
  const canWrite = piTools(rules, name, agent).tools.some((tool) => tool === 'write' || tool === 'edit');
  if (agent.memory !== undefined && !canWrite) {
    limits.push(ignored('memory', `In pi, "${name}" can only read its memory, since it has no tool that writes.`));
  }
  if ((pi.isolated || !loadsExtensions(pi.extensions)) && briefingLines(project, agent).length > 0) {
    limits.push(ignored('briefing', `In pi, "${name}" gets no briefing, since it loads no extensions.`));
  }
  return limits;
}

function skillLimits({ project, rules }: Model): Problem[] {
  return Object.entries(project.policy.skills).flatMap(([name, skill]) => {
    const at: Parameters<typeof fieldWarning>[1] = ['skills', name, skill];
    const given = skillFrontmatter(skill);
    const limits = Object.keys(given)
      .filter(
        (field) =>
          !CARRIED_SKILL_FIELDS.includes(field) && !(field === 'user-invocable' && readFlag('skills', given[field])),
      )
      .map((field) => fieldWarning('pi-ignores', at, field, `In pi, the skill "${name}" has no "${field}".`, ACCEPT));
    const [dynamic] = /!`[^`\n]+`|```!|\$\{CLAUDE_\w+\}/.exec(textOf(project, skill.prompt)) ?? [];
    if (dynamic !== undefined) {
      const message = `In pi, the inline commands and variables in the skill "${name}" stay plain text.`;
      limits.push(fieldWarning('pi-ignores', at, 'prompt', message, ACCEPT));
    }
    const agent = getOwn(rules.skills, name)?.agent;
    if (agent !== undefined) {
      const message = `pi does not fork, so the skill "${name}" can only ask the model to start "${agent}".`;
      const hint = 'A model that does the work itself has its own rights. To accept that, add "silence: [pi-no-fork]".';
      limits.push(fieldWarning('pi-no-fork', at, given.agent === undefined ? 'context' : 'agent', message, hint));
    }
    return limits;
  });
}

function ruleLimits({ project: { policy }, rules }: Model): Problem[] {
  const known = [...MATCHED_TOOLS, ...policy.extraTools];
  return (['capabilities', 'checks'] as const).flatMap((section) =>
    Object.entries<CallSelector>(rules[section]).flatMap(([name, { tools }]) => {
      const unmatched = tools.filter(
        (rule) =>
          !known.some((tool) => matchesSomeCalls(rule, tool)) &&
          !toolsOf(rule).some((glob) => /^(mcp__|\*)/.test(glob)),
      );
      if (unmatched.length === 0) return [];
      const texts = listSome(unmatched.map(({ text }) => text));
      const message = `pi has no tool for ${texts}, so there that part of "${name}" stops nothing.`;
      const hint = orSilence(
        'If an extension adds such a tool, name it here and under "extraTools"',
        'pi-cannot-enforce',
      );
      return [keyProblem('pi-cannot-enforce', [section, name, 'tools'], message, hint)];
    }),
  );
}

function lateCheckLimits({ rules }: Model): Problem[] {
  return Object.entries(rules.checks).flatMap(([name, { when }]) => {
    if (when === undefined) return [];
    const message = `pi does not run the check "${name}", which is judged ${when === 'stop' ? 'at a stop' : 'after a call'}.`;
    const hint = orSilence('Do that work in Claude Code', 'pi-cannot-enforce');
    return [keyProblem('pi-cannot-enforce', ['checks', name, 'when'], message, hint)];
  });
}

function mcpLimits({ project: { policy }, rules }: Model): Problem[] {
  const named = [
    ...[...Object.values(rules.capabilities), ...Object.values(rules.checks)].flatMap(({ tools }) =>
      tools.flatMap(toolsOf),
    ),
    ...ownAgents(policy).flatMap(([, agent]) => toolListIn(agentFrontmatter(agent).tools) ?? []),
  ];
  const servers = unique([
    ...Object.keys(policy.servers),
    ...named.flatMap((tool) => splitMcpName(tool)?.server ?? []),
  ]);
  if (servers.length === 0) return [];
  const which = servers.includes('*') ? 'any server' : listSome(servers);
  const message = `pi's subagents cannot use the MCP tools of ${which}. Only its main session can, under the same rules.`;
  const hint = orSilence('Leave that work to the main session', 'pi-no-mcp');
  return [problem('pi-no-mcp', ['targets', policy.targets.indexOf('pi')], message, hint)];
}

function labelLimits({ forge }: Policy): Problem[] {
  if (Object.keys(forge?.transitions ?? {}).length === 0) return [];
  const message = 'The label flow does not run in pi: no label moves, and no comment is posted.';
  return [keyProblem('pi-no-labels', ['forge'], message, orSilence('Do that work in Claude Code', 'pi-no-labels'))];
}

function claudeOnlyLimits({ project: { policy }, settings, hooks }: Model): Problem[] {
  const ignored = (path: PolicyPath, message: string): Problem => keyProblem('pi-ignores', path, message, ACCEPT);
  // The hooks of an agent, a skill or a copy are reported with what contains them.
  const sessionHooks = groupBy(
    hooks.filter(({ file }) => file === SETTINGS),
    ({ event }) => event,
  );
  return [
    ...[...sessionHooks].map(([event, [first]]) =>
      ignored(first?.path.slice(0, -3) ?? [], `pi does not run the policy's ${event} hooks.`),
    ),
    ...settings
      .filter(({ file }) => file === SETTINGS)
      .map(({ key, path }) => ignored(path, `pi does not get the setting "${key}".`)),
    ...Object.keys(policy.files).map((path) => ignored(['files', path], `"${path}" is not copied to pi.`)),
  ];
}

export function piLimits(model: Model): Problem[] {
  const { policy } = model.project;
  return [
    ...mcpLimits(model),
    ...labelLimits(policy),
    ...ruleLimits(model),
    ...lateCheckLimits(model),
    ...ownAgents(policy).flatMap(([name, agent]) => agentLimits(model, name, agent)),
    ...skillLimits(model),
    ...claudeOnlyLimits(model),
  ];
}
