import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Pair,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { splitToolList } from '../../clients/claude/facts/tools.ts';
import type { PolicyPath, Position } from '../../diagnostics/types.ts';
import { isMergeKey, keyText } from './to-data.ts';

type ParsedPair = Pair<ParsedNode, ParsedNode | null>;

/** The position of a path in the policy. A path that is absent gives that of its nearest parent. */
export type Locate = (path: PolicyPath, atKey?: boolean) => Position;

export type PositionAt = (offset: number, end?: number) => Position;

/** Lines are counted at the first call, since most runs report nothing. */
export function positionsIn(text: string): PositionAt {
  const lines = new LineCounter();
  return (offset: number, end: number = offset + 1): Position => {
    if (lines.lineStarts.length === 0) {
      lines.addNewLine(0);
      for (const { index } of text.matchAll(/\n/g)) lines.addNewLine(index + 1);
    }
    const { line, col: column } = lines.linePos(offset);
    const lineEnd = (lines.lineStarts[line] ?? text.length + 1) - 1;
    const length = Math.max(1, Math.min(end, lineEnd) - offset);
    return { line, column, length, sourceLine: text.slice(offset - column + 1, lineEnd) };
  };
}

export function locator(root: ParsedNode | null, targets: Map<Alias, ParsedNode>, positionAt: PositionAt): Locate {
  const indexes = new Map<YAMLMap.Parsed, Map<string, ParsedPair>>();

  function resolve(node: ParsedNode | null): ParsedNode | null {
    return isAlias(node) ? (targets.get(node) ?? null) : node;
  }

  function pairsOf(map: YAMLMap.Parsed): Map<string, ParsedPair> {
    const pairs = indexes.get(map) ?? new Map<string, ParsedPair>();
    if (indexes.has(map)) return pairs;
    indexes.set(map, pairs);
    for (const pair of map.items.toReversed()) {
      if (isScalar(pair.key)) pairs.set(keyText(pair.key), pair);
    }
    for (const { value } of map.items.filter(({ key }) => isScalar(key) && isMergeKey(key))) {
      for (const source of (isSeq(value) ? value.items : [value]).map(resolve)) {
        for (const [name, pair] of isMap(source) ? pairsOf(source) : []) if (!pairs.has(name)) pairs.set(name, pair);
      }
    }
    return pairs;
  }

  function at(node: ParsedNode | null | undefined): Position {
    return node ? positionAt(node.range[0], node.range[1]) : positionAt(0);
  }

  /** One entry of a list that is written as a single string. */
  function entryAt(node: Scalar.Parsed, index: number): Position {
    const whole = at(node);
    const entries = splitToolList(String(node.value)).slice(0, index + 1);
    let end = whole.column - 1;
    for (const entry of entries) {
      const start = whole.sourceLine.indexOf(entry, end);
      if (start === -1) return whole;
      end = start + entry.length;
    }
    const length = entries[index]?.length;
    return length === undefined ? whole : { ...whole, column: end - length + 1, length };
  }

  return (path: PolicyPath, atKey = false): Position => {
    let node = root;
    let key: ParsedNode | undefined;
    for (const step of path) {
      const parent = resolve(node);
      const pair = isMap(parent) ? pairsOf(parent).get(String(step)) : undefined;
      const item = isSeq(parent) && typeof step === 'number' ? parent.items[step] : undefined;
      if (pair !== undefined) [key, node] = [pair.key, pair.value];
      else if (item !== undefined) [key, node] = [undefined, item];
      else if (isScalar(parent) && typeof step === 'number') return entryAt(parent, step);
      else return at(isScalar(parent) && parent.value !== null ? parent : (key ?? node));
    }
    const isShownByKey = atKey || node === null || isMap(node) || node.range[0] === node.range[1];
    return at(isShownByKey ? (key ?? node) : node);
  };
}
