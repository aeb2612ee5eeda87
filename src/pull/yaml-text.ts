// Brings YAML text to new data. Printing a whole document would respace its comments and brackets, so only the
// nodes that changed are printed, and put in at the ranges that the document gives for the old ones.
import { diffArrays } from 'diff';
import { Document, isMap, isNode, isScalar, isSeq, type ParsedNode, type Scalar, visit, type YAMLMap } from 'yaml';
import { yamlText } from '../import/layout.ts';
import { parseYaml } from '../policy/yaml/parse.ts';
import { isMergeKey, keyText, toData } from '../policy/yaml/to-data.ts';
import { getOwn, isObject, type JsonObject } from '../util/data.ts';
import { canonical } from '../util/digest.ts';

interface Splice {
  start: number;
  end: number;
  text: string;
}

/** One pair of a mapping, or one item of a list. */
interface Member {
  /** Where its key starts. In a block list, where its dash is. */
  start: number;
  /** Where its value ends, before any line break. */
  end: number;
  key?: Scalar.Parsed;
  node: ParsedNode | null;
  before: unknown;
  /** Undefined if it goes. */
  after: unknown;
}

/** A pair as a mapping of one key, or an item as a list of one, which goes before the member at `index`. */
interface Addition {
  index: number;
  data: JsonObject | unknown[];
}

interface Members {
  members: Member[];
  additions: Addition[];
}

function lineStart(text: string, offset: number): number {
  return text.lastIndexOf('\n', offset - 1) + 1;
}

/** Where the line's break starts. */
function lineEnd(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  if (end === -1) return text.length;
  return text[end - 1] === '\r' ? end - 1 : end;
}

function indentAt(text: string, offset: number): string {
  return ' '.repeat(offset - lineStart(text, offset));
}

function endOf(text: string, node: ParsedNode): number {
  const last = (isMap(node) || isSeq(node)) && !node.flow ? node.items.at(-1) : undefined;
  if (last !== undefined) return endOf(text, isNode(last) ? last : (last.value ?? last.key));
  let end = node.range[1];
  while (end > node.range[0] && /[\r\n]/.test(text[end - 1] ?? '')) end -= 1;
  return end;
}

function pairsOf(text: string, node: YAMLMap.Parsed, before: JsonObject, after: JsonObject): Members {
  const members: Member[] = [];
  const written = new Set<string>();
  for (const { key, value } of node.items) {
    const place = { start: key.range[0], end: endOf(text, value ?? key), node: value };
    if (!isScalar(key) || isMergeKey(key)) {
      members.push({ ...place, before: null, after: null });
      continue;
    }
    written.add(keyText(key));
    members.push({ ...place, key, before: getOwn(before, keyText(key)), after: getOwn(after, keyText(key)) });
  }
  // A key that `<<` supplies is overridden by a key of its own.
  const additions = Object.entries(after)
    .filter(([key, value]) => !written.has(key) && !(Object.hasOwn(before, key) && isSame(before[key], value)))
    .map(([key, value]) => ({ index: members.length, data: { [key]: value } }));
  return { members, additions };
}

function itemsOf(text: string, nodes: ParsedNode[], isFlow: boolean, before: unknown[], after: unknown[]): Members {
  const members = nodes.map((node, index): Member => {
    const start = isFlow ? node.range[0] : dashBefore(text, node.range[0]);
    return { start, end: endOf(text, node), node, before: before[index], after: undefined };
  });
  const additions: Addition[] = [];
  const values = after.values();
  let index = 0;
  let removed: Member[] = [];
  for (const part of diffArrays(before.map(canonical), after.map(canonical))) {
    // An item that replaces a removed one is taken as an edit of it.
    const old = part.added ? removed : members.slice(index, index + part.count);
    if (!part.added) index += part.count;
    removed = part.removed ? old : [];
    for (let at = 0; at < part.count && !part.removed; at += 1) {
      const [member, { value }] = [old[at], values.next()];
      if (member === undefined) additions.push({ index, data: [value] });
      else member.after = value;
    }
  }
  return { members, additions };
}

function dashBefore(text: string, offset: number): number {
  for (let start = lineStart(text, offset); start > 0; start = lineStart(text, start - 1)) {
    const dashes = /^(?: *-(?=\s))+/.exec(text.slice(start, Math.min(offset, lineEnd(text, start) + 1)));
    if (dashes !== null) return start + dashes[0].length - 1;
  }
  return offset;
}

function isSame(left: unknown, right: unknown): boolean {
  return canonical(left) === canonical(right);
}

function flowText(value: unknown, like?: ParsedNode | null): string {
  // Inside brackets, so that a comma or a bracket in a string gets its quotes.
  const document = new Document([value], { aliasDuplicateObjects: false, compat: 'yaml-1.1', flow: true });
  visit(document, {
    Scalar(_key, node): void {
      if (typeof node.value !== 'string') return;
      if (/[\p{Cc}\u2028\u2029\ufeff]/u.test(node.value)) node.type = 'QUOTE_DOUBLE';
      else if (isScalar(like) && like.type?.startsWith('QUOTE')) node.type = like.type;
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true }).slice(1, -2);
}

/** The lines of a pair or an item, of which all but the first get `indent`. */
function blockText(data: Addition['data'], indent: string): string {
  const text = yamlText(data, (document) => {
    if (isSeq(document.contents)) document.contents.flow = false;
  });
  return text.slice(0, -1).replace(/\n(?=.)/g, `\n${indent}`);
}

/** Keeps the indentation of a block of text, so that its unchanged lines stay as they are. */
function indentedLike(text: string, { start, node }: Member, printed: string): string {
  if (!isScalar(node) || !node.type?.startsWith('BLOCK') || !/\|-?\n/.test(printed)) return printed;
  const old = /\n( +)\S/.exec(text.slice(node.range[0], node.range[1]))?.[1];
  return old === undefined ? printed : printed.replaceAll(`\n${indentAt(text, start)}  `, `\n${old}`);
}

function replacement(text: string, member: Member, isFlow: boolean): Splice {
  const { start, end, key, node, after } = member;
  const isQuoted =
    isScalar(node) && node.type?.startsWith('QUOTE') && typeof after === 'string' && !after.includes('\n');
  const isInline = isFlow || isQuoted || ((isMap(node) || isSeq(node)) && node.flow);
  if (isInline && node !== null && node.range[0] < end)
    return { start: node.range[0], end, text: flowText(after, node) };
  const data = key === undefined ? [after] : { [keyText(key)]: after };
  if (isFlow) return { start, end, text: flowText(data).slice(1, -1) };

  let printed = indentedLike(text, member, blockText(data, indentAt(text, start)));
  if (node?.anchor !== undefined) printed = printed.replace(/^-|:(?=\s)/, (mark) => `${mark} &${node.anchor}`);
  // The comment on its first line stays on the first line.
  const hasOneLine = lineEnd(text, start) >= end;
  const head = hasOneLine ? text.slice(end, lineEnd(text, end)) : text.slice(start, lineEnd(text, start));
  const comment = /\s+#.*/.exec(head)?.[0] ?? '';
  return { start, end: lineEnd(text, end), text: printed.replace(/$/m, () => comment) };
}

/** Takes whole lines if the member has them to itself. */
function removal(text: string, { start, end }: Member, next: Member | undefined): Splice {
  const [from, to] = [lineStart(text, start), lineEnd(text, end)];
  const hasOwnLines = text.slice(from, start).trim() === '' && /^\s*,?\s*(#.*)?$/.test(text.slice(end, to));
  if (hasOwnLines) return { start: from === 0 ? 0 : lineEnd(text, from - 1), end: to, text: '' };
  return { start, end: next?.start ?? end, text: '' };
}

function insertion(
  text: string,
  kept: Member[],
  next: Member | undefined,
  data: Addition['data'],
  isFlow: boolean,
): Splice {
  const last = kept.at(-1) ?? { start: 0, end: 0 };
  const { start } = next ?? last;
  const indent = indentAt(text, start);
  const isOnOwnLine = text.slice(lineStart(text, start), start).trim() === '';
  const separator = isFlow ? `,${isOnOwnLine ? `\n${indent}` : ' '}` : `\n${indent}`;
  const printed = isFlow ? flowText(data).slice(1, -1) : blockText(data, indent);
  if (next !== undefined) return { start, end: start, text: printed + separator };
  const end = isFlow ? last.end : lineEnd(text, last.end);
  return { start: end, end, text: separator + printed };
}

/** Undefined if the node has to be replaced whole. */
function splicesIn(text: string, node: ParsedNode | null, before: unknown, after: unknown): Splice[] | undefined {
  let found: Members;
  if (isMap(node) && isObject(before) && isObject(after)) found = pairsOf(text, node, before, after);
  else if (isSeq(node) && Array.isArray(before) && Array.isArray(after))
    found = itemsOf(text, node.items, node.flow === true, before, after);
  else return undefined;
  const { members, additions } = found;
  const isFlow = node.flow === true;
  const kept = members.filter((member) => member.after !== undefined);
  const last = kept.at(-1);
  if (last === undefined) return undefined;

  const splices = additions.map(({ index, data }) => {
    const next = members.slice(index).find((member) => member.after !== undefined);
    return insertion(text, kept, next, data, isFlow);
  });
  for (const [index, member] of members.entries()) {
    if (member.after === undefined) {
      const isAfterLast = isFlow && member.start > last.end && lineEnd(text, last.end) >= member.start;
      splices.push(
        isAfterLast ? { start: last.end, end: member.end, text: '' } : removal(text, member, members[index + 1]),
      );
    } else if (!isSame(member.before, member.after)) {
      const inner = splicesIn(text, member.node, member.before, member.after) ?? [replacement(text, member, isFlow)];
      // What is added to the last member goes before what is added after it.
      splices.unshift(...inner);
    }
  }
  return splices;
}

function withSplices(text: string, splices: Splice[]): string {
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  let result = '';
  let offset = 0;
  for (const splice of splices.sort((left, right) => left.start - right.start || left.end - right.end)) {
    result += text.slice(offset, Math.max(offset, splice.start)) + splice.text.replaceAll('\n', lineBreak);
    offset = Math.max(offset, splice.end);
  }
  return result + text.slice(offset);
}

function read(text: string): { root: ParsedNode | null; data: unknown } {
  const root = parseYaml(text).document?.contents ?? null;
  return { root, data: toData(root, text).data };
}

/**
 * `text` is valid YAML, and both its data and the changed data are mappings that share a key.
 * Undefined if anchors keep the text from having exactly the changed data.
 */
export function editYaml(text: string, change: (data: unknown) => unknown): string | undefined {
  let [result, found] = [text, read(text)];
  const wanted = change(found.data);
  // An edit to an anchor also changes its aliases. The second pass gives them their old value back.
  for (let pass = 0; pass < 2; pass += 1) {
    result = withSplices(result, splicesIn(result, found.root, found.data, wanted) ?? []);
    found = read(result);
    if (isSame(found.data, wanted)) return result;
  }
  return undefined;
}
