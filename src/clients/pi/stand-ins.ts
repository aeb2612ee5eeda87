import { isGuarded } from '../../analysis/access.ts';
import type { Model } from '../../model/model.ts';
import { callerOf } from '../../model/names.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { ownAgents } from '../../policy/walk.ts';
import { getOwn } from '../../util/data.ts';
import { foldCase } from '../../util/paths.ts';
import { briefingLines } from './extension.ts';
import { READ_ONLY_TOOLS } from './facts/agents.ts';
import { ruleNameOf } from './facts/tools.ts';

const READ_ONLY = 'Change nothing: create no file, and run only commands that read.';

function reader(description: string, task: string): Agent {
  return {
    description,
    prompt: `${task}\n${READ_ONLY}`,
    pi: { tools: READ_ONLY_TOOLS, disallowed_tools: 'edit, write' },
  };
}

const STAND_INS: Record<string, Agent> = {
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
export function standIns({ project, rules }: Model): [string, Agent][] {
  const { policy } = project;
  const taken = new Set(ownAgents(policy).map(([name]) => foldCase(name)));
  return Object.entries(STAND_INS).filter(([name]) => {
    const isBriefed = briefingLines(project, getOwn(policy.agents, name) ?? policy.others).length > 0;
    const hasRules = READ_ONLY_TOOLS.some((tool) => isGuarded(rules, callerOf(rules, name, true), ruleNameOf(tool)));
    return (isBriefed || hasRules) && !taken.has(foldCase(name));
  });
}
