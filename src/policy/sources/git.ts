// The policy and its files at a commit, read as they would have been from a checkout of it.
import { spawnSync } from 'node:child_process';
import { lstatSync, readlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { UserError } from '../../diagnostics/user-error.ts';
import { groupBy } from '../../util/data.ts';
import { isInside, withSlashes } from '../../util/paths.ts';
import { MAX_LINKS, realPath } from '../../util/system.ts';
import { DISK, type FileKind, type FileTree } from '../../util/walk-folder.ts';
import { loadPolicy } from '../load.ts';
import { type BaseFile, type BaseRequest, NO_SUCH_FILE, type PolicySource } from '../project.ts';
import { LOCK_FILE } from '../servers-lock.ts';
import { emptyBase, readBaseIn } from './base.ts';
import { type DiskSource, POLICY_NAMES, readInput } from './disk.ts';

export interface GitSource extends PolicySource {
  /**
   * The inputs, as the policy names them, that git has only in part or not at all: they are or link to something
   * ignored, in a submodule or outside the repository. That part is read as it is now. Complete once compiled.
   */
  uncommitted: Set<string>;
  /** The entries of `extends` that git does not have. Each is read as it is now, or is empty if it is gone. */
  uncommittedBases: Set<string>;
}

interface GitEntry {
  /** Absolute. */
  path: string;
  mode: string;
  id: string;
}

interface Commit {
  /** The real path of the checkout. */
  root: string;
  entries: Map<string, GitEntry>;
  children: Map<string, GitEntry[]>;
  /** The content of every link, and of the files that have been fetched, by id. */
  blobs: Map<string, Buffer>;
}

const LINK = '120000';
const SUBMODULE = '160000';
const KINDS: Record<string, FileKind> = { '040000': 'folder', [SUBMODULE]: 'folder', [LINK]: 'link' };

/** Undefined if git fails and has no more to say than that there is no such repository or commit. */
function git(cwd: string, args: string[], input?: string): Buffer | undefined {
  const env = { ...process.env, LC_ALL: 'C' };
  const { status, stdout, stderr, error } = spawnSync('git', args, { cwd, env, input, maxBuffer: 2 ** 31 });
  if (error !== undefined)
    throw new UserError(`Cannot run git: ${error.message}.`, '"bylaw diff" needs git on the PATH.');
  if (status === 0) return stdout;
  const [cause = '', ...advice] = stderr
    .toString()
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  if (cause === '' || cause.startsWith('fatal: not a git repository (or any')) return undefined;
  throw new UserError(
    `git failed: ${cause.replace(/^fatal: /, '')}`,
    advice.join(' ') || 'Fix the cause and run the command again.',
  );
}

function revParse(cwd: string, ...args: string[]): string | undefined {
  return git(cwd, ['rev-parse', ...args])
    ?.toString()
    .replace(/\n$/, '');
}

/** In one run of git, since a policy may name thousands of files. */
function fetchBlobs({ root, blobs }: Commit, entries: readonly GitEntry[]): void {
  if (entries.length === 0) return;
  const output = git(root, ['cat-file', '--batch'], entries.map(({ id }) => `${id}\n`).join('')) ?? Buffer.alloc(0);
  for (let start = 0; start < output.length; ) {
    const body = output.indexOf('\n', start) + 1;
    const [id = '', , size = '-1'] = output.toString('utf8', start, body - 1).split(' ');
    blobs.set(id, output.subarray(body, body + Number(size)));
    start = body + Number(size) + 1;
  }
}

function openCommit({ dir, file }: DiskSource, ref: string): Commit {
  const top = revParse(dir, '--show-toplevel');
  if (top === undefined)
    throw new UserError(`${file} is not in a git repository.`, '"bylaw diff" compares it with a commit.');
  const hash = revParse(dir, '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  if (hash === undefined) {
    const hint = 'Commit the policy first, or name another commit. In CI, fetch the base branch.';
    throw new UserError(`git knows no commit "${ref}".`, hint);
  }
  const root = realPath(top);
  const listing = git(root, ['ls-tree', '-r', '-t', '-z', hash])?.toString() ?? '';
  const listed = Array.from(listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g), ([, mode = '', id = '', path = '']) => ({
    path: join(root, path),
    mode,
    id,
  }));
  const entries = new Map([{ path: root, mode: '040000', id: hash }, ...listed].map((entry) => [entry.path, entry]));
  const commit = { root, entries, children: groupBy(listed, ({ path }) => dirname(path)), blobs: new Map() };
  fetchBlobs(
    commit,
    listed.filter(({ mode }) => mode === LINK),
  );
  return commit;
}

function kindOf({ mode }: GitEntry): FileKind {
  return KINDS[mode] ?? 'file';
}

/** The commit, laid over the disk. `onRead` gets each file that is read, and undefined for each use of the disk. */
function treeOf({ root, entries, children, blobs }: Commit, onRead: (entry: GitEntry | undefined) => void): FileTree {
  function linkTarget(path: string): string | undefined {
    const entry = entries.get(path);
    if (entry !== undefined) return entry.mode === LINK ? blobs.get(entry.id)?.toString() : undefined;
    if (!lstatSync(path).isSymbolicLink()) return undefined;
    // A link outside the checkout may only be the way to it, as /tmp is on macOS.
    if (isInside(path, root)) onRead(undefined);
    return readlinkSync(path);
  }

  function resolveLinks(path: string): string {
    let real = parse(path).root;
    const names = path.slice(real.length).split(sep);
    for (let links = 0; names.length > 0; ) {
      const next = join(real, names.shift() ?? '');
      const target = linkTarget(next);
      if (target === undefined) {
        real = next;
        continue;
      }
      links += 1;
      if (links > MAX_LINKS) throw Object.assign(new Error(path), { code: 'ELOOP' });
      if (isAbsolute(target)) real = parse(target).root;
      names.unshift(...target.slice(parse(target).root.length).split('/'));
    }
    return real;
  }

  return {
    realPath: resolveLinks,
    stat(path: string) {
      const real = resolveLinks(path);
      const entry = entries.get(real);
      return entry === undefined ? DISK.stat(real) : { kind: kindOf(entry), executable: entry.mode === '100755' };
    },
    list(folder: string) {
      const real = resolveLinks(folder);
      const entry = entries.get(real);
      if (entry !== undefined && entry.mode !== SUBMODULE)
        return (children.get(real) ?? []).map((child) => ({ name: basename(child.path), kind: kindOf(child) }));
      onRead(undefined);
      return DISK.list(real);
    },
    read(file: string) {
      const real = resolveLinks(file);
      const entry = entries.get(real);
      onRead(entry);
      return entry === undefined ? DISK.read(real) : (blobs.get(entry.id) ?? Buffer.alloc(0));
    },
  };
}

/** The committed files that reading each of `locations` would read. */
function filesBehind(commit: Commit, locations: readonly string[]): GitEntry[] {
  const files: GitEntry[] = [];
  const tree = treeOf(commit, (entry) => entry && files.push(entry));
  for (const location of locations) readInput(tree, location);
  return files;
}

/** Undefined if the policy did not exist at that commit. */
export function sourceAt(current: DiskSource, ref: string): GitSource | undefined {
  const { dir, path } = current;
  const commit = openCommit(current, ref);
  const renamed = POLICY_NAMES.includes(basename(path)) ? POLICY_NAMES.map((name) => join(dir, name)) : [];
  const [policy] = filesBehind(commit, [path, ...renamed]);
  if (policy === undefined) return undefined;
  fetchBlobs(commit, [policy]);
  const nameOf = (location: string): string => `${ref}:${withSlashes(relative(commit.root, location))}`;
  const file = nameOf(policy.path);
  const bytes = commit.blobs.get(policy.id) ?? Buffer.alloc(0);

  const uncommittedBases = new Set<string>();
  // An installed package is listed once, by its base, and not by each file that the base names.
  const packageFolders = new Set<string>();
  const isInListedPackage = (path: string): boolean =>
    [...packageFolders].some((folder) => isInside(resolve(dir, path), folder));
  function readBase(request: BaseRequest): BaseFile {
    let isCommitted = true;
    const tree = treeOf(commit, (entry) => {
      if (entry === undefined) isCommitted = false;
      else if (!commit.blobs.has(entry.id)) fetchBlobs(commit, [entry]);
    });
    const found = readBaseIn(tree, dir, request, (location) => nameOf(join(realPath(dir), relative(dir, location))));
    if ('unreadable' in found) {
      uncommittedBases.add(request.path);
      return emptyBase(request);
    }
    if (!isCommitted && !isInListedPackage(found.path)) {
      uncommittedBases.add(request.path);
      if (found.isInPackage) packageFolders.add(dirname(resolve(dir, found.path)));
    }
    return found;
  }

  // A first pass only learns which files the old policy names.
  const named: string[] = [];
  loadPolicy({
    file,
    bytes,
    readBase,
    read: (name) => {
      named.push(resolve(dir, name));
      return [];
    },
  });
  fetchBlobs(commit, filesBehind(commit, named));

  const uncommitted = new Set<string>();
  function read(name: string): ReturnType<PolicySource['read']> {
    const tree = treeOf(commit, (entry) => {
      if (entry === undefined && !isInListedPackage(name)) uncommitted.add(name);
    });
    const files = readInput(tree, resolve(dir, name));
    // A policy needs no lock, so one that the commit lacks did not exist yet.
    return name === LOCK_FILE && uncommitted.delete(name) ? NO_SUCH_FILE : files;
  }
  return { file, bytes, read, readBase, uncommitted, uncommittedBases };
}
