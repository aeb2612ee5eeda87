// A policy's agents and skills, with their prompts and briefings.
import { BUILT_IN_AGENTS, DEFAULT_AGENT, LISTED_AGENTS } from '../../clients/claude/facts/agents.ts';
import { isAgentPath, skillNameAt } from '../../clients/claude/facts/frontmatter.ts';
import { MAX_CONTEXT_LENGTH } from '../../clients/claude/facts/hooks.ts';
import { CATALOGUE } from '../../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { textOf } from '../../policy/project.ts';
import type { Agent, Skill } from '../../policy/schema/definitions.ts';
import { callersOf } from '../../policy/walk.ts';
import { getOwn } from '../../util/data.ts';
import { suggest } from '../../util/suggest.ts';
import { collisionText, copyCollisions } from '../matrix.ts';
import type { LintContext } from './index.ts';

const KEYS_OF_EXTERNAL = ['external', 'can', 'cannot', 'briefing', 'description', 'silence'];

const WARNING_CODES = Object.entries(CATALOGUE)
  .filter(([, { severity }]) => severity === 'warning')
  .map(([code]) => code);

function silenceProblems(path: PolicyPath, silence: string[] = []): Problem[] {
  return silence.flatMap((code, index) => {
    if (WARNING_CODES.includes(code)) return [];
    const hint = Object.hasOwn(CATALOGUE, code)
      ? 'An error cannot be silenced.'
      : suggest(code, WARNING_CODES, 'Use the code that the warning shows in brackets.');
    return [problem('unknown-warning', [...path, 'silence', index], `"${code}" is not a warning code.`, hint)];
  });
}

function agentProblems(name: string, agent: Agent): Problem[] {
  const path = ['agents', name];
  const problems = silenceProblems(path, agent.silence);
  if (agent.external) {
    const hint = 'Remove it, or remove "external". Capabilities do apply to an external agent.';
    const unused = Object.keys(agent).filter((key) => !KEYS_OF_EXTERNAL.includes(key));
    return [
      ...problems,
      ...unused.map((key) =>
        keyProblem(
          'conflicting-keys',
          [...path, key],
          `"${key}" does nothing, since no file is written for an external agent.`,
          hint,
        ),
      ),
    ];
  }
  if (agent.description === undefined && agent.extra?.description === undefined) {
    const hint = 'Say when to use it. If it is defined elsewhere, add "external: true".';
    const message = `Claude Code does not load "${name}" without a "description".`;
    problems.push(problem('missing-key', [...path, 'description'], message, hint));
  }
  if (agent.output !== undefined && !isAgentPath(agent.output)) {
    const message = `Claude Code loads no agent from "${agent.output}".`;
    problems.push(problem('unsafe-path', [...path, 'output'], message, 'Use a path like agents/team/name.md.'));
  }
  const { mcpServers, tools } = agent;
  if (tools === undefined && mcpServers?.every((server) => typeof server === 'string')) {
    const hint = 'To keep a server from this agent, use a capability, "tools" or "disallowedTools".';
    const message = `"${name}" still gets every other server: "mcpServers" only adds.`;
    problems.push(keyProblem('mcp-servers-only-add', [...path, 'mcpServers'], message, hint));
  }
  return problems;
}

function skillProblems({ policy, agents }: LintContext, name: string, skill: Skill): Problem[] {
  const path = ['skills', name];
  const problems = silenceProblems(path, skill.silence);
  if (skill.output !== undefined && skillNameAt(skill.output) === undefined) {
    const message = `Claude Code loads no skill from "${skill.output}".`;
    problems.push(problem('unsafe-path', [...path, 'output'], message, 'Use a path like skills/name/SKILL.md.'));
  }
  const { agent } = skill;
  if (agent === undefined) return problems;
  const { isolation, silence = [] } = getOwn(policy.agents, agent) ?? {};
  if (!agents.has(agent) || (BUILT_IN_AGENTS.includes(agent) && !LISTED_AGENTS.includes(agent))) {
    const message = `Unknown agent "${agent}". Claude Code would run the skill as general-purpose.`;
    const choices = [...Object.keys(policy.agents), ...LISTED_AGENTS].filter((choice) => choice !== agent);
    const declare = `If it is defined elsewhere, add "${agent}: {external: true}" under "agents".`;
    problems.push(problem('unknown-agent', [...path, 'agent'], message, suggest(agent, choices, declare)));
  } else if (isolation !== undefined && !silence.includes('fork-ignores-isolation')) {
    const hint = 'Have the prompt enter a worktree first, then add "silence: [fork-ignores-isolation]".';
    const message = `Claude Code ignores the isolation of "${agent}" when a skill starts it.`;
    problems.push(problem('fork-ignores-isolation', [...path, 'agent'], message, hint));
  }
  return problems;
}

function briefingProblems({ project }: LintContext): Problem[] {
  return callersOf(project.policy).flatMap(({ path, value }) => {
    const { length } = textOf(project, value.briefing);
    if (length <= MAX_CONTEXT_LENGTH) return [];
    const message = `The briefing has ${length} characters. Past ${MAX_CONTEXT_LENGTH}, the model gets only a preview.`;
    return [
      keyProblem(
        'long-briefing',
        [...path, 'briefing'],
        message,
        'Shorten it, or move the rest into a prompt or CLAUDE.md.',
      ),
    ];
  });
}

function pathAsTextProblems({ policy }: LintContext): Problem[] {
  const texts = [
    ...callersOf(policy).map(({ path, value }) => ({ path: [...path, 'briefing'], text: value.briefing })),
    ...(['agents', 'skills'] as const).flatMap((section) =>
      Object.entries(policy[section]).map(([name, { prompt }]) => ({ path: [section, name, 'prompt'], text: prompt })),
    ),
  ];
  const message = 'The model would get this name, not the file.';
  return texts
    .filter(({ text }) => typeof text === 'string' && /^[^\s@]+\.(md|txt)$/.test(text))
    .map(({ path, text }) => problem('text-is-a-path', path, message, `Did you mean "{file: ${text}}"?`));
}

function copyProblems(context: LintContext): Problem[] {
  const hint = 'Rename one of the two, or take the copy out of "files".';
  return copyCollisions(context).map((found) =>
    keyProblem('copy-collision', found.copy.path, collisionText(found), hint),
  );
}

/** A copied skill whose `agent` is unknown. It may be defined elsewhere, so this is only a warning. */
function copiedForkProblems({ definitions, rules, agents }: LintContext): Problem[] {
  const problems: Problem[] = [];
  for (const { isCopy, name, file, path, frontmatter } of definitions) {
    const { agent } = frontmatter;
    if (!isCopy || typeof agent !== 'string' || agents.has(agent)) continue;
    if (getOwn(rules.skills, name)?.agent !== DEFAULT_AGENT) continue;
    const message = `Unless "${agent}" is defined elsewhere, Claude Code runs ${file} as general-purpose.`;
    const hint = suggest(agent, [...agents], `If it is, add "${agent}: {external: true}" under "agents".`);
    problems.push({ ...keyProblem('dead-restriction', path, message, hint), copiedFile: file });
  }
  return problems;
}

export function definitionProblems(context: LintContext): Problem[] {
  const { agents, skills } = context.policy;
  return [
    ...Object.entries(agents).flatMap(([name, agent]) => agentProblems(name, agent)),
    ...Object.entries(skills).flatMap(([name, skill]) => skillProblems(context, name, skill)),
    ...copyProblems(context),
    ...copiedForkProblems(context),
    ...briefingProblems(context),
    ...pathAsTextProblems(context),
    ...silenceProblems([], context.policy.silence),
  ];
}
