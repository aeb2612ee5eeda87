// The one writer. `takeStep` changes a folder that a client may be reading, so each file is replaced whole and flushed,
// and the journal rolls back. `writeAll` writes a folder that nobody reads meanwhile, and rolls back by itself.
import {
  chmodSync,
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode, unique } from '../util/data.ts';
import { sha256 } from '../util/digest.ts';
import { parentsOf } from '../util/paths.ts';
import { causeOf, realPath } from '../util/system.ts';
import { type Entry, type FileEntry, isSameEntry, readEntry } from './entry.ts';

/** One change to a folder. Links are followed, unless the step is about a link. */
export interface Step {
  path: string;
  before: Entry;
  after: Entry;
}

export interface NewFile {
  /** With forward slashes. */
  path: string;
  content: string | Uint8Array;
  /** Before the umask. */
  mode: number;
}

/** Where and why a write failed. */
export interface WriteFailure {
  path: string;
  cause: string;
}

/** The absolute path that a step changes, with links resolved. */
export function realPathOf(
  dir: string,
  { path, before, after }: { path: string } & Record<'before' | 'after', Pick<Entry, 'kind'>>,
): string {
  const given = join(dir, path);
  const isAboutLink = before.kind === 'link' || after.kind === 'link';
  return isAboutLink ? join(realPath(dirname(given)), basename(given)) : realPath(given);
}

/** The name is fixed, so that a later run finds what a killed one left. No client loads it. */
function temporaryName(name: string): string {
  return `.bylaw-${sha256(name).slice(0, 12)}.tmp`;
}

export function isTemporary(name: string): boolean {
  return /^\.bylaw-[0-9a-f]{12}\.tmp$/.test(name);
}

export function temporaryFor(place: string): string {
  return join(dirname(place), temporaryName(basename(place)));
}

/** Writes a file whole or not at all. `lastCheck` may throw to cancel the write. */
export function writeWhole(place: string, { bytes, mode }: Omit<FileEntry, 'kind'>, lastCheck?: () => void): void {
  const temporary = temporaryFor(place);
  const owner = process.getuid?.() === 0 ? statSync(place, { throwIfNoEntry: false }) : undefined;
  rmSync(temporary, { force: true });
  try {
    const descriptor = openSync(temporary, 'wx', 0o600);
    try {
      writeFileSync(descriptor, bytes);
      // Under sudo the file would otherwise become root's.
      if (owner !== undefined && owner.uid !== 0) fchownSync(descriptor, owner.uid, owner.gid);
      fchmodSync(descriptor, mode);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    lastCheck?.();
    renameSync(temporary, place);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY'].includes(errorCode(error) ?? '')) throw error;
  }
}

/** Throws if the path no longer contains what the step was planned for. */
export function takeStep(dir: string, step: Step): void {
  const { before, after } = step;
  const place = realPathOf(dir, step);
  const check = (): void => {
    if (!isSameEntry(readEntry(place, false), before)) throw new Error('another program changed it meanwhile');
  };
  if (after.kind === 'folder') {
    const isNew = mkdirSync(place, { recursive: true }) !== undefined;
    if (isNew && (statSync(place).mode & 0o777) !== after.mode) chmodSync(place, after.mode);
  } else if (before.kind === 'folder') {
    removeIfEmpty(place);
  } else if (after.kind === 'none') {
    check();
    unlinkSync(place);
  } else {
    mkdirSync(dirname(place), { recursive: true });
    if (after.kind === 'link') symlinkSync(after.target, place);
    if (after.kind === 'file') writeWhole(place, after, check);
  }
}

/**
 * Removes files and the folders that they leave empty, then creates files, never over anything.
 * On a failure it puts everything back, which needs no free space: the old files are only moved aside until the end.
 */
export function writeAll(
  dir: string,
  files: readonly NewFile[],
  removals: readonly string[] = [],
): WriteFailure | undefined {
  const rollback: (() => void)[] = [];
  const folders = new Map<string, 'found' | 'created'>();
  let path = dir;

  function makeFolder(folder: string): void {
    if (folders.has(folder)) return;
    // A new folder is empty, which saves a system call for each of thousands of skills.
    if (folders.get(dirname(folder)) !== 'created' && existsSync(folder)) {
      folders.set(folder, 'found');
      return;
    }
    makeFolder(dirname(folder));
    mkdirSync(folder, { recursive: true });
    folders.set(folder, 'created');
    rollback.push(() => removeIfEmpty(folder));
  }

  function moveAside(file: string): string {
    const [place, aside] = [`${dir}/${file}`, `${dir}/${temporaryName(file)}`];
    path = place;
    renameSync(place, aside);
    rollback.push(() => {
      mkdirSync(dirname(place), { recursive: true });
      renameSync(aside, place);
    });
    return aside;
  }

  function create(file: NewFile): void {
    const place = `${dir}/${file.path}`;
    path = place;
    makeFolder(dirname(place));
    try {
      writeFileSync(place, file.content, { flag: 'wx', mode: file.mode });
    } catch (error) {
      if (errorCode(error) !== 'EEXIST' && existsSync(place)) unlinkSync(place);
      throw error;
    }
    rollback.push(() => unlinkSync(place));
  }

  let asides: string[];
  try {
    asides = removals.map(moveAside);
    const needed = new Set(removals.length > 0 ? files.flatMap((file) => parentsOf(file.path)) : []);
    for (const folder of unique(removals.flatMap(parentsOf)).sort().reverse())
      if (!needed.has(folder)) removeIfEmpty(`${dir}/${folder}`);
    files.forEach(create);
  } catch (error) {
    for (const undo of rollback.reverse()) undo();
    return { path, cause: causeOf(error) };
  }
  // One may be gone: a killed run left a file of that name, which was then moved aside itself.
  for (const aside of asides) rmSync(aside, { force: true });
  return undefined;
}
