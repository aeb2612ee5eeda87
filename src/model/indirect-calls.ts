// The calls that reach an MCP server under another name than `mcp__server__tool`: the tools of a server that a plugin
// supplies, and the built-in tools that read a server's resources.
import {
  inAnyPlugin,
  mcpSpelling,
  PLUGIN_TOOL_PREFIX,
  RESOURCE_TOOLS,
  splitMcpName,
} from '../clients/claude/facts/tools.ts';
import { getOwn } from '../util/data.ts';
import { matchesStars } from '../util/stars.ts';
import type { Call } from './event.ts';
import type { CallSelector } from './rules.ts';
import { isMcpRead } from './tool-rules/group.ts';
import { matchesAllCalls, rulesAbout, type ToolRule, toolsOf } from './tool-rules/index.ts';

/** What a plugin's tool would be called without the plugin. Any `_` may be the one that ends the plugin's name. */
function namesWithoutPlugin(tool: string): string[] {
  if (!tool.startsWith(PLUGIN_TOOL_PREFIX)) return [];
  const rest = tool.slice(PLUGIN_TOOL_PREFIX.length);
  const owner = rest.slice(0, Math.max(0, rest.indexOf('__')));
  return [...owner.matchAll(/_/g)].map(({ index }) => `mcp__${rest.slice(index + 1)}`);
}

/** The rule's names and globs that say which server they mean. The others match a plugin's tools as they are. */
function serverGlobs(rule: ToolRule): string[] {
  return toolsOf(rule).filter((glob) => /^mcp__[^*]/.test(glob) && !glob.startsWith(PLUGIN_TOOL_PREFIX));
}

function isExcepted({ except = [] }: CallSelector, tool: string): boolean {
  return rulesAbout(except, tool).some((rule) => matchesAllCalls(rule, tool));
}

/** The server, as a name or a glob, all of whose tools the rule matches. */
function wholeServerOf(rule: ToolRule): string | undefined {
  if (rule.kind !== 'tool') return undefined;
  const mcp = splitMcpName(rule.name);
  if (mcp === undefined) return undefined;
  if (rule.name.endsWith('__*') && mcp.tool !== undefined) return rule.name.slice('mcp__'.length, -'__*'.length);
  return mcp.tool === undefined ? mcp.server : undefined;
}

/** Whether `except` means to leave this way of reading open: by its name, by group:mcp-read, or by a glob such as `get_*`. */
function exceptsResources(selector: CallSelector, tool: string, server: string): boolean {
  const likeNames = (getOwn(RESOURCE_TOOLS, tool) ?? []).map((name) => `mcp__${server}__${name}`);
  return (selector.except ?? []).some(isMcpRead) || [tool, ...likeNames].some((name) => isExcepted(selector, name));
}

function coversResources(selector: CallSelector, rule: ToolRule, { tool, input }: Call): boolean {
  const covered = wholeServerOf(rule);
  if (covered === undefined) return false;
  // A listing that names no server lists them all.
  if (typeof input.server !== 'string' || input.server === '') return !exceptsResources(selector, tool, covered);
  const named = mcpSpelling(input.server);
  const servers = namesWithoutPlugin(`mcp__${named}__`).map((name) => name.slice('mcp__'.length, -'__'.length));
  return (
    !exceptsResources(selector, tool, named) &&
    [named, ...servers].some((server) => matchesStars(covered, server) && !exceptsResources(selector, tool, server))
  );
}

/** The index of the entry of `tools` that covers such a call, if one does. */
export function indirectRule(selector: CallSelector, call: Call): number | undefined {
  let index = -1;
  if (Object.hasOwn(RESOURCE_TOOLS, call.tool)) {
    index = selector.tools.findIndex((rule) => coversResources(selector, rule, call));
  } else if (call.tool.startsWith(PLUGIN_TOOL_PREFIX) && !isExcepted(selector, call.tool)) {
    const names = namesWithoutPlugin(call.tool).filter((name) => !isExcepted(selector, name));
    index = selector.tools.findIndex((rule) =>
      serverGlobs(rule).some((glob) => names.some((name) => matchesStars(glob, name))),
    );
  }
  return index === -1 ? undefined : index;
}

/** The tools, as names or globs, of every call for which `indirectRule` may find a rule. */
export function indirectTools(selector: CallSelector): string[] {
  const inPlugins = selector.tools
    .flatMap(serverGlobs)
    .filter((glob) => glob.includes('*') || !isExcepted(selector, glob))
    .map(inAnyPlugin);
  const servers = selector.tools.flatMap((rule) => wholeServerOf(rule) ?? []);
  const readers = Object.keys(RESOURCE_TOOLS).filter((tool) =>
    servers.some((server) => !exceptsResources(selector, tool, server)),
  );
  return [...inPlugins, ...readers];
}
