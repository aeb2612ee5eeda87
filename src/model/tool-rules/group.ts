// `group:write`, `group:shell`, `group:spawn` and `group:web`: the built-in tools that do one thing.
// `group:mcp-read`: the MCP tools that the lock marks read-only.
import { LEAD_NAMES } from '../../clients/claude/facts/agents.ts';
import { SHELL_TOOLS, SPAWN_TOOLS, WEB_TOOLS, WRITE_TOOLS } from '../../clients/claude/facts/tools.ts';
import { getOwn } from '../../util/data.ts';
import type { Call } from '../event.ts';
import { namedSkill, sentSkillName } from '../names.ts';
import type { Rules } from '../rules.ts';
import type { RuleKind, RuleText } from './kind.ts';

export const GROUPS = ['write', 'shell', 'spawn', 'web', 'mcp-read'] as const;

export type Group = (typeof GROUPS)[number];

export interface GroupRule {
  kind: 'group';
  group: Group;
  /** The tools of `group:mcp-read`, which the model fills in from the lock. */
  members?: string[];
}

const GROUP_TOOLS: Record<Group, string[]> = {
  write: WRITE_TOOLS,
  shell: SHELL_TOOLS,
  spawn: SPAWN_TOOLS,
  web: WEB_TOOLS,
  'mcp-read': [],
};

export function isMcpRead(rule: { kind: string; group?: string }): boolean {
  return rule.kind === 'group' && rule.group === 'mcp-read';
}

export function parseGroup({ text }: RuleText): GroupRule | undefined {
  const group = GROUPS.find((name) => text === `group:${name}`);
  return group && { kind: 'group', group };
}

/** Not so for two tools of `group:spawn`: a report to the main session and an inline skill start no agent. */
function alwaysMatches(tool: string): boolean {
  return tool !== 'SendMessage' && tool !== 'Skill';
}

function mayStartAgent(rules: Rules, { tool, input }: Call): boolean {
  if (tool === 'SendMessage') return !LEAD_NAMES.includes(input.to ?? input.recipient);
  const skill = namedSkill(rules, input.skill);
  // Under a plugin skill's bare name, Claude Code prefers a skill of the user's, which may fork.
  const isSurelyOurs = rules.prefixes.some((prefix) => sentSkillName(String(input.skill)).startsWith(prefix));
  return skill === undefined || !isSurelyOurs || getOwn(rules.skills, skill)?.agent !== undefined;
}

export const groupKind: RuleKind<GroupRule> = {
  tools: ({ group, members }) => members ?? GROUP_TOOLS[group],
  matchesAllCalls: (_rule, tool) => alwaysMatches(tool),
  matchesCall: (_rule, call, { rules }) => alwaysMatches(call.tool) || mayStartAgent(rules, call),
  includes: (wide, narrow) => wide.group === narrow.group,
};
