// Merges the files of a chain into the data of one policy, and keeps where each part came from.
import { keyProblem, type PolicyPath, type Problem } from '../../diagnostics/types.ts';
import { groupBy, isObject } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import type { Chain, ChainFile } from './chain.ts';
import { type MergeRule, POLICY_RULE, ruleFor } from './merge-rules.ts';

/** A value as one file gives it. */
interface Given {
  from: ChainFile;
  value: unknown;
}

export interface Merged extends Given {
  /** Where the value is in its file. Of a mapping or list that several files give, `from` is the first. */
  path: PolicyPath;
  /** For such a mapping or list: its members by key or index, and the last of those files. */
  parts?: { members: Map<string, Merged>; last: ChainFile };
  /** The other bases that give the same value, if no file that extends them settles it. */
  alsoFrom?: ChainFile[];
}

/** At least one, bases first. */
type Values = [Given, ...Given[]];

function lastOf(values: Values): Given {
  return values.at(-1) ?? values[0];
}

/** `path` is the same in both files, since the entries of a list never conflict. */
export function conflictProblem(path: PolicyPath, earlier: ChainFile, later: ChainFile): Problem {
  const { file, line } = earlier.locate(path, true);
  const key = path.join('.');
  const message = `Two bases disagree on "${key}": this one and ${file}:${line}.`;
  const hint = `Set "${key}" in a file that extends both, or make them agree.`;
  return { ...keyProblem('extends-conflict', path, message, hint), position: later.locate(path, true) };
}

function replace(values: Values, path: PolicyPath, problems: Problem[]): Merged {
  const last = lastOf(values);
  const rivals = values.filter((given) => given !== last && !values.some(({ from }) => from.bases.has(given.from)));
  const differing = rivals.find(({ value }) => canonical(value) !== canonical(last.value));
  if (differing === undefined) return { ...last, path, alsoFrom: rivals.map(({ from }) => from) };
  problems.push(conflictProblem(path, differing.from, last.from));
  return { ...last, path };
}

function append(values: Values, path: PolicyPath): Merged {
  const items: Merged[] = [];
  const inherited = new Set<unknown>();
  for (const { from, value } of values) {
    const list: unknown[] = Array.isArray(value) ? value : [];
    for (const [index, item] of list.entries()) {
      if (!inherited.has(item)) items.push({ from, value: item, path: [...path, index] });
    }
    for (const item of list) if (typeof item === 'string') inherited.add(item);
  }
  const members = new Map(items.map((item, index) => [String(index), item]));
  const parts = { members, last: lastOf(values).from };
  return { from: values[0].from, path, value: items.map(({ value }) => value), parts };
}

function mergeKeys(values: Values, path: PolicyPath, rule: MergeRule, problems: Problem[]): Merged {
  const fields = values.flatMap(({ from, value }) =>
    Object.entries(isObject(value) ? value : {})
      .filter(([key]) => from.file.kind === 'root' || ruleFor(rule, key) !== 'own')
      .map(([key, field]) => ({ key, given: { from, value: field } })),
  );
  const members = new Map<string, Merged>();
  for (const [key, group] of groupBy(fields, ({ key }) => key)) {
    const [first, ...rest] = group.map(({ given }) => given);
    if (first !== undefined) members.set(key, merge([first, ...rest], [...path, key], ruleFor(rule, key), problems));
  }
  const value = Object.fromEntries(Array.from(members, ([key, member]) => [key, member.value]));
  return { from: values[0].from, path, value, parts: { members, last: lastOf(values).from } };
}

function merge(values: Values, path: PolicyPath, rule: MergeRule, problems: Problem[]): Merged {
  if (values.length === 1) return { ...values[0], path };
  if (rule === 'own' || rule === 'replace') return replace(values, path, problems);
  const isList = rule === 'append' || (rule === 'append-if-list' && values.some(({ value }) => Array.isArray(value)));
  if (!isList && typeof rule === 'string' && !values.every(({ value }) => isObject(value))) {
    return replace(values, path, problems);
  }
  // A key with nothing under it is empty. Any other value of the wrong type is kept, so that it gets reported.
  const wrong = values.find(({ value }) => value !== null && !(isList ? Array.isArray(value) : isObject(value)));
  if (wrong !== undefined) return { ...wrong, path };
  return isList ? append(values, path) : mergeKeys(values, path, rule, problems);
}

export function mergeChain({ root, files }: Chain): { merged: Merged; problems: Problem[] } {
  const problems: Problem[] = [];
  const [first = root, ...rest] = files;
  const given = (from: ChainFile): Given => ({ from, value: from.data });
  const merged = merge([given(first), ...rest.map(given)], [], POLICY_RULE, problems);
  return { merged: { ...merged, from: root }, problems };
}

/** Where a path of the merged policy is written. A key that no file has belongs to the last file that has its parent. */
export function partAt(merged: Merged, path: PolicyPath): Pick<Merged, 'from' | 'path' | 'alsoFrom'> {
  let part = merged;
  for (const [depth, step] of path.entries()) {
    const member = part.parts?.members.get(String(step));
    if (member === undefined) {
      const { from, parts, alsoFrom } = part;
      return { from: parts?.last ?? from, path: [...part.path, ...path.slice(depth)], alsoFrom };
    }
    part = member;
  }
  return part;
}
