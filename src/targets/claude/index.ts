import { ownAgents, skillFrontmatter } from '../../policy/walk.ts';
import { own } from '../../text/data.ts';
import { listedCopies } from '../copies.ts';
import { agentPath, definitionWriter, skillFiles } from '../definitions.ts';
import { labelSection } from '../hooks/labels.ts';
import { mergeHooks, registrations } from '../hooks/registration.ts';
import { hookFiles, hookScripts } from '../hooks/scripts.ts';
import { userHooks } from '../hooks/user-hooks.ts';
import { jsonText, type Model, type OutputFile, plainFile } from '../output.ts';
import { guardsOfAgent, strippedFrontmatter } from './agents.ts';

/** The mirror of the Claude folder. */
export function claudeFiles(model: Model): OutputFile[] {
  const { project, rules } = model;
  const { policy } = project;
  const scripts = hookScripts(model);
  const user = userHooks(project, policy.scope);
  const write = definitionWriter(project);

  const agents = ownAgents(policy).map(([name, agent]) => {
    const frontmatter = strippedFrontmatter(rules, name, agent);
    const guards = registrations(policy.scope, guardsOfAgent(rules, name, scripts));
    const hooks = mergeHooks(user.resolve(agent.hooks), agent.extra?.hooks, guards) ?? frontmatter.hooks;
    const text = write({ ...frontmatter, hooks }, agent.prompt, labelSection(model, name));
    return plainFile(agentPath(name, agent), text, ['agents', name]);
  });

  const skills = Object.entries(policy.skills).flatMap(([name, skill]) => {
    const frontmatter = skillFrontmatter(skill);
    const hooks = mergeHooks(user.resolve(skill.hooks)) ?? frontmatter.hooks;
    const agent = own(rules.skills, name)?.agent;
    const text = write({ ...frontmatter, hooks }, skill.prompt, agent && labelSection(model, agent));
    return skillFiles(project, name, skill, text);
  });

  // Ours come last, since of two identical commands the client keeps the last.
  const hooks = mergeHooks(user.resolve(policy.hooks), policy.extra.hooks, registrations(policy.scope, scripts));
  const settings = { ...policy.settings, ...policy.extra, hooks: hooks ?? policy.extra.hooks };

  return [
    plainFile('settings.json', jsonText(settings)),
    ...hookFiles(model, scripts),
    ...agents,
    ...skills,
    ...user.files,
    ...listedCopies(project),
  ];
}
