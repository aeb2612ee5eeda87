// Prints changed data over its syntax tree, so that all else keeps its bytes. The `modify` of jsonc-parser would
// reformat the neighbours of each edit, and parse the file again for the next.
import type { Node } from 'jsonc-parser';
import type { SettingsDocument } from '../../clients/claude/settings-file.ts';
import { isObject, type JsonObject } from '../../util/data.ts';

interface Printer extends SettingsDocument {
  newline: string;
  /** One level of indentation. */
  level: string;
}

/** An item of a list or a property of an object. */
interface Member {
  /** Its position among the children that the container had, if it is one of them. */
  index?: number;
  print(indent: string | undefined): string;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function nodeOf({ nodes }: Printer, value: unknown): Node | undefined {
  return typeof value === 'object' && value !== null ? nodes.get(value) : undefined;
}

function listMembers(printer: Printer, list: unknown[], children: Node[]): Member[] {
  const indexes = new Map<unknown, number[]>();
  for (const [index, child] of children.entries()) {
    const key: unknown = child.children === undefined ? child.value : child;
    indexes.set(key, [...(indexes.get(key) ?? []), index]);
  }
  return list.map((item) => {
    const index = indexes.get(nodeOf(printer, item) ?? item)?.shift();
    return { index, print: (indent) => printValue(printer, item, children[index ?? -1], indent) };
  });
}

function objectMembers(printer: Printer, object: JsonObject, children: Node[]): Member[] {
  const { text } = printer;
  const lastIndex = new Map(children.map((property, index) => [property.children?.[0]?.value, index]));
  const kept: Member[] = [];
  for (const [index, property] of children.entries()) {
    const [key, value] = property.children ?? [];
    if (key === undefined || value === undefined || !Object.hasOwn(object, key.value)) continue;
    const head = text.slice(key.offset, value.offset);
    // Of two equal keys the last counts. The first stays as it is.
    if (lastIndex.get(key.value) !== index) kept.push({ index, print: () => text.slice(key.offset, endOf(value)) });
    else kept.push({ index, print: (indent) => head + printValue(printer, object[key.value], value, indent) });
  }
  const added = Object.keys(object)
    .filter((key) => !lastIndex.has(key))
    .map(
      (key): Member => ({
        print: (indent) =>
          `${JSON.stringify(key)}:${indent === undefined ? '' : ' '}${printValue(printer, object[key], undefined, indent)}`,
      }),
    );
  return [...kept, ...added];
}

/** The indentation that a separator ends in. Undefined if it contains no line break. */
function indentAfter(separator: string): string | undefined {
  return /\n([ \t]*)$/.exec(separator)?.[1];
}

function printContainer(printer: Printer, node: Node, members: Member[], indent: string | undefined): string {
  const { text, newline, level } = printer;
  const { children = [] } = node;
  const [open, close] = node.type === 'array' ? '[]' : '{}';
  if (members.length === 0) return children.length === 0 ? text.slice(node.offset, endOf(node)) : `${open}${close}`;
  const separators = [...children.map(({ offset }) => offset), endOf(node) - 1].map((end, index) => {
    const previous = children[index - 1];
    return text.slice(previous === undefined ? node.offset + 1 : endOf(previous), end);
  });
  const fresh = indent === undefined ? ['', ''] : [newline + indent + level, newline + indent];
  const [lead = '', tail = ''] = children.length === 0 ? fresh : [separators[0], separators.at(-1)];
  const usual = children.length > 1 ? separators.at(-2) : `,${lead || (indent === undefined ? '' : ' ')}`;
  const parts = members.map(({ index, print }, position) => {
    const separator = position === 0 ? lead : ((index ? separators[index] : usual) ?? ',');
    return separator + print(indentAfter(separator) ?? indent);
  });
  return `${open}${parts.join('')}${tail}${close}`;
}

/** `indent` is that of the line on which the value starts, or undefined in a file of one line. */
function printValue(printer: Printer, value: unknown, old: Node | undefined, indent: string | undefined): string {
  const node = nodeOf(printer, value);
  if (node !== undefined && Array.isArray(value))
    return printContainer(printer, node, listMembers(printer, value, node.children ?? []), indent);
  if (node !== undefined && isObject(value))
    return printContainer(printer, node, objectMembers(printer, value, node.children ?? []), indent);
  if (old !== undefined && old.children === undefined && old.value === value)
    return printer.text.slice(old.offset, endOf(old));
  if (indent === undefined) return JSON.stringify(value);
  return JSON.stringify(value, null, printer.level).replaceAll('\n', printer.newline + indent);
}

export function printSettings(document: SettingsDocument): string {
  const { text, data } = document;
  const level = /\n([ \t]+)\S/.exec(text)?.[1] ?? '  ';
  const printer = { ...document, level, newline: text.includes('\r\n') ? '\r\n' : '\n' };
  const [start, end] = [text.indexOf('{'), text.lastIndexOf('}') + 1];
  const isOneLine = !/^\{\s*\}$|\n/.test(text.slice(start, end));
  return text.slice(0, start) + printValue(printer, data, undefined, isOneLine ? undefined : '') + text.slice(end);
}
