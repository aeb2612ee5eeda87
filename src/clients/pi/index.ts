import type { Model } from '../../model/model.ts';
import { definitionWriter } from '../../output/definitions.ts';
import { type OutputFile, plainFile } from '../../output/file.ts';
import { ownAgents } from '../../policy/walk.ts';
import { piFrontmatter } from './agents.ts';
import { extensionFiles } from './extension.ts';
import { piSkillFiles } from './skills.ts';
import { standIns } from './stand-ins.ts';

/** The mirror of a .pi folder, or of pi's global one. */
export function piFiles(model: Model): OutputFile[] {
  const { project, rules } = model;
  const write = definitionWriter(project);
  // The file's name is the agent's, and pi looks into no subfolder, so `output` does not apply.
  const agents = [...ownAgents(project.policy), ...standIns(model)].map(([name, agent]) =>
    plainFile(`agents/${name}.md`, write(piFrontmatter(rules, name, agent), agent.prompt), ['agents', name]),
  );
  return [...agents, ...piSkillFiles(model, write), ...extensionFiles(model)];
}
