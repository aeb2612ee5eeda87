import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type Pair,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { splitToolList } from '../../clients/claude/facts/tools.ts';
import type { PolicyPath, Position } from '../../diagnostics/types.ts';
import { isMergeKey, keyText } from './to-data.ts';

type ParsedPair = Pair<ParsedNode, ParsedNode | null>;

/** Where a path stands in the policy. A path that is absent gives the nearest place above it. */
export type Locate = (path: PolicyPath, atKey?: boolean) => Position;

export type PositionAt = (offset: number, end?: number) => Position;

export function positionsIn(text: string): PositionAt {
  let lineStarts: number[] | undefined;
  return (offset: number, end: number = offset + 1): Position => {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    let [low, high] = [0, lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    const start = lineStarts[low] ?? 0;
    const sourceLine = text.slice(start, (lineStarts[low + 1] ?? text.length + 1) - 1);
    const length = Math.max(1, Math.min(end, start + sourceLine.length) - offset);
    return { line: low + 1, column: offset - start + 1, length, sourceLine };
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
