import { canonicalTool, splitMcpName } from '../../clients/claude/facts/tools.ts';
import { type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { matchesStars } from '../../util/escape.ts';
import { nearest, nearMiss, suggest } from '../../util/suggest.ts';
import type { LintContext } from './context.ts';

/** A server need not be listed, so only a name that is very like a listed one counts as a typo. */
function misspeltServer({ servers }: LintContext, server: string): string | undefined {
  if (servers.has(server) || server.includes('*')) return undefined;
  return nearMiss(server, servers.keys(), server.length >= 8 ? 2 : 1);
}

/** Checks a tool's name, a server's name or a glob against what the policy knows. */
export function toolNameProblems(context: LintContext, path: PolicyPath, name: string): Problem[] {
  if (context.tools.has(canonicalTool(name))) return [];
  const known = [...context.tools];
  const isGlob = name.includes('*');
  if (isGlob && known.some((tool) => matchesStars(name, tool))) return [];
  const unknown = (hint: string): Problem[] => [problem('unknown-tool', path, `Unknown tool "${name}".`, hint)];

  const mcp = splitMcpName(name);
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
  if (mcp.tool === undefined || !context.servers.get(mcp.server)) return [];
  const listIt = `If the server has it, add it to servers.${mcp.server}.tools.`;
  if (isGlob) return [problem('rule-matches-nothing', path, `"${name}" matches no listed tool of the server.`, listIt)];
  const prefix = `mcp__${mcp.server}__`;
  const near = nearest(
    mcp.tool,
    known.filter((tool) => tool.startsWith(prefix)).map((tool) => tool.slice(prefix.length)),
  );
  return unknown(near === undefined ? listIt : `Did you mean "${prefix}${near}"?`);
}
