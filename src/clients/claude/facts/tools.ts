export const WRITE_TOOLS = ['Write', 'Edit', 'NotebookEdit', 'MultiEdit'];
export const READ_TOOLS = ['Read', 'Grep', 'Glob'];
export const SHELL_TOOLS = ['Bash', 'Monitor', 'PowerShell'];
export const SPAWN_TOOLS = [
  'Agent',
  'Workflow',
  'CronCreate',
  'ScheduleWakeup',
  'RemoteTrigger',
  'SendMessage',
  'Skill',
];
export const WEB_TOOLS = ['WebFetch', 'WebSearch'];

/** The tools that read the resources of the server in their input, each with what a server would call such a tool. */
export const RESOURCE_TOOLS: Record<string, string[]> = {
  ReadMcpResourceTool: ['get_resource', 'read_resource'],
  ReadMcpResourceDirTool: ['get_resource', 'read_resource', 'list_resources'],
  ListMcpResourcesTool: ['get_resource', 'read_resource', 'list_resources'],
};

/** The server `s` of the plugin `p` has the tools `mcp__plugin_p_s__*`. */
export const PLUGIN_TOOL_PREFIX = 'mcp__plugin_';

/** What 2.1.358 offers in some mode, and older names that people's files still contain. */
export const BUILT_IN_TOOLS = [
  ...WRITE_TOOLS,
  ...READ_TOOLS,
  ...SHELL_TOOLS,
  ...SPAWN_TOOLS,
  ...WEB_TOOLS,
  ...Object.keys(RESOURCE_TOOLS),
  ...`Artifact AskUserQuestion BashOutput CronDelete CronList EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree
      KillShell ListAgents LS LSP McpTaskCheck NotebookRead PushNotification ReportFindings SendUserFile
      TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers`.split(/\s+/),
];

/** The input fields of the tools that people write `input` patterns for. */
export const TOOL_FIELDS: Record<string, string[]> = {
  Write: ['file_path', 'content'],
  Edit: ['file_path', 'content', 'old_string', 'new_string', 'replace_all'],
  MultiEdit: ['file_path', 'content', 'edits'],
  NotebookEdit: ['notebook_path', 'content', 'new_source', 'cell_id', 'cell_type', 'edit_mode'],
  Read: ['file_path', 'offset', 'limit', 'pages'],
  Bash: ['command', 'description', 'timeout', 'run_in_background', 'dangerouslyDisableSandbox'],
  PowerShell: ['command', 'description', 'timeout', 'run_in_background', 'dangerouslyDisableSandbox'],
  Monitor: ['command', 'description', 'timeout_ms', 'persistent', 'ws'],
  WebFetch: ['url', 'prompt', 'offset'],
  WebSearch: ['query', 'allowed_domains', 'blocked_domains'],
  Skill: ['skill', 'args'],
};

/** Task is the old name of Agent. */
export function canonicalTool(name: string): string {
  return name === 'Task' ? 'Agent' : name;
}

/** Claude Code turns dots, spaces and the like in MCP names into `_`. */
export function mcpSpelling(name: string): string {
  return name.replace(/[^A-Za-z0-9_-]/g, '_');
}

/** The glob for the same MCP tools when a plugin supplies their server. */
export function inAnyPlugin(glob: string): string {
  return glob.replace('mcp__', `${PLUGIN_TOOL_PREFIX}*_`);
}

export function splitMcpName(name: string): { server: string; tool: string | undefined } | undefined {
  const [, server, tool] = /^mcp__(.*?)(?:__(.*))?$/s.exec(name) ?? [];
  return server === undefined ? undefined : { server, tool };
}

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

/** `Bash` for `Bash(git *)`. */
export function withoutBrackets(entry: string): string {
  return entry.includes('(') ? entry.slice(0, entry.indexOf('(')) : entry;
}

/** What a `tools` or `disallowedTools` list names. Brackets are dropped, and partial globs do nothing. */
interface ToolList {
  names: Set<string>;
  /** How the tools of each whole server start. `mcp__*` gives `mcp__`. */
  prefixes: string[];
}

/** A list may contain thousands of tools and be asked about each, so it is read once. Nothing changes one afterwards. */
const readLists = new WeakMap<readonly string[], ToolList>();

function readList(entries: readonly string[]): ToolList {
  const known = readLists.get(entries);
  if (known !== undefined) return known;
  const list: ToolList = { names: new Set(), prefixes: [] };
  for (const entry of entries) {
    const name = canonicalTool(withoutBrackets(entry));
    list.names.add(name);
    const mayBeServer = name.startsWith('mcp__') && (name.endsWith('*') || !name.includes('__', 'mcp__'.length));
    const mcp = mayBeServer ? splitMcpName(name) : undefined;
    if (mcp !== undefined && (mcp.tool ?? '*') === '*')
      list.prefixes.push(mcp.server === '*' ? 'mcp__' : `mcp__${mcp.server}__`);
  }
  readLists.set(entries, list);
  return list;
}

export function entryNamesTool(entry: string, tool: string): boolean {
  const { names, prefixes } = readList([entry]);
  return names.has(tool) || prefixes.some((prefix) => tool.startsWith(prefix));
}

export function disallows(disallowedTools: readonly string[], tool: string): boolean {
  const { names, prefixes } = readList(disallowedTools);
  // On 2.1.358, stripping Bash also strips Monitor.
  return (
    names.has(tool) || (tool === 'Monitor' && names.has('Bash')) || prefixes.some((prefix) => tool.startsWith(prefix))
  );
}

/** `mcp__*` strips every MCP tool, but grants none. */
export function allows(tools: readonly string[] | undefined, tool: string): boolean {
  if (tools === undefined) return true;
  const { names, prefixes } = readList(tools);
  return names.has('*') || names.has(tool) || prefixes.some((prefix) => prefix !== 'mcp__' && tool.startsWith(prefix));
}
