// What is at a path.

import { lstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { errorCode, parseJson } from '../util/data.ts';
import { decodeText } from '../util/decode.ts';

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

/** Undefined if it is not a file of JSON. */
export function jsonOf(entry: Entry): unknown {
  return entry.kind === 'file' ? parseJson(decodeText(entry.bytes) ?? '') : undefined;
}
