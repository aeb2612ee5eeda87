// Names of tools, and the lists in frontmatter that grant or strip them.
import { canonicalTool, mcpSpelling, splitMcpName, withoutBrackets } from '../../clients/claude/facts/tools.ts';
import { type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { splitKnownName } from '../../model/servers.ts';
import { type At, entriesAt } from '../../policy/walk.ts';
import { matchesStars } from '../../util/stars.ts';
import { nearest, nearMiss, suggest } from '../../util/suggest.ts';
import type { LintContext } from './index.ts';

/** A server need not be listed, so only a name that is very like a listed one counts as a typo. */
function misspeltServer({ servers, policy }: LintContext, server: string): string | undefined {
  if (servers.has(server) || server.includes('*')) return undefined;
  return nearMiss(server, Object.keys(policy.servers).map(mcpSpelling), server.length >= 8 ? 2 : 1);
}

/** Checks a tool's name, a server's name or a glob against what the policy knows. */
export function toolNameProblems(context: LintContext, path: PolicyPath, name: string): Problem[] {
  if (context.tools.has(canonicalTool(name))) return [];
  const known = [...context.tools];
  const isGlob = name.includes('*');
  if (isGlob && known.some((tool) => matchesStars(name, tool))) return [];
  const unknown = (hint: string): Problem[] => [problem('unknown-tool', path, `Unknown tool "${name}".`, hint)];

  const mcp = splitKnownName(context.servers, name);
  if (mcp === undefined) {
    if (name.startsWith('*') || name === 'mcp*') return [];
    const served =
      known.find((tool) => tool.endsWith(`__${name}`)) ?? (context.servers.has(name) ? `mcp__${name}` : undefined);
    if (served !== undefined) return unknown(`Did you mean "${served}"?`);
    return unknown(
      suggest(name, known, 'An MCP tool is spelled mcp__server__tool. List a newer built-in tool under "extraTools".'),
    );
  }
  const meant = misspeltServer(context, mcp.server);
  if (meant !== undefined) {
    const corrected = `mcp__${meant}${mcp.tool === undefined ? '' : `__${mcp.tool}`}`;
    return unknown(`Did you mean "${corrected}"? If "${mcp.server}" is another server, list it under "servers".`);
  }
  if (mcp.tool === undefined || !context.servers.get(mcp.server)?.length) return [];
  // A list that is typed by hand often has only the tools that write, and these usual exceptions are no typos.
  const isUsualException = path[2] === 'except' && /^(get|list|search|read)_\*$/.test(mcp.tool);
  if (isUsualException && !context.project.lock?.has(mcp.server)) return [];
  const listIt = context.project.lock?.has(mcp.server)
    ? `If the server has it now, run "bylaw servers sync". To name it all the same, add it to servers.${mcp.server}.tools.`
    : `If the server has it, add it to servers.${mcp.server}.tools.`;
  if (isGlob) return [problem('rule-matches-nothing', path, `"${name}" matches no listed tool of the server.`, listIt)];
  const prefix = `mcp__${mcp.server}__`;
  const near = nearest(
    mcp.tool,
    known.filter((tool) => tool.startsWith(prefix)).map((tool) => tool.slice(prefix.length)),
  );
  return unknown(near === undefined ? listIt : `Did you mean "${prefix}${near}"?`);
}

function bracketProblem({ path, value }: At<string>, tool: string, grants: boolean): Problem {
  if (grants && canonicalTool(tool) === 'Agent') {
    const hint = 'To limit whom it starts, use a capability with "tools: [group:spawn]" and "except: [Agent(name)]".';
    return problem('agent-list-ignored', path, `"${value}" limits only a main session that runs as this agent.`, hint);
  }
  const message = `Claude Code reads "${value}" as plain ${tool}, and ${grants ? 'grants' : 'strips'} all of it.`;
  const rule = grants
    ? `"tools: [${tool === 'Bash' ? 'group:shell' : tool}]" and "except: [${value}]"`
    : `"tools: [${value}]"`;
  return problem('scoped-native-tool', path, message, `Define a capability with ${rule} instead.`);
}

/** One entry of a list that grants or strips tools by exact name. */
function nativeEntryProblems(context: LintContext, entry: At<string>, grants: boolean): Problem[] {
  const { path, value } = entry;
  const scoped = /^([\w-]+)\(/.exec(value)?.[1];
  if (scoped !== undefined) return [bracketProblem(entry, scoped, grants)];
  if (value.startsWith('group:')) {
    return [
      problem(
        'unknown-tool',
        path,
        `Claude Code does not know "${value}".`,
        'Groups work only in capabilities and checks.',
      ),
    ];
  }
  const mcp = splitMcpName(value);
  if (value === (grants ? '*' : 'mcp__*')) return [];
  if (value.includes('*') && (mcp?.tool !== '*' || mcp.server.includes('*'))) {
    const hint = 'Name each tool or a whole server, or use a capability, where globs work.';
    return [problem('dead-tool-pattern', path, `Claude Code silently ignores "${value}" in this list.`, hint)];
  }
  const name = value.replace(/__\*$/, '');
  if (mcp !== undefined && mcpSpelling(name) !== name) {
    return [problem('unknown-tool', path, `No tool can be called "${value}".`, `Did you mean "${mcpSpelling(name)}"?`)];
  }
  return toolNameProblems(context, path, name);
}

/** One entry of an agent's or skill's tool list, under its own key or under `extra`. */
export function listEntryProblems(context: LintContext, key: string, entry: At<string>): Problem[] {
  // These are permission rules, where brackets do work.
  if (key === 'allowed-tools') return toolNameProblems(context, entry.path, withoutBrackets(entry.value));
  return nativeEntryProblems(context, entry, key === 'tools');
}

export function nativeListProblems(context: LintContext): Problem[] {
  const { agents, skills } = context.policy;
  const check = (path: PolicyPath, key: string, list: string | string[] | undefined): Problem[] =>
    entriesAt([...path, key], list).flatMap((entry) => listEntryProblems(context, key, entry));
  return [
    ...Object.entries(agents).flatMap(([name, agent]) =>
      (['tools', 'disallowedTools'] as const).flatMap((key) => check(['agents', name], key, agent[key])),
    ),
    ...Object.entries(skills).flatMap(([name, skill]) =>
      (['disallowed-tools', 'allowed-tools'] as const).flatMap((key) => check(['skills', name], key, skill[key])),
    ),
  ];
}
