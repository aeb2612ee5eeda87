import { Document, visit } from 'yaml';
import type { JsonObject } from '../util/data.ts';
import { GUARD_SCRIPT, HOOKS_FOLDER } from './hook-script.ts';

/** Needs escapes, which only double quotes have. On 2.1.358, `---` anywhere in frontmatter ends it, even in quotes. */
const NEEDS_ESCAPES = /---|[\p{Cc}\p{Cs}\u00a0\u2028\u2029\ufeff\ufffe\uffff]/u;

/** What the serialiser leaves raw, and some parser would trip over. */
const LEFT_RAW = /-(?=--)|[\u007f-\u00a0\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Most names and descriptions: words that need no quotes in any YAML, and so no serialiser. */
const PLAIN_WORDS = /^(?!(?:y|n|yes|no|on|off|true|false|null|e[-\d]*)$)[a-z][a-z\d]*(?:(?:-|[,.]? )[a-z\d]+)*\.?$/i;

/** The same for tool names, of which an agent may list thousands. */
const PLAIN_TOOL = /^mcp__\w+(?:-\w+)*$/;

function isPlain(value: unknown): boolean {
  return typeof value === 'string' && (PLAIN_WORDS.test(value) || PLAIN_TOOL.test(value));
}

function escapeCharacter(character: string): string {
  const code = character.charCodeAt(0).toString(16);
  return code.length <= 2 ? `\\x${code}` : `\\u${code}`;
}

/** Mapping entries as YAML that every client reads whole and to the same values. */
export function yamlEntries(entries: JsonObject): string {
  if (Object.values(entries).every((value) => value === undefined)) return '';
  const document = new Document(entries, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    // The guard's handler is the same for up to four events, so it gets one line and leaves the room to the tool lists.
    Map(_key, node): void {
      const command = node.get('command');
      if (typeof command === 'string' && command.includes(`${HOOKS_FOLDER}/${GUARD_SCRIPT}`)) node.flow = true;
    },
    Scalar(_key, node): void {
      if (typeof node.value === 'string' && (NEEDS_ESCAPES.test(node.value) || node.value === '<<'))
        node.type = 'QUOTE_DOUBLE';
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, blockQuote: false })
    .replace(LEFT_RAW, escapeCharacter);
}

/** Like `yamlEntries`, but serialises each distinct entry once: many agents share their tool lists and hooks. */
export function yamlWriter(): (entries: JsonObject) => string {
  const written = new Map<string, string>();
  function entryText([key, value]: [string, unknown]): string {
    if (value === undefined) return '';
    if (isPlain(key) && isPlain(value)) return `${key}: ${value}\n`;
    if (isPlain(key) && Array.isArray(value) && value.length > 0 && value.every(isPlain)) {
      return `${key}:\n  - ${value.join('\n  - ')}\n`;
    }
    const json = JSON.stringify([key, value]);
    const text = written.get(json) ?? yamlEntries({ [key]: value });
    // JSON alone cannot tell null from an infinite number.
    if (!json.includes('null')) written.set(json, text);
    return text;
  }
  return (entries) => Object.entries(entries).map(entryText).join('');
}
