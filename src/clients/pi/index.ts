import { checksAt } from '../../model/checks.ts';
import type { Model } from '../../model/model.ts';
import { definitionWriter } from '../../output/definitions.ts';
import { type OutputFile, plainFile } from '../../output/file.ts';
import { sandboxSection } from '../../output/sandbox.ts';
import { ownAgents } from '../../policy/walk.ts';
import { unique } from '../../util/data.ts';
import { disallows } from '../claude/facts/tools.ts';
import type { Client } from '../client.ts';
import { activeRules, type LayerPlan, strippedTools } from '../layers.ts';
import { builtInReplacements, piFrontmatter, piTools } from './agents.ts';
import { extensionFiles, sandboxProgram } from './extension.ts';
import { ruleNameOf } from './facts/tools.ts';
import { piLimits } from './limits.ts';
import { piAgentProblems } from './lint.ts';
import { EXTENSION_FOLDER } from './runtime/host.ts';
import { piSkillFiles } from './skills.ts';

/** The mirror of a .pi folder, or of pi's global one. */
function piFiles(model: Model): OutputFile[] {
  const { project, rules } = model;
  const write = definitionWriter(project);
  // The file's name is the agent's, and pi looks into no subfolder, so `output` does not apply.
  const agents = [...ownAgents(project.policy), ...builtInReplacements(model)].map(([name, agent]) => {
    const section = sandboxSection(model, name, sandboxProgram(rules));
    const text = write(piFrontmatter(rules, name, agent), agent.prompt, section);
    return plainFile(`agents/${name}.md`, text, ['agents', name]);
  });
  return [...agents, ...piSkillFiles(model, write), ...extensionFiles(model)];
}

/** pi has no hooks in an agent's file. Its one extension judges the main session and every subagent. */
function piPlan(model: Model): LayerPlan {
  const disallowed = new Map(
    ownAgents(model.project.policy).map(([name, agent]) => [name, piTools(model.rules, name, agent).disallowed]),
  );
  return {
    strippedField: 'disallowed_tools',
    guardFile: `${EXTENSION_FOLDER}/index.js`,
    rules: activeRules(model).map((active) => {
      const entries = strippedTools(model, active);
      const tools = unique(active.agents.flatMap((agent) => disallowed.get(agent) ?? []));
      return {
        ...active,
        stripped: tools.filter((tool) => disallows(entries, ruleNameOf(tool))),
        hookedAgents: [],
        denials: [],
      };
    }),
  };
}

/** pi's guard judges a call only before it runs. */
function withEarlyChecks(model: Model): Model {
  return { ...model, rules: { ...model.rules, checks: Object.fromEntries(checksAt(model.rules, 'before')) } };
}

export const pi: Client = {
  plan: (model) => piPlan(withEarlyChecks(model)),
  files: (model) => piFiles(withEarlyChecks(model)),
  errors: (model) => piAgentProblems(withEarlyChecks(model)),
  limits: piLimits,
};
