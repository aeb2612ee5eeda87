import { isGuarded } from '../../analysis/access.ts';
import { toolListsOf } from '../../model/callers.ts';
import type { Model } from '../../model/model.ts';
import { callerOf } from '../../model/names.ts';
import type { Rules } from '../../model/rules.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { agentFrontmatter, ownAgents, toolListIn } from '../../policy/walk.ts';
import { getOwn, type JsonObject, unique } from '../../util/data.ts';
import { foldCase } from '../../util/paths.ts';
import { allows, disallows } from '../claude/facts/tools.ts';
import { briefingLines } from './extension.ts';
import { READ_ONLY_TOOLS, THINKING_LEVELS } from './facts/agents.ts';
import { DEFAULT_TOOLS, PI_TOOLS, piList, ruleNameOf, toolsIn } from './facts/tools.ts';

export interface PiTools {
  tools: string[];
  disallowed: string[];
}

function mappedTools(listed: string[] | undefined, disallowed: string[]): string[] {
  // find and ls stand in for a shell. Otherwise they are left out, since the orchestrator warns of them at each start.
  const usual = disallowed.includes('bash') ? [...DEFAULT_TOOLS, 'find', 'ls'] : DEFAULT_TOOLS;
  if (listed === undefined || listed.includes('*')) return usual;
  return Object.keys(PI_TOOLS).filter((tool) => allows(listed, ruleNameOf(tool)));
}

export function piTools(rules: Rules, name: string, agent: Agent): PiTools {
  const { disallowed: given = [], stripped = [] } = toolListsOf(rules, name) ?? {};
  const { pi = {} } = agent;
  const listed = toolListIn(agentFrontmatter(agent).tools);
  const isTaken = (tool: string): boolean => disallows([...given, ...stripped], ruleNameOf(tool));
  const taken = (tools: string[]): string[] => [...tools.filter(isTaken), ...piList(pi.disallowed_tools)];
  const wanted = pi.tools === undefined ? mappedTools(listed, taken(DEFAULT_TOOLS)) : toolsIn(pi.tools);
  const disallowed = unique(taken([...DEFAULT_TOOLS, ...wanted]));
  return { tools: unique(wanted).filter((tool) => !disallowed.includes(tool)), disallowed };
}

function commaList(names: readonly string[]): string {
  return names.join(', ') || 'none';
}

const CARRIED_FIELDS = 'description tools disallowedTools model maxTurns skills memory background omitClaudeMd'.split(
  ' ',
);

/** Whether `piFrontmatter` carries this value of a Claude Code field over, or pi acts so anyway. */
export function isCarried(field: string, value: unknown): boolean {
  if (field === 'effort') return THINKING_LEVELS.some((level) => level === value);
  if (field === 'isolation') return value === 'worktree';
  return CARRIED_FIELDS.includes(field);
}

export function piFrontmatter(rules: Rules, name: string, agent: Agent): JsonObject {
  const { description, effort, maxTurns, skills, background, memory, isolation } = agent;
  const { tools: _listed, disallowed_tools: _taken, ...pi } = agent.pi ?? {};
  const { tools, disallowed } = piTools(rules, name, agent);
  const model = pi.model ?? agent.model;
  const preloaded = toolListIn(skills) ?? [];
  return {
    display_name: pi.display_name,
    description: description ?? agent.extra?.description,
    tools: commaList(tools),
    disallowed_tools: commaList(disallowed),
    // Without the field, the caller could pass `isolated: true`, which switches the guard off.
    isolated: false,
    skills: preloaded.length > 0 ? commaList(preloaded) : undefined,
    thinking: isCarried('effort', effort) ? effort : undefined,
    max_turns: maxTurns === undefined ? undefined : Number(maxTurns),
    // In Claude Code, false leaves the choice to the caller. In pi it would forbid the background.
    run_in_background: background || undefined,
    memory,
    isolation: isCarried('isolation', isolation) ? isolation : undefined,
    ...pi,
    model: model === 'inherit' ? undefined : model,
  };
}

const READ_ONLY = 'Change nothing: create no file, and run only commands that read.';

function reader(description: string, task: string): Agent {
  return {
    description,
    prompt: `${task}\n${READ_ONLY}`,
    pi: { tools: READ_ONLY_TOOLS, disallowed_tools: 'edit, write' },
  };
}

const REPLACEMENTS: Record<string, Agent> = {
  Explore: reader(
    'Searches the code and reports what it finds (read-only)',
    'Search the code for what you are asked, and report your findings with absolute paths.',
  ),
  Plan: reader(
    'Designs a plan for a change (read-only)',
    'Study the code, then answer with a plan: the steps in order, the files that each touches, and the risks.',
  ),
  Analysis: reader(
    'Analyses code or data and reports the results (read-only)',
    'Analyse the code or data that you are given, and report the results and how you reached them.',
  ),
};

/**
 * pi's read-only agents have a full shell and load no extension, so no rule or briefing would reach them.
 * A file of the same name replaces each one that has either.
 */
export function builtInReplacements({ project, rules }: Model): [string, Agent][] {
  const { policy } = project;
  const taken = new Set(ownAgents(policy).map(([name]) => foldCase(name)));
  return Object.entries(REPLACEMENTS).filter(([name]) => {
    const isBriefed = briefingLines(project, getOwn(policy.agents, name) ?? policy.others).length > 0;
    const hasRules = READ_ONLY_TOOLS.some((tool) => isGuarded(rules, callerOf(rules, name, true), ruleNameOf(tool)));
    return (isBriefed || hasRules) && !taken.has(foldCase(name));
  });
}
