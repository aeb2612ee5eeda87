// The library's `toJS` is not used: its time is quadratic in the number of aliases (seconds for 20,000), its limit
// counts aliases and not their size, and it would turn the key `007` into "7".
import {
  type Alias,
  isAlias,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  type ParsedNode,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { Code } from '../../diagnostics/catalogue.ts';
import type { Problem } from '../../diagnostics/types.ts';
import { isObject, type JsonObject } from '../../util/data.ts';
import { suggest } from '../../util/suggest.ts';
import { MAX_NESTING, tooDeep } from './parse.ts';

/** How many values, and how many characters, aliases may add to the policy when they are expanded. */
const MAX_ALIASED_VALUES = 1_000_000;
const MAX_ALIASED_CHARACTERS = 50_000_000;

/** A value with its size and depth once aliases are expanded, which is known without expanding them. */
interface Measured {
  value: unknown;
  values: number;
  characters: number;
  depth: number;
}

/** What aliases have added so far. A policy and its bases share one count. */
export interface Aliased {
  values: number;
  characters: number;
}

interface Walk {
  text: string;
  /** Of the node that is being read. */
  path: (string | number)[];
  anchors: Map<string, { node: ParsedNode; measured: Measured }>;
  aliased: Aliased;
  targets: Map<Alias, ParsedNode>;
  problems: Problem[];
}

export interface YamlData {
  /** Undefined if the document cannot be expanded. Aliased values are shared, so treat it as read-only. */
  data: unknown;
  /** The node that each alias stands for. */
  targets: Map<Alias, ParsedNode>;
  problems: Problem[];
}

const EMPTY: Measured = { value: null, values: 1, characters: 0, depth: 0 };

export function keyText(key: Scalar): string {
  return typeof key.value === 'string' ? key.value : (key.source ?? String(key.value));
}

export function isMergeKey(key: Scalar): boolean {
  return key.source === '<<' && key.type === 'PLAIN';
}

function report(walk: Walk, code: Code, node: ParsedNode, message: string, hint: string): void {
  walk.problems.push({ code, path: [...walk.path], range: [node.range[0], node.range[1]], message, hint });
}

function collection(value: unknown, children: Measured[]): Measured {
  const sum = { value, values: 1, characters: 0, depth: 1 };
  for (const child of children) {
    sum.values += child.values;
    sum.characters += child.characters;
    sum.depth = Math.max(sum.depth, child.depth + 1);
  }
  return sum;
}

function readScalar(walk: Walk, node: Scalar.Parsed): Measured {
  const { value } = node;
  // People put a space after the # of a comment, and none in "Fix #42" or '#\d+'.
  if (node.type === 'PLAIN' && /^[ \t]*#[^\s#]/.test(walk.text.slice(node.range[1], node.range[1] + 4))) {
    if (value === null || typeof value === 'string') {
      const hint = 'Put the value in quotes, or put a space after the # if it is a comment.';
      report(walk, 'cut-by-comment', node, 'The # after this starts a comment, so the value ends there.', hint);
    }
  }
  return { value, values: 1, characters: typeof value === 'string' ? value.length : 1, depth: 0 };
}

function checkNumber(walk: Walk, node: Scalar.Parsed): void {
  if (typeof node.value !== 'number' || String(node.value) === node.source) return;
  const message = `This is read as the number ${node.value}.`;
  report(walk, 'number-respelled', node, message, 'If it is text, put it in quotes.');
}

function readAlias(walk: Walk, node: Alias.Parsed): Measured {
  const anchor = walk.anchors.get(node.source);
  if (anchor === undefined) {
    const hint = suggest(node.source, [...walk.anchors.keys()], 'Put a value that starts with * in quotes.');
    report(walk, 'yaml-syntax', node, `No anchor "&${node.source}" ends before this alias.`, hint);
    return EMPTY;
  }
  walk.targets.set(node, anchor.node);
  const wasWithin = isWithinLimits(walk);
  walk.aliased.values += anchor.measured.values;
  walk.aliased.characters += anchor.measured.characters;
  if (wasWithin && !isWithinLimits(walk)) {
    const limits = `${MAX_ALIASED_VALUES} values or ${MAX_ALIASED_CHARACTERS} characters`;
    report(walk, 'too-large', node, `Aliases expand the policy by more than ${limits}.`, 'Nest fewer aliases.');
  }
  return isWithinLimits(walk) ? anchor.measured : EMPTY;
}

function isWithinLimits({ aliased }: Walk): boolean {
  return aliased.values <= MAX_ALIASED_VALUES && aliased.characters <= MAX_ALIASED_CHARACTERS;
}

function readMap(walk: Walk, node: YAMLMap.Parsed): Measured {
  const result: JsonObject = {};
  const seen = new Set<string>();
  const children: Measured[] = [];
  for (const { key, value } of node.items) {
    walk.path.push(isScalar(key) ? keyText(key) : '');
    const child = read(walk, value);
    children.push(child);
    if (!isScalar(key) || key.value === '__proto__') {
      report(walk, 'yaml-syntax', key, 'This cannot be a key.', 'Use a plain name. Quote a value that starts with {.');
    } else if (isMergeKey(key)) {
      for (const source of [child.value].flat()) {
        if (!isObject(source)) report(walk, 'yaml-syntax', key, 'Only mappings can be merged.', 'Write "<<: *anchor".');
        else for (const name of Object.keys(source)) if (!Object.hasOwn(result, name)) result[name] = source[name];
      }
    } else if (seen.has(keyText(key))) {
      const isSection = walk.path.length === 1 && isCollection(value);
      const hint = isSection
        ? 'Move what is under this one to the first, and delete this line.'
        : 'Merge the two, or rename one.';
      report(walk, 'duplicate-key', key, `"${keyText(key)}" is given twice.`, hint);
    } else {
      seen.add(keyText(key));
      if (isScalar(value) && key.value !== 'timeout') checkNumber(walk, value);
      result[keyText(key)] = child.value;
    }
    walk.path.pop();
  }
  return collection(result, children);
}

function readSeq(walk: Walk, node: YAMLSeq.Parsed): Measured {
  const children = node.items.map((item, index) => {
    walk.path.push(index);
    const child = read(walk, item);
    walk.path.pop();
    return child;
  });
  const items = children.map(({ value }) => value);
  return collection(items, children);
}

function read(walk: Walk, node: ParsedNode | null): Measured {
  if (node === null) return EMPTY;
  if (isAlias(node)) return readAlias(walk, node);
  let measured: Measured;
  if (isMap(node)) measured = readMap(walk, node);
  else if (isSeq(node)) measured = readSeq(walk, node);
  else measured = readScalar(walk, node);
  if (measured.depth > MAX_NESTING) {
    if (!walk.problems.some(({ code }) => code === 'too-large')) walk.problems.push(tooDeep(node.range[0]));
    measured = EMPTY;
  }
  if (node.anchor !== undefined) walk.anchors.set(node.anchor, { node, measured });
  return measured;
}

/** Plain data from the syntax tree in one linear pass, which also finds duplicate keys and limits aliases. */
export function toData(
  root: ParsedNode | null,
  text: string,
  aliased: Aliased = { values: 0, characters: 0 },
): YamlData {
  const walk: Walk = {
    text,
    path: [],
    anchors: new Map(),
    aliased,
    targets: new Map(),
    problems: [],
  };
  const { value } = read(walk, root);
  const isBroken = walk.problems.some(({ code }) => code === 'too-large' || code === 'yaml-syntax');
  return { data: isBroken ? undefined : value, targets: walk.targets, problems: walk.problems };
}
