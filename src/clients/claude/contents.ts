import { labelSection } from '../../forge/hooks.ts';
import type { Model } from '../../model/model.ts';
import { definitionWriter, skillFiles } from '../../output/definitions.ts';
import { copiedFile, type OutputFile, plainFile } from '../../output/file.ts';
import type { InstallKind } from '../../output/hook-script.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { ownAgents, skillFrontmatter } from '../../policy/walk.ts';
import { getOwn, type JsonObject } from '../../util/data.ts';
import { guardsOfAgent, strippedFrontmatter, withoutTypedCommands } from './agents.ts';
import { mergeHooks, registrations } from './hooks/registration.ts';
import { hookFiles, hookScripts } from './hooks/scripts.ts';
import { userHooks } from './hooks/user-hooks.ts';

/** Where a Claude folder and a plugin differ. */
export interface Layout {
  home: InstallKind;
  agentPath(name: string, agent: Agent): string;
  adaptAgent?(frontmatter: JsonObject): JsonObject;
  adaptSkill?(frontmatter: JsonObject, folder: string): JsonObject;
}

/** All that Claude Code loads, and the session's hooks, which each target registers in a file of its own. */
export function claudeContents(model: Model, layout: Layout): { files: OutputFile[]; hooks: JsonObject | undefined } {
  const { project, rules } = model;
  const { policy } = project;
  const scripts = hookScripts(model);
  const user = userHooks(project, layout.home);
  const write = definitionWriter(project);

  const agents = ownAgents(policy).map(([name, agent]) => {
    const given = strippedFrontmatter(rules, name, agent);
    const guards = registrations(layout.home, guardsOfAgent(rules, name, scripts).map(withoutTypedCommands));
    const hooks = mergeHooks(user.resolve(agent.hooks), agent.extra?.hooks, guards) ?? given.hooks;
    const frontmatter = { ...given, hooks };
    const text = write(layout.adaptAgent?.(frontmatter) ?? frontmatter, agent.prompt, labelSection(model, name));
    return plainFile(layout.agentPath(name, agent), text, ['agents', name]);
  });

  const skills = Object.entries(policy.skills).flatMap(([name, skill]) => {
    const given = skillFrontmatter(skill);
    const frontmatter = { ...given, hooks: mergeHooks(user.resolve(skill.hooks)) ?? given.hooks };
    const agent = getOwn(rules.skills, name)?.agent;
    const section = agent && labelSection(model, agent);
    const text = write(layout.adaptSkill?.(frontmatter, name) ?? frontmatter, skill.prompt, section);
    return skillFiles(project, name, skill, text);
  });

  return {
    files: [...hookFiles(model, scripts), ...agents, ...skills, ...user.files, ...model.copies.map(copiedFile)],
    // Ours come last, since of two identical commands the client keeps the last.
    hooks: mergeHooks(user.resolve(policy.hooks), policy.extra.hooks, registrations(layout.home, scripts)),
  };
}
