// How Claude Code 2.1.358 reads the top of an agent or skill file.
import { parseDocument } from 'yaml';
import { isObject, type JsonObject } from '../../text/data.ts';

export interface Frontmatter {
  values: JsonObject;
  /** The exact text after the closing line. */
  body: string;
  /** The YAML is invalid as it stands, and the client reads it only at its second try. */
  repaired: boolean;
}

/** The first `---` closes the block, even in the middle of a line. */
const BLOCK = /^\ufeff?---[^\S\n]*\n([\s\S]*?)---(?:[ \t]*\r?\n)?/;

function parse(yaml: string): JsonObject | undefined {
  const document = parseDocument(yaml, { uniqueKeys: false, merge: true, logLevel: 'silent' });
  if (document.errors.length > 0) return undefined;
  try {
    const values: unknown = document.toJS() ?? {};
    return isObject(values) ? values : undefined;
  } catch {
    // An alias without its anchor, or too many of them.
    return undefined;
  }
}

function quoteLine(line: string): string {
  const [, key, value] = /^([a-zA-Z_-]+):\s+(.+)$/.exec(line) ?? [];
  if (value === undefined || /^(".*"|'.*')$/.test(value) || !/[{}[\]*&#!|>%@`]|: /.test(value)) return line;
  return `${key}: "${value.replace(/["\\]/g, '\\$&')}"`;
}

/** Undefined if the client sees no usable frontmatter. */
export function readFrontmatter(text: string): Frontmatter | undefined {
  const [block, yaml] = BLOCK.exec(text) ?? [];
  if (block === undefined || yaml === undefined) return undefined;
  const strict = parse(yaml);
  const values = strict ?? parse(yaml.split(/\r?\n/).map(quoteLine).join('\n'));
  return values && { values, body: text.slice(block.length), repaired: strict === undefined };
}
