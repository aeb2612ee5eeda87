// Parses settings.json, and keeps its syntax tree so that it can be edited in place.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { isObject, type JsonObject } from '../../util/data.ts';

/** A settings file as data that may be changed in place, and then printed in the layout that it had. */
export interface SettingsDocument {
  text: string;
  data: JsonObject;
  /** Where each object and list of the data is in the text. */
  nodes: WeakMap<object, Node>;
}

export interface InvalidSettings {
  /** Completes a sentence whose subject is the file. */
  problem: string;
  /** Of a syntax error. */
  offset?: number;
}

const MAX_DEPTH = 200;

const PROBLEMS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidCommentToken: 'JSON has no comments',
  PropertyNameExpected: 'a key in double quotes is expected; is there a comma too many?',
  ValueExpected: 'a value is expected; is there a comma too many?',
  CommaExpected: 'a comma is expected',
  ColonExpected: 'a colon is expected',
  CloseBraceExpected: 'a "}" is expected',
  CloseBracketExpected: 'a "]" is expected',
  UnexpectedEndOfString: 'a string does not end',
};

function describeError(text: string, { error, offset }: ParseError): string {
  const lines = text.slice(0, offset).split('\n');
  const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  return `is not valid JSON at ${place} (${PROBLEMS[printParseErrorCode(error)] ?? 'this text is not expected'})`;
}

/** An object in which `__proto__` and `constructor` are keys like any other. */
export function emptyObject(): JsonObject {
  return Object.create(null);
}

function toData(node: Node, nodes: SettingsDocument['nodes']): unknown {
  const { type, children = [] } = node;
  if (type !== 'object' && type !== 'array') return node.value;
  const data = type === 'array' ? children.map((child) => toData(child, nodes)) : emptyObject();
  if (isObject(data)) {
    for (const [key, value] of children.map((property) => property.children ?? [])) {
      if (key !== undefined && value !== undefined) data[key.value] = toData(value, nodes);
    }
  }
  nodes.set(data, node);
  return data;
}

/** Checked before parsing, which would overflow the stack. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  for (const [token] of text.matchAll(/"(?:[^"\\\n]+|\\.)*"?|[[\]{}]/g)) {
    if (token === '[' || token === '{') depth += 1;
    if (token === ']' || token === '}') depth -= 1;
    if (depth > MAX_DEPTH) return true;
  }
  return false;
}

/** As strict as Claude Code. A blank file is an empty object. */
export function parseSettings(given: string): SettingsDocument | InvalidSettings {
  const text = given.trim() === '' ? '{}\n' : given;
  if (isTooDeep(text)) return { problem: `is nested over ${MAX_DEPTH} deep` };
  const errors: ParseError[] = [];
  // A space replaces the byte-order mark, which keeps the offsets right.
  const root = parseTree(text.replace(/^\ufeff/, ' '), errors, { disallowComments: true });
  if (errors[0] !== undefined) return { problem: describeError(text, errors[0]), offset: errors[0].offset };
  const nodes = new WeakMap<object, Node>();
  const data = root && toData(root, nodes);
  return isObject(data) ? { text, data, nodes } : { problem: 'does not contain a JSON object' };
}
