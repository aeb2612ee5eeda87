import { createHash } from 'node:crypto';
import { splitMcpName } from '../../claude/facts/tools.ts';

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
