// The policy as a Claude Code plugin that is also its own marketplace.

import { createHash } from 'node:crypto';
import { skillsOf } from '../../model/build.ts';
import type { Model } from '../../model/model.ts';
import { jsonText, notice, type OutputFile, plainFile } from '../../output/file.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { toolListIn } from '../../policy/walk.ts';
import { getOwn, type JsonObject, withoutKeys } from '../../util/data.ts';
import { compareText } from '../../util/words.ts';
import type { Client } from '../client.ts';
import type { LayerPlan } from '../layers.ts';
import { PLUGIN_HOOKS, PLUGIN_MANIFEST } from './facts/settings.ts';
import { splitToolList } from './facts/tools.ts';
import { claudeContents, claudePlan, type Layout } from './index.ts';
import { IGNORED_AGENT_FIELDS, pluginAgentName, pluginErrors, pluginLimits, pluginSkillName } from './plugin-limits.ts';

/** A bare name in `Agent(a, b)` would allow no agent of the plugin. */
function withAgentNames(policy: Policy, tools: unknown): unknown {
  const rename = (entry: unknown): unknown =>
    typeof entry === 'string'
      ? entry.replace(/\b(Agent|Task)\(([^)]*)\)/g, (_match, tool: string, names: string) => {
          const agents = splitToolList(names).map((name) => pluginAgentName(policy, name));
          return `${tool}(${agents.join(', ')})`;
        })
      : entry;
  return Array.isArray(tools) ? tools.map(rename) : rename(tools);
}

function adaptAgent(policy: Policy, frontmatter: JsonObject): JsonObject {
  const { tools, skills, observer } = frontmatter;
  return {
    ...withoutKeys(frontmatter, IGNORED_AGENT_FIELDS),
    tools: withAgentNames(policy, tools),
    // Under its bare name, a skill of the user's would be loaded instead of the plugin's.
    skills: toolListIn(skills)?.map((name) => pluginSkillName(policy, name)) ?? skills,
    observer: typeof observer === 'string' ? pluginAgentName(policy, observer) : observer,
  };
}

function adaptSkill({ project: { policy }, rules }: Model, frontmatter: JsonObject, folder: string): JsonObject {
  const agent = getOwn(rules.skills, folder)?.agent;
  const renamed = agent === undefined ? undefined : pluginAgentName(policy, agent);
  // Only with a `name` does a plugin's skill also answer without the prefix, as it does in a Claude folder.
  // With a bare `agent` it would run as an unrestricted general-purpose.
  return { name: folder, ...frontmatter, agent: renamed === agent ? frontmatter.agent : renamed };
}

/** Beside the `claude` target, the model says whom a copied skill starts there, which may be another agent here. */
export function pluginModel(model: Model): Model {
  const { project, definitions, rules } = model;
  return { ...model, rules: { ...rules, skills: skillsOf(project.policy, definitions, `${project.policy.name}:`) } };
}

/** Claude Code ignores the hooks of a plugin's agent, and a plugin has no settings. */
function pluginPlan(model: Model): LayerPlan {
  const plan = claudePlan(model);
  return {
    ...plan,
    registeredIn: PLUGIN_HOOKS,
    rules: plan.rules.map((layers) => ({ ...layers, hookedAgents: [], denials: [] })),
  };
}

function pluginLayout(model: Model): Layout {
  return {
    kind: 'plugin',
    plan: pluginPlan(model),
    // A subfolder would become part of the name, as in policy:team:dev, which no guard knows.
    agentPath: (name) => `agents/${name.replace(/[\\/]/g, '-')}.md`,
    adaptAgent: (frontmatter) => adaptAgent(model.project.policy, frontmatter),
    adaptSkill: (frontmatter, folder) => adaptSkill(model, frontmatter, folder),
  };
}

/** `plugin update` compares versions and nothing else, so a fixed one would keep a changed rule from the team. */
function versionOf(files: readonly OutputFile[]): string {
  const hash = createHash('sha256');
  for (const { path, mode, content } of files.toSorted((left, right) => compareText(left.path, right.path))) {
    hash.update(`${path}\0${mode}\0${Buffer.byteLength(content)}\0`).update(content);
  }
  return `0.0.0+${hash.digest('hex').slice(0, 12)}`;
}

/** The plugin's manifest, and a marketplace that lists only this plugin. */
function manifestFiles({ name, plugin: fields = {} }: Policy, files: readonly OutputFile[]): OutputFile[] {
  const { version = versionOf(files), description = `The agents, skills and guards of the policy ${name}.` } = fields;
  const author = typeof fields.author === 'object' ? fields.author : { name: fields.author ?? name };
  const marketplace = { name, description, owner: author, plugins: [{ name, description, source: './' }] };
  return [
    plainFile(PLUGIN_MANIFEST, jsonText({ name, ...fields, version, description, author })),
    plainFile('.claude-plugin/marketplace.json', jsonText(marketplace)),
  ];
}

function pluginFiles(model: Model): OutputFile[] {
  const { files, hooks } = claudeContents(model, pluginLayout(model));
  const description = notice(model.project);
  const contents = [
    ...(hooks === undefined ? [] : [plainFile(PLUGIN_HOOKS, jsonText({ description, hooks }))]),
    // Claude Code does not read it there, and `plugin validate --strict` refuses it.
    ...files.filter(({ path }) => path !== 'CLAUDE.md'),
  ];
  return [...manifestFiles(model.project.policy, contents), ...contents];
}

export const plugin: Client = {
  plan: (model) => pluginPlan(pluginModel(model)),
  files: (model) => pluginFiles(pluginModel(model)),
  errors: pluginErrors,
  limits: pluginLimits,
};
