// What a policy knows about MCP servers, and the tool rules that depend on it.
import { mcpSpelling, splitMcpName, splitToolList } from '../clients/claude/facts/tools.ts';
import type { Policy } from '../policy/schema/policy.ts';
import type { ToolRule } from './tool-rules/index.ts';

export interface KnownTool {
  /** In full, as rules spell it. */
  name: string;
}

/** By their names as Claude Code spells them. */
export type KnownServers = Map<string, KnownTool[]>;

export function knownServers(policy: Policy): KnownServers {
  const servers: KnownServers = new Map();
  for (const [name, { tools }] of Object.entries(policy.servers)) {
    const server = mcpSpelling(name);
    const listed = splitToolList(tools).map((tool) => ({ name: `mcp__${server}__${mcpSpelling(tool)}` }));
    servers.set(server, [...(servers.get(server) ?? []), ...listed]);
  }
  return servers;
}

/** Like `splitMcpName`, but a known server may have `__` in its name. */
export function splitKnownName(servers: KnownServers, name: string): ReturnType<typeof splitMcpName> {
  if (!name.startsWith('mcp__')) return undefined;
  const parts = name.slice('mcp__'.length).split('__');
  for (let length = parts.length; length > 1; length -= 1) {
    const server = parts.slice(0, length).join('__');
    if (servers.has(server))
      return { server, tool: length < parts.length ? parts.slice(length).join('__') : undefined };
  }
  return splitMcpName(name);
}

/** Adds to a rule what its text alone does not say. */
export function resolveRule(servers: KnownServers, rule: ToolRule): ToolRule {
  if (rule.kind !== 'tool' || !rule.name.startsWith('mcp__') || !servers.has(rule.name.slice('mcp__'.length)))
    return rule;
  // `mcp__a__b` means the server a__b, unless the server a is known to have a tool b.
  const isTool = servers.get(splitMcpName(rule.name)?.server ?? '')?.some(({ name }) => name === rule.name);
  return isTool ? rule : { ...rule, name: `${rule.name}__*` };
}
