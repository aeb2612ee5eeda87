// How Claude Code 2.1.358 finds agent and skill files and reads their frontmatter. Tests check this against it.
import { posix } from 'node:path';
import { Lexer, Parser, parseDocument } from 'yaml';
import { isObject, type JsonObject } from '../../../util/data.ts';

/** Whether Claude Code loads an agent from this path in its folder. Subfolders are fine. */
export function isAgentPath(path: string): boolean {
  return /^agents\/.+\.md$/s.test(posix.normalize(path));
}

/** The name of the skill that Claude Code loads from this path. It finds none in a grouping subfolder. */
export function skillNameAt(path: string): string | undefined {
  return /^skills\/([^/]+)\/SKILL\.md$/.exec(posix.normalize(path))?.[1];
}

export interface Frontmatter {
  values: JsonObject;
  /** The exact text after the closing line. If that line contains more than `---`, the rest of it comes first. */
  body: string;
  /** The YAML is invalid as it stands, and Claude Code reads it only at its second try. */
  repaired: boolean;
}

/** The first `---` closes the block, even in the middle of a line. */
const BLOCK = /^\ufeff?(---[^\S\n]*\n[\s\S]*?)---(?:[ \t]*\r?\n)?/;

const MAX_NESTING = 200;

/** Brackets that never close overflow the library's stack in a way that can abort Node. */
function isTooNested(yaml: string): boolean {
  if (yaml.split(/[[{?:-]/).length < MAX_NESTING) return false;
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(yaml)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > MAX_NESTING) return true;
  }
  return false;
}

function parse(yaml: string, uniqueKeys = false): unknown {
  if (isTooNested(yaml)) return undefined;
  try {
    const options = { uniqueKeys, merge: true, resolveKnownTags: false, logLevel: 'silent' } as const;
    const document = parseDocument(yaml, options);
    return document.errors.length > 0 ? undefined : (document.toJS() ?? {});
  } catch {
    // An alias without its anchor, or too many aliases.
    return undefined;
  }
}

/** An alias inside its own anchor makes a cycle. */
function isAcyclic(value: unknown): boolean {
  try {
    return JSON.stringify(value) !== undefined;
  } catch {
    return false;
  }
}

function needsQuotes(value: string): boolean {
  if (/^(".*"|'.*')$/.test(value) || !/^,|[{}[\]*&#!|>%@`]|: /.test(value)) return false;
  return !/^["'[]/.test(value) || isObject(parse(value) ?? {});
}

function repairLine(line: string): string {
  const [, start, value] = /^([a-zA-Z_-]+:\s+)(\S.*)$/.exec(line) ?? [];
  if (value !== undefined && needsQuotes(value)) return `${start}"${value.replace(/["\\]/g, '\\$&')}"`;
  return line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
}

/** Claude Code's second try. It repairs single lines only, and breaks every block scalar on the way. */
export function repairYaml(yaml: string): string {
  return yaml.split(/\r?\n/).map(repairLine).join('\n');
}

/** The YAML, from the opening line on, and what follows it. Undefined if the file opens or closes no frontmatter. */
export function splitFrontmatter(text: string): { yaml: string; body: string } | undefined {
  const [block, yaml] = BLOCK.exec(text) ?? [];
  return block === undefined || yaml === undefined ? undefined : { yaml, body: text.slice(block.length) };
}

/** Undefined if Claude Code sees no usable frontmatter. */
export function readFrontmatter(text: string): Frontmatter | undefined {
  const parts = splitFrontmatter(text);
  if (parts === undefined) return undefined;
  const strict = parse(parts.yaml);
  const values = strict ?? parse(repairYaml(parts.yaml));
  if (!isObject(values) || !isAcyclic(values)) return undefined;
  return { values, body: parts.body, repaired: strict === undefined };
}

/** Whether Claude Code drops a value, because its key is given again. */
export function hasRepeatedKey(yaml: string): boolean {
  const readable = [yaml, repairYaml(yaml)].find((text) => parse(text) !== undefined);
  return readable !== undefined && parse(readable, true) === undefined;
}

/** The boolean fields of each kind of file, and the words that Claude Code takes for their values. */
export const FLAGS = {
  agents: { keys: ['background', 'omitClaudeMd'], yes: /^true$/, no: /^false$/ },
  skills: {
    keys: ['disable-model-invocation', 'user-invocable', 'background'],
    yes: /^(true|yes|on|1)$/i,
    no: /^(false|no|off|0)$/i,
  },
};

/** How Claude Code reads the value of a boolean field. Undefined if it ignores the value. */
export function readFlag(kind: keyof typeof FLAGS, value: unknown): boolean | undefined {
  if (typeof value === 'object') return undefined;
  if (FLAGS[kind].yes.test(String(value))) return true;
  return FLAGS[kind].no.test(String(value)) ? false : undefined;
}
