import { canonicalTool, splitMcpName } from './tools.ts';

/** The entries of a list that may be one string. Separators inside brackets, as in `Agent(a, b)`, do not split. */
export function splitToolList(list: string | readonly string[] | undefined): string[] {
  if (typeof list !== 'string') return [...(list ?? [])];
  const entries: string[] = [];
  let entry = '';
  let depth = 0;
  for (const character of `${list},`) {
    if (character === '(') depth += 1;
    if (character === ')' && depth > 0) depth -= 1;
    if (depth > 0 || !/[\s,]/.test(character)) entry += character;
    else if (entry !== '') {
      entries.push(entry);
      entry = '';
    }
  }
  return entry === '' ? entries : [...entries, entry.slice(0, -1)];
}

/** Whether an entry of `tools` or `disallowedTools` names the tool. Brackets are dropped, and partial globs do nothing. */
export function entryNamesTool(entry: string, tool: string): boolean {
  const name = canonicalTool(entry.includes('(') ? entry.slice(0, entry.indexOf('(')) : entry);
  if (name === tool) return true;
  const mayBeServer = name.endsWith('*') || (tool.startsWith(name) && name.startsWith('mcp__'));
  const mcp = mayBeServer ? splitMcpName(name) : undefined;
  if (mcp === undefined || (mcp.tool !== undefined && mcp.tool !== '*')) return false;
  return tool.startsWith(mcp.server === '*' ? 'mcp__' : `mcp__${mcp.server}__`);
}

export function disallows(disallowedTools: readonly string[], tool: string): boolean {
  // On 2.1.358, stripping Bash also strips Monitor.
  const names = tool === 'Monitor' ? [tool, 'Bash'] : [tool];
  return disallowedTools.some((entry) => names.some((name) => entryNamesTool(entry, name)));
}

/** `mcp__*` strips every MCP tool, but grants none. */
export function allows(tools: readonly string[] | undefined, tool: string): boolean {
  return (
    tools === undefined || tools.some((entry) => entry === '*' || (entry !== 'mcp__*' && entryNamesTool(entry, tool)))
  );
}
