// What is at a path, and the one way in which it is changed.
import {
  chmodSync,
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode } from '../util/data.ts';
import { realPath } from '../util/system.ts';
import { sha256 } from './digest.ts';

export interface FileEntry {
  kind: 'file';
  bytes: Buffer;
  mode: number;
}

export type Entry =
  | FileEntry
  | { kind: 'none' }
  | { kind: 'folder'; mode: number }
  | { kind: 'link'; target: string }
  /** A pipe, a device or a loop of links. */
  | { kind: 'other' };

export const NONE = { kind: 'none' } as const;

/** One change to a folder. Links are followed, unless the step is about a link. */
export interface Step {
  path: string;
  before: Entry;
  after: Entry;
}

export function readEntry(path: string, follow = true): Entry {
  try {
    const stats = (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false });
    if (stats === undefined) return NONE;
    const mode = stats.mode & 0o777;
    if (stats.isFile()) return { kind: 'file', bytes: readFileSync(path), mode };
    if (stats.isSymbolicLink()) return { kind: 'link', target: readlinkSync(path) };
    return stats.isDirectory() ? { kind: 'folder', mode } : { kind: 'other' };
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return NONE;
    if (errorCode(error) === 'ELOOP') return { kind: 'other' };
    throw error;
  }
}

export function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

export function isSameEntry(left: Entry, right: Entry): boolean {
  if (left.kind === 'file' && right.kind === 'file') return left.mode === right.mode && left.bytes.equals(right.bytes);
  if (left.kind === 'link' && right.kind === 'link') return left.target === right.target;
  return left.kind === right.kind;
}

/** Where a step lands, once links are resolved. */
export function placeOf(
  dir: string,
  { path, before, after }: { path: string } & Record<'before' | 'after', Pick<Entry, 'kind'>>,
): string {
  const given = join(dir, path);
  const isAboutLink = before.kind === 'link' || after.kind === 'link';
  return isAboutLink ? join(realPath(dirname(given)), basename(given)) : realPath(given);
}

/** The name is fixed, so that a later run finds what a killed one left. No client loads it. */
export function temporaryFor(place: string): string {
  return join(dirname(place), `.bylaw-${sha256(basename(place)).slice(0, 12)}.tmp`);
}

/** Writes a file whole or not at all. `lastCheck` may throw to call it off. */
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

/** Carries out a step, unless the place no longer holds what the step was planned for. */
export function takeStep(dir: string, step: Step): void {
  const { before, after } = step;
  const place = placeOf(dir, step);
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
