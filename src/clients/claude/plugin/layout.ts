import { skillPath } from '../../../model/definitions.ts';
import type { Model } from '../../../model/model.ts';
import type { Policy } from '../../../policy/schema/policy.ts';
import { toolListIn } from '../../../policy/walk.ts';
import { getOwn, type JsonObject } from '../../../util/data.ts';
import type { Layout } from '../contents.ts';
import { skillNameAt } from '../facts/frontmatter.ts';
import { splitToolList } from '../facts/tools.ts';

/** The client ignores these in a plugin's agent, and `plugin validate --strict` refuses them. */
export const IGNORED_AGENT_FIELDS = ['hooks', 'mcpServers', 'permissionMode', 'initialPrompt'];

/** What the client calls an agent when the policy is loaded as a plugin. */
export function pluginAgentName(policy: Policy, name: string): string {
  const agent = getOwn(policy.agents, name);
  return agent === undefined || agent.external ? name : `${policy.name}:${name}`;
}

export function pluginSkillName(policy: Policy, name: string): string {
  const skill = getOwn(policy.skills, name);
  return skill === undefined ? name : `${policy.name}:${skillNameAt(skillPath(name, skill))}`;
}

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
    ...Object.fromEntries(Object.entries(frontmatter).filter(([key]) => !IGNORED_AGENT_FIELDS.includes(key))),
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

export function pluginLayout(model: Model): Layout {
  return {
    home: 'plugin',
    // A subfolder would become part of the name, as in policy:team:dev, which no guard knows.
    agentPath: (name) => `agents/${name.replace(/[\\/]/g, '-')}.md`,
    adaptAgent: (frontmatter) => adaptAgent(model.project.policy, frontmatter),
    adaptSkill: (frontmatter, folder) => adaptSkill(model, frontmatter, folder),
  };
}
