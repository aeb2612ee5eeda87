// Small helpers around system calls.

import { readlinkSync, readSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { errorCode, errorMessage, getOwn } from './data.ts';

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'a part of the path is not a folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'its symbolic links form a loop',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the file system is read-only',
  ENAMETOOLONG: 'the name is too long',
};

/** Why a file operation failed, as a clause. */
export function causeOf(error: unknown): string {
  return getOwn(CAUSES, errorCode(error) ?? '') ?? errorMessage(error);
}

/** Only the owner's run bit counts, as in git. */
export function isExecutable({ mode }: { mode: number }): boolean {
  return (mode & 0o100) !== 0;
}

export const MAX_LINKS = 40;

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where a write to this absolute path would land: also if the file does not exist, or a link dangles. */
export function realPath(path: string, linksLeft: number = MAX_LINKS): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    if (parent === path) return path;
    const folder = realPath(parent, linksLeft);
    const here = join(folder, basename(path));
    const target = linkTarget(here);
    if (target === undefined) return here;
    if (linksLeft === 0) throw new Error(`too many levels of symbolic links in ${path}`);
    return realPath(isAbsolute(target) ? target : `${folder}${sep}${target}`, linksLeft - 1);
  }
}

/** Whether two absolute paths lead to the same place. */
export function isSamePath(left: string, right: string): boolean {
  return realPath(left) === realPath(right);
}

/** Synchronous, since starting a stream costs more than all the rest of a guard. */
export function readStdin(): Buffer {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    try {
      const size = readSync(0, chunk);
      if (size === 0) return Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, size));
    } catch (error) {
      if (errorCode(error) === 'EOF') return Buffer.concat(chunks);
      if (errorCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}
