// Reads a policy and every file that it extends, directly or through other bases.
import * as z from 'zod/mini';
import { type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { getAt } from '../../util/data.ts';
import { MAX_POLICY_BYTES, type PolicyFile, type PolicySource } from '../project.ts';
import { policySchema } from '../schema/policy.ts';
import { schemaProblems } from '../validate.ts';
import type { At } from '../walk.ts';
import { readYaml, unreadableFile, type YamlFile } from '../yaml/read.ts';
import type { Aliased } from '../yaml/to-data.ts';
import { findBase } from './find.ts';

const MAX_ENTRIES = 200;

export interface ChainFile extends YamlFile {
  file: PolicyFile;
  /** All that it extends, directly or not. */
  bases: Set<ChainFile>;
}

export interface Chain {
  root: ChainFile;
  /** Each file once, after the files that it extends. */
  files: ChainFile[];
  /** Each has its `position`. */
  problems: Problem[];
  /** Whether every file could be read. */
  isComplete: boolean;
}

interface Walk extends Omit<Chain, 'root'> {
  source: PolicySource;
  /** The files whose bases are being read, outermost first. */
  open: ChainFile[];
  /** What counts against the limits so far. */
  used: { bytes: number; entries: number; aliased: Aliased };
}

const SIZE_HINT = 'Move prompts into files of their own, with "prompt: {file: path}".';

function isSameFile(left: PolicyFile, right: PolicyFile): boolean {
  return left.path === undefined ? left.name === right.name : left.path === right.path;
}

function fail(walk: Walk, { locate }: ChainFile, found: Problem): undefined {
  walk.problems.push({ ...found, position: locate(found.path, found.atKey) });
  walk.isComplete = false;
}

/** The rest of a file is validated after the merge, since an entry may be complete only then. */
function entriesOf(walk: Walk, current: ChainFile): At<string>[] {
  const { version, extends: bases } = policySchema.shape;
  const header = z.object({ version, extends: bases }).safeParse(current.data, { reportInput: true, jitless: true });
  if (!header.success) {
    for (const found of header.error.issues.flatMap((issue) => schemaProblems(issue))) fail(walk, current, found);
    return [];
  }
  const { extends: entries = [] } = header.data;
  if (typeof entries === 'string') return [{ path: ['extends'], value: entries }];
  return entries.map((value, index) => ({ path: ['extends', index], value }));
}

function cycleProblem(path: PolicyPath, cycle: ChainFile[]): Problem {
  const [first, ...rest] = cycle.map(({ file }) => file.name);
  const message = `${first} extends ${rest.length === 0 ? 'itself' : [...rest, first].join(', which extends ')}.`;
  return problem('extends-cycle', path, message, 'Remove this entry. Files can share a third file that both extend.');
}

function readBase(walk: Walk, from: ChainFile, { path, value }: At<string>): ChainFile | undefined {
  const found = findBase(walk.source, from.file, value, path);
  if ('code' in found) return fail(walk, from, found);
  const cycleStart = walk.open.findIndex(({ file }) => isSameFile(file, found.file));
  if (cycleStart !== -1) return fail(walk, from, cycleProblem(path, walk.open.slice(cycleStart)));
  const known = walk.files.find(({ file }) => isSameFile(file, found.file));
  if (known !== undefined) return known;
  walk.used.bytes += found.bytes.length;
  if (walk.used.bytes > MAX_POLICY_BYTES) {
    return fail(walk, from, problem('too-large', path, 'With this base, the policy is over 10 MB.', SIZE_HINT));
  }
  return addFile(walk, found.file, readYaml(found.file.name, found.bytes, walk.used.aliased));
}

function readBases(walk: Walk, current: ChainFile): void {
  walk.open.push(current);
  for (const entry of entriesOf(walk, current)) {
    if (!walk.isComplete && walk.problems.some(({ code }) => code === 'too-large')) break;
    walk.used.entries += 1;
    if (walk.used.entries > MAX_ENTRIES) {
      const message = `The policy and its bases have more than ${MAX_ENTRIES} entries under "extends".`;
      fail(walk, current, problem('too-large', entry.path, message, 'Join some of the files.'));
      break;
    }
    const base = readBase(walk, current, entry);
    if (base !== undefined) for (const file of [base, ...base.bases]) current.bases.add(file);
  }
  walk.open.pop();
}

function addFile(walk: Walk, file: PolicyFile, yaml: YamlFile): ChainFile {
  const current: ChainFile = { ...yaml, file, bases: new Set() };
  walk.problems = walk.problems.concat(yaml.problems);
  if (yaml.data === undefined) walk.isComplete = false;
  else if (file.kind !== 'root' || getAt(yaml.data, ['extends']) !== undefined) readBases(walk, current);
  walk.files.push(current);
  return current;
}

export function readChain(source: PolicySource, fileName: string): Chain {
  const used = { bytes: source.bytes.length, entries: 0, aliased: { values: 0, characters: 0 } };
  const walk: Walk = { source, files: [], problems: [], isComplete: true, open: [], used };
  const yaml =
    used.bytes > MAX_POLICY_BYTES
      ? unreadableFile(source.file, '', [problem('too-large', [], 'The policy is over 10 MB.', SIZE_HINT)])
      : readYaml(source.file, source.bytes, used.aliased);
  const root = addFile(walk, { kind: 'root', name: source.file, path: fileName }, yaml);
  return { root, files: walk.files, problems: walk.problems, isComplete: walk.isComplete };
}
