// What a policy and its lock know about MCP servers, and the tool rules that depend on it.
import { mcpSpelling, splitMcpName, splitToolList } from '../clients/claude/facts/tools.ts';
import type { Policy } from '../policy/schema/policy.ts';
import type { LockedTool, ServersLock } from '../policy/servers-lock.ts';
import { groupBy } from '../util/data.ts';
import { isMcpRead } from './tool-rules/group.ts';
import { matchesSomeCalls, rulesAbout, type ToolRule } from './tool-rules/index.ts';

export interface KnownTool {
  /** In full, as rules spell it. */
  name: string;
  /** Absent if only `servers.<name>.tools` lists it. */
  locked?: LockedTool;
  /** Whether it is in group:mcp-read. */
  isReadOnly: boolean;
}

/** By their names as Claude Code spells them. */
export type KnownServers = Map<string, KnownTool[]>;

function fullName(server: string, tool: string): string {
  return `mcp__${server}__${mcpSpelling(tool)}`;
}

/** `p.q` and `p_q` are one tool in Claude Code, and so is `p-q` in pi. It is read-only if each of them is. */
function sharedName(server: string, { name }: LockedTool): string {
  return fullName(server, name).replaceAll('-', '_');
}

export function knownServers(policy: Policy, lock: ServersLock = new Map()): KnownServers {
  const entries: [server: string, tools: KnownTool[]][] = Object.entries(policy.servers).map(([name, { tools }]) => {
    const server = mcpSpelling(name);
    return [server, splitToolList(tools).map((tool) => ({ name: fullName(server, tool), isReadOnly: false }))];
  });
  const mayWrite = new Set(
    [...lock].flatMap(([server, tools]) =>
      tools.filter(({ readOnlyHint }) => !readOnlyHint).map((tool) => sharedName(server, tool)),
    ),
  );
  for (const [server, tools] of lock) {
    const known = tools.map((locked) => ({
      name: fullName(server, locked.name),
      locked,
      isReadOnly: !mayWrite.has(sharedName(server, locked)),
    }));
    entries.push([server, known]);
  }
  const servers: KnownServers = new Map();
  for (const [server, lists] of groupBy(entries, ([name]) => name)) {
    const byName = new Map(lists.flatMap(([, tools]) => tools).map((tool) => [tool.name, tool]));
    servers.set(server, [...byName.values()]);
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

function readOnlyTools(servers: KnownServers, within: readonly ToolRule[] | undefined): string[] {
  const names = [...servers.values()].flat().flatMap(({ name, isReadOnly }) => (isReadOnly ? [name] : []));
  if (within === undefined) return names;
  return names.filter((name) => rulesAbout(within, name).some((rule) => matchesSomeCalls(rule, name)));
}

/** Adds to a rule what its text alone does not say. For an entry of `except`, `within` is the `tools` beside it. */
export function resolveRule(servers: KnownServers, rule: ToolRule, within?: readonly ToolRule[]): ToolRule {
  if (rule.kind === 'group' && isMcpRead(rule)) return { ...rule, members: readOnlyTools(servers, within) };
  if (rule.kind !== 'tool' || !rule.name.startsWith('mcp__') || !servers.has(rule.name.slice('mcp__'.length)))
    return rule;
  // `mcp__a__b` means the server a__b, unless the server a is known to have a tool b.
  const isTool = servers.get(splitMcpName(rule.name)?.server ?? '')?.some(({ name }) => name === rule.name);
  return isTool ? rule : { ...rule, name: `${rule.name}__*` };
}

/** `tool` for `mcp__server__tool`. */
export function shortName(server: string, tool: string): string {
  return tool.slice(`mcp__${server}__`.length);
}
