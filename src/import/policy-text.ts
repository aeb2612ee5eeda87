// A policy's data as YAML that a person would want to edit, and the way back from a position to a path.

import { Document, isMap, isNode, isScalar, isSeq, type ParsedNode, visit, type YAMLMap } from 'yaml';
import type { PolicyPath, Position } from '../diagnostics/types.ts';
import { parseYaml } from '../policy/yaml/parse.ts';
import { positionsIn } from '../policy/yaml/positions.ts';
import { keyText } from '../policy/yaml/to-data.ts';
import type { JsonObject } from '../util/data.ts';
import { groupBy } from '../util/data.ts';
import type { Comment } from './layout.ts';

const HEADER = ' yaml-language-server: $schema=generated/policy.schema.json';
const MAX_FLOW_LIST_LENGTH = 80;

/** Only double quotes keep these, and a block loses spaces at the ends of its lines in some editors. */
const NEEDS_ESCAPES = /(?!\n)[\p{Cc}\p{Cs}\u2028\u2029\ufeff]|^\s|[ ]\n|\n[ ]*\n$|\n[ ]+$|^<<$/u;

function spaceOut(map: YAMLMap, from: number): void {
  for (const { key } of map.items.slice(from)) if (isNode(key)) key.spaceBefore = true;
}

function tidy(document: Document): void {
  visit(document, {
    Scalar(key, node): void {
      if (typeof node.value !== 'string') return;
      const isBrokenKey = key === 'key' && node.value.includes('\n');
      if (isBrokenKey || NEEDS_ESCAPES.test(node.value)) node.type = 'QUOTE_DOUBLE';
    },
    Seq(_key, node): void {
      const texts = node.items.map((item) => (isScalar(item) ? String(item.value) : '\n')).join(', ');
      node.flow = texts.length <= MAX_FLOW_LIST_LENGTH && !texts.includes('\n');
    },
    Pair(_key, { key, value }): void {
      if (isScalar(key) && key.value === 'prompt' && isMap(value) && value.has('file')) value.flow = true;
    },
  });
}

export function yamlText(data: JsonObject, shape: (document: Document) => void = () => {}): string {
  const document = new Document(data, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  tidy(document);
  shape(document);
  return document.toString({
    lineWidth: 0,
    flowCollectionPadding: false,
    doubleQuotedAsJSON: true,
    blockQuote: 'literal',
  });
}

function addComment(document: Document, { path, lines }: Comment): void {
  const parent = document.getIn(path.slice(0, -1));
  const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1));
  if (!pair || !isNode(pair.key)) return;
  const before = pair.key.commentBefore ? [pair.key.commentBefore] : [];
  pair.key.commentBefore = [...before, ...lines.map((line) => ` ${line}`)].join('\n');
}

export function policyText(data: JsonObject, comments: readonly Comment[] = []): string {
  const text = yamlText(data, (document) => {
    for (const comment of comments) addComment(document, comment);
    if (isMap(document.contents)) spaceOut(document.contents, ['version', 'name', 'scope'].length);
    for (const section of ['agents', 'skills']) {
      const entries = document.get(section);
      if (isMap(entries)) spaceOut(entries, 1);
    }
  });
  return `#${HEADER}\n${text}`;
}

export interface Place {
  path: PolicyPath;
  atKey: boolean;
}

/** The innermost key or value at a line and column of the policy. */
export function placesIn(text: string): (position: { line: number; column: number }) => Place {
  const positionAt = positionsIn(text);
  const places: (Place & Position)[] = [];
  const add = (node: ParsedNode | null, path: PolicyPath, atKey = false): void => {
    if (node === null) return;
    places.push({ path, atKey, ...positionAt(node.range[0]) });
    if (isSeq(node)) for (const [index, item] of node.items.entries()) add(item, [...path, index]);
    for (const { key, value } of isMap(node) ? node.items : []) {
      const inner = [...path, isScalar(key) ? keyText(key) : ''];
      add(key, inner, true);
      add(value, inner);
    }
  };
  add(parseYaml(text).document?.contents ?? null, []);
  const byLine = groupBy(places, ({ line }) => line);
  return ({ line, column }) => {
    // A position may lie inside a text, even on a later line of it.
    let place = byLine.get(line)?.findLast((candidate) => candidate.column <= column);
    for (let above = line - 1; place === undefined && above > 0; above -= 1) place = byLine.get(above)?.at(-1);
    return { path: place?.path ?? [], atKey: place?.atKey ?? false };
  };
}
