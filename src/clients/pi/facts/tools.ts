// pi 1.10.0 with pi-agent-orchestrator 0.19.1.

import { createHash } from 'node:crypto';
import { getOwn } from '../../../util/data.ts';
import { splitMcpName } from '../../claude/facts/tools.ts';

/** pi's tools, each with the Claude Code tool whose rules apply to it. */
export const PI_TOOLS: Record<string, string> = {
  read: 'Read',
  bash: 'Bash',
  edit: 'Edit',
  write: 'Write',
  grep: 'Grep',
  find: 'Glob',
  ls: 'Glob',
  powershell: 'PowerShell',
};

/** The orchestrator's tools that rules can cover. Only the main session has them. */
export const ORCHESTRATOR_TOOLS: Record<string, string> = { Agent: 'Agent', steer_subagent: 'SendMessage' };

/** What an agent has when its file lists no tools, or `*`. */
export const DEFAULT_TOOLS = ['read', 'bash', 'edit', 'write', 'grep'];

/** The name under which rules know a tool of pi's. An extension's tool keeps its own. */
export function ruleNameOf(tool: string): string {
  return getOwn(PI_TOOLS, tool) ?? getOwn(ORCHESTRATOR_TOOLS, tool) ?? tool;
}

/** A frontmatter list as the orchestrator reads it: split at commas, with `none` for no entry. */
export function piList(value: unknown): string[] {
  const text = String(value ?? '').trim();
  if (text === 'none') return [];
  const entries = text.split(',').map((entry) => entry.trim());
  return entries.filter((entry) => entry !== '');
}

/** The tools that a `tools` field gives. */
export function toolsIn(value: unknown): string[] {
  return piList(value ?? '*').flatMap((tool) => (tool === '*' ? DEFAULT_TOOLS : [tool]));
}

const MAX_TOOL_NAME_LENGTH = 64;
const HASH_LENGTH = 8;

/** A tool's name or glob as pi 1.10.0 spells it: an MCP name has no `-`, and a long one ends in a hash. */
export function piSpelling(name: string): string {
  const mcp = splitMcpName(name);
  if (mcp === undefined) return name;
  const spelled = name.replaceAll('-', '_');
  if (spelled.length <= MAX_TOOL_NAME_LENGTH || spelled.includes('*')) return spelled;
  const hash = createHash('sha256').update(`${mcp.server}\0${mcp.tool}`).digest('hex').slice(0, HASH_LENGTH);
  return `${spelled.slice(0, MAX_TOOL_NAME_LENGTH - HASH_LENGTH - 1)}_${hash}`;
}
