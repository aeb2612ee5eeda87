// The Claude folder, and what a plugin and the managed folder share with it.

import { labelFiles, labelScripts, labelSections } from '../../forge/hooks.ts';
import { isOffered, toolListsOf } from '../../model/callers.ts';
import { agentPath } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import type { Rules } from '../../model/rules.ts';
import { definitionWriter, skillFiles } from '../../output/definitions.ts';
import {
  copiedFile,
  executableFile,
  inFolder,
  jsonText,
  notice,
  type OutputFile,
  plainFile,
} from '../../output/file.ts';
import { GUARD_SCRIPT, HOOKS_FOLDER, type InstallKind } from '../../output/hook-script.ts';
import { sandboxSection } from '../../output/sandbox.ts';
import { joinParagraphs } from '../../policy/project.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { agentFrontmatter, ownAgents, skillFrontmatter } from '../../policy/walk.ts';
import { getOwn, isObject, type JsonObject, unique } from '../../util/data.ts';
import type { Client } from '../client.ts';
import { activeRules, type LayerPlan, strippedTools } from '../layers.ts';
import { briefingScripts } from './briefings.ts';
import { SETTINGS } from './facts/settings.ts';
import { guardFiles } from './guard.ts';
import { agentGuardHooks, guardHooks } from './guard-hooks.ts';
import { mergeHooks, registrations, userHooks } from './hooks.ts';
import { nativeDenials } from './permissions.ts';
import { sandboxProgram } from './sandbox.ts';
import { parentScripts } from './tell-parent.ts';

/** Where a Claude folder, a plugin and the managed folder differ. */
export interface Layout {
  kind: InstallKind;
  plan: LayerPlan;
  agentPath(name: string, agent: Agent): string;
  adaptAgent?(frontmatter: JsonObject): JsonObject;
  adaptSkill?(frontmatter: JsonObject, folder: string): JsonObject;
}

export function claudePlan(model: Model): LayerPlan {
  const canStartAgents = (agent: string): boolean =>
    isOffered(model.rules, agent, 'Agent') || isOffered(model.rules, agent, 'Skill');
  return {
    strippedField: 'disallowedTools',
    guardFile: `${HOOKS_FOLDER}/${GUARD_SCRIPT}`,
    registeredIn: SETTINGS,
    rules: activeRules(model).map((active) => ({
      ...active,
      stripped: strippedTools(model, active),
      denials: nativeDenials(model.rules, active.rule),
      hookedAgents: active.rule.kind === 'gates' ? active.agents.filter(canStartAgents) : active.agents,
    })),
  };
}

/** The agent's frontmatter, without the tools that it can never use. */
function strippedFrontmatter(rules: Rules, name: string, agent: Agent): JsonObject {
  const { disallowed = [], stripped = [] } = toolListsOf(rules, name) ?? {};
  const { description, tools, disallowedTools: given, ...rest } = agentFrontmatter(agent);
  const disallowedTools = stripped.length > 0 ? unique([...disallowed, ...stripped]) : given;
  return { name, description, tools, disallowedTools, ...rest };
}

/** All that Claude Code loads, and the session's hooks, which each layout registers in a file of its own. */
export function claudeContents(model: Model, layout: Layout): { files: OutputFile[]; hooks: JsonObject | undefined } {
  const { project, rules } = model;
  const { policy } = project;
  const { kind, plan } = layout;
  const user = userHooks(model, kind);
  const write = definitionWriter(project);
  const agentGuards = agentGuardHooks(rules, plan.rules);
  const sectionOf = labelSections(model);

  const agents = ownAgents(policy).map(([name, agent]) => {
    const given = strippedFrontmatter(rules, name, agent);
    const guard = registrations(kind, agentGuards(name));
    const hooks = mergeHooks(user.resolve(agent.hooks), agent.extra?.hooks, guard) ?? given.hooks;
    const frontmatter = { ...given, hooks };
    const section = joinParagraphs([sandboxSection(model, name, sandboxProgram(kind)), sectionOf(name)]);
    const text = write(layout.adaptAgent?.(frontmatter) ?? frontmatter, agent.prompt, section);
    return plainFile(layout.agentPath(name, agent), text, ['agents', name]);
  });

  const skills = Object.entries(policy.skills).flatMap(([name, skill]) => {
    const given = skillFrontmatter(skill);
    const frontmatter = { ...given, hooks: mergeHooks(user.resolve(skill.hooks)) ?? given.hooks };
    const agent = getOwn(rules.skills, name)?.agent;
    const section = agent && sectionOf(agent);
    const text = write(layout.adaptSkill?.(frontmatter, name) ?? frontmatter, skill.prompt, section);
    return skillFiles(project, name, skill, text);
  });

  const scripts = [...briefingScripts(model), ...labelScripts(model), ...parentScripts(model)];
  const ownFiles = [
    ...guardFiles(model, plan.rules),
    ...labelFiles(model),
    ...scripts.map(({ fileName, content, origin }) => executableFile(fileName, content, origin)),
  ];
  // With core.autocrlf, a clone of the folder would get scripts that sh cannot run.
  if (ownFiles.length > 0) ownFiles.push(plainFile('.gitattributes', `# ${notice(project)}\n* -text\n`));
  const hookFiles = inFolder(HOOKS_FOLDER, ownFiles);
  const generated = registrations(kind, [...guardHooks(rules, plan.rules, 'session'), ...scripts]);
  return {
    files: [...hookFiles, ...agents, ...skills, ...user.files, ...model.copies.map(copiedFile)],
    // Ours come last, since of two equal commands Claude Code keeps the last.
    hooks: mergeHooks(user.resolve(policy.hooks), policy.extra.hooks, generated),
  };
}

function withDenials(permissions: unknown, { rules }: LayerPlan): unknown {
  const entries = rules.flatMap(({ denials }) => denials.map(({ entry }) => entry));
  if (entries.length === 0) return permissions;
  const given = isObject(permissions) ? permissions : {};
  return { ...given, deny: unique([...(Array.isArray(given.deny) ? given.deny : []), ...entries]) };
}

/** The policy's settings, with the plan's deny rules and the session's hooks. */
export function settingsWith({ project }: Model, plan: LayerPlan, hooks: JsonObject | undefined): JsonObject {
  const { settings, extra } = project.policy;
  const given = { ...settings, ...extra };
  return { ...given, permissions: withDenials(given.permissions, plan), hooks: hooks ?? extra.hooks };
}

function claudeFiles(model: Model): OutputFile[] {
  const { scope } = model.project.policy;
  const plan = claudePlan(model);
  const { files, hooks } = claudeContents(model, { kind: scope, plan, agentPath });
  return [plainFile(SETTINGS, jsonText(settingsWith(model, plan, hooks))), ...files];
}

export const claude: Client = { plan: claudePlan, files: claudeFiles, errors: () => [], limits: () => [] };
