import { spawnSync } from 'node:child_process';
import { basename, posix } from 'node:path';
import { UserError } from '../../diagnostics/user-error.ts';
import { JUNK_NAMES } from '../../util/walk-folder.ts';
import { compareText } from '../../util/words.ts';
import { loadPolicy } from '../load.ts';
import type { InputFile, PolicySource } from '../project.ts';
import { type DiskSource, POLICY_NAMES } from './disk.ts';

interface Entry {
  path: string;
  mode: string;
  id: string;
}

function git(cwd: string, args: string[], input?: string): Buffer | undefined {
  const { status, stdout, error } = spawnSync('git', args, { cwd, input, maxBuffer: 2 ** 31 });
  if (error !== undefined)
    throw new UserError(`Cannot run git: ${error.message}.`, '"bylaw diff" needs git on the PATH.');
  return status === 0 ? stdout : undefined;
}

function listTree(cwd: string, commit: string): Entry[] {
  const listing = git(cwd, ['ls-tree', '-r', '-z', '--full-tree', commit])?.toString() ?? '';
  return Array.from(listing.matchAll(/(\d+) blob (\w+)\t([^\0]*)\0/g), ([, mode = '', id = '', path = '']) => ({
    mode,
    id,
    path,
  }));
}

/** In one run of git, since a policy may name thousands of files. */
function readBlobs(cwd: string, entries: readonly Entry[]): Map<string, Buffer> {
  const output = git(cwd, ['cat-file', '--batch'], entries.map(({ id }) => `${id}\n`).join('')) ?? Buffer.alloc(0);
  const blobs = new Map<string, Buffer>();
  for (let start = 0; start < output.length; ) {
    const body = output.indexOf('\n', start) + 1;
    const [id = '', , size = '-1'] = output.toString('utf8', start, body - 1).split(' ');
    blobs.set(id, output.subarray(body, body + Number(size)));
    start = body + Number(size) + 1;
  }
  return blobs;
}

function commitOf(cwd: string, ref: string): string {
  const commit = git(cwd, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`])
    ?.toString()
    .trim();
  if (commit !== undefined) return commit;
  throw new UserError(
    `git knows no commit "${ref}".`,
    'Commit the policy first, or name another commit. In CI, fetch the base branch.',
  );
}

/** The policy and its files as they were at a commit. Undefined if the policy did not exist then. */
export function sourceAt(current: DiskSource, ref: string): PolicySource | undefined {
  const { dir } = current;
  const prefix = git(dir, ['rev-parse', '--show-prefix'])?.toString().replace(/\n$/, '');
  if (prefix === undefined)
    throw new UserError(`${current.file} is not in a git repository.`, '"bylaw diff" compares it with a commit.');
  const tree = listTree(dir, commitOf(dir, ref));
  const byPath = new Map(tree.map((entry) => [entry.path, entry]));
  const fileName = basename(current.path);
  const policy = [fileName, ...(POLICY_NAMES.includes(fileName) ? POLICY_NAMES : [])]
    .map((name) => byPath.get(prefix + name))
    .find(Boolean);
  if (policy === undefined) return undefined;

  const inRepository = (name: string): string => posix.join(prefix, name).replace(/\/$/, '');
  const entriesOf = (path: string): Entry[] => {
    const file = byPath.get(path);
    const isKept = (entry: Entry): boolean => !entry.path.split('/').some((part) => JUNK_NAMES.includes(part));
    return file === undefined ? tree.filter((entry) => entry.path.startsWith(`${path}/`) && isKept(entry)) : [file];
  };
  const source = { file: `${ref}:${policy.path}`, bytes: readBlobs(dir, [policy]).get(policy.id) ?? Buffer.alloc(0) };

  // A first pass only learns which files the old policy names.
  const named: Entry[] = [];
  loadPolicy({
    ...source,
    read: (name) => {
      named.push(...entriesOf(inRepository(name)));
      return [];
    },
  });
  const blobs = readBlobs(dir, named);

  function read(name: string): ReturnType<PolicySource['read']> {
    const path = inRepository(name);
    const entries = posix.isAbsolute(name) ? [] : entriesOf(path);
    // What git does not hold itself, such as a link's target or a file outside the repository, is taken as it is now.
    if (entries.length === 0 || entries.some(({ mode }) => mode === '120000')) return current.read(name);
    return entries
      .map(
        (entry): InputFile => ({
          path: entry.path.slice(path.length + 1),
          bytes: blobs.get(entry.id) ?? Buffer.alloc(0),
          executable: entry.mode === '100755',
        }),
      )
      .sort((left, right) => compareText(left.path.replaceAll('/', '\0'), right.path.replaceAll('/', '\0')));
  }
  return { ...source, read };
}
