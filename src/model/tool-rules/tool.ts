// `Write`, `mcp__server`, `mcp__server__get_*`: every call of the tools with that name.
import { canonicalTool, splitMcpName } from '../../clients/claude/facts/tools.ts';
import { type BadRule, badRule, type RuleKind, type RuleText } from './kind.ts';

export interface NameRule {
  kind: 'tool';
  /** May contain `*`. */
  name: string;
}

export function parseName({ text, tool }: RuleText): NameRule | BadRule | undefined {
  if (tool !== undefined || text.startsWith('group:')) return undefined;
  if (/[()]/.test(text)) {
    return badRule(`"${text}" has an unmatched bracket.`, 'In a [list], put a rule that contains a comma in quotes.');
  }
  if (!/^[\w*-]+$/.test(text)) {
    const hint = 'Only * is special, and Claude Code spells dots and spaces in MCP names as _.';
    return badRule(`No tool can be called "${text}".`, hint);
  }
  const mcp = splitMcpName(text);
  if (mcp?.server === '' || mcp?.tool === '') {
    return badRule(`"${text}" is incomplete.`, 'Write mcp__server or mcp__server__tool.');
  }
  const isServer = mcp !== undefined && mcp.tool === undefined && !text.endsWith('*');
  return { kind: 'tool', name: isServer ? `${text}__*` : canonicalTool(text) };
}

export const nameKind: RuleKind<NameRule> = {
  tools: ({ name }) => [name],
  matchesAllCalls: () => true,
  matchesCall: () => true,
  includes: (wide, narrow) => wide.name === narrow.name,
};
