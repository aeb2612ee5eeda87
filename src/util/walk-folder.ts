// The one folder walker. It follows links, stops at loops, and reads the disk or any other tree, such as a commit.
import { type Dirent, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { sep } from 'node:path';
import { isInside } from './paths.ts';
import { isExecutable } from './system.ts';
import { compareText } from './words.ts';

/** `other` is a pipe, a socket or a device. */
export type FileKind = 'file' | 'folder' | 'link' | 'other';

/** Paths are absolute. Each function follows links, and throws as `node:fs` does. */
export interface FileTree {
  realPath(path: string): string;
  stat(path: string): { kind: FileKind; executable: boolean };
  list(folder: string): { name: string; kind: FileKind }[];
  read(file: string): Buffer;
}

/** `path` has forward slashes, and `real` is absolute. A `link` is one that was not followed. */
export type WalkEntry =
  | { kind: FileKind; path: string; real: string; isLink: boolean }
  | { kind: 'loop' | 'too-many-links'; path: string }
  | { kind: 'error'; path: string; error: unknown };

export interface WalkOptions {
  tree?: FileTree;
  /** Asked before a path is touched. */
  skip?(path: string, name: string): boolean;
  /** Whether to follow a link below the start. By default, all are followed. */
  follow?(path: string): boolean;
  /** How often one folder may be entered. Links can multiply the paths to it without ever looping. */
  maxVisits?: number;
}

/** Made by git, the Finder or Python, and different on each machine. */
export const JUNK_NAMES = ['.git', '.DS_Store', '__pycache__'];

/** Installed packages, which may be huge. */
export const PACKAGE_FOLDERS = ['node_modules', '.venv'];

export function kindOf(entry: Dirent | Stats): FileKind {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'folder';
  return entry.isSymbolicLink() ? 'link' : 'other';
}

export const DISK: FileTree = {
  realPath: (path) => realpathSync.native(path),
  list: (folder) =>
    readdirSync(folder, { withFileTypes: true }).map((entry) => ({ name: entry.name, kind: kindOf(entry) })),
  read: (file) => readFileSync(file),
  stat(path: string) {
    const stats = statSync(path);
    return { kind: kindOf(stats), executable: isExecutable(stats) };
  },
};

/**
 * Visits `location` and everything below it in sorted order, under the name `start`.
 * A folder comes before its contents, and is not entered if `visit` returns false.
 */
export function walkFolder(
  location: string,
  start: string,
  { tree = DISK, skip, follow, maxVisits = 10_000 }: WalkOptions,
  visit: (entry: WalkEntry) => unknown,
): void {
  const visits = new Map<string, number>();

  function resolve(path: string, at: string, ancestors: readonly string[], listed?: FileKind): WalkEntry {
    const isResolved = listed !== undefined && (listed !== 'link' || follow?.(path) === false);
    const real = isResolved ? at : tree.realPath(at);
    const kind = isResolved ? listed : tree.stat(real).kind;
    const isLink = real !== at;
    if (kind !== 'folder') return { kind, path, real, isLink };
    if (isLink && ancestors.some((ancestor) => isInside(ancestor, real))) return { kind: 'loop', path };
    const count = (visits.get(real) ?? 0) + 1;
    visits.set(real, count);
    return count > maxVisits ? { kind: 'too-many-links', path } : { kind, path, real, isLink };
  }

  function step(path: string, at: string, ancestors: readonly string[], listed?: FileKind): void {
    let entry: WalkEntry;
    try {
      entry = resolve(path, at, ancestors, listed);
    } catch (error) {
      entry = { kind: 'error', path, error };
    }
    if (visit(entry) !== false && entry.kind === 'folder') enter(path, entry.real, [...ancestors, entry.real]);
  }

  function enter(folder: string, real: string, ancestors: readonly string[]): void {
    let children: ReturnType<FileTree['list']> = [];
    try {
      children = tree.list(real);
    } catch (error) {
      visit({ kind: 'error', path: folder, error });
    }
    for (const { name, kind } of children.sort((left, right) => compareText(left.name, right.name))) {
      const path = folder === '' ? name : `${folder}/${name}`;
      if (!skip?.(path, name)) step(path, real.endsWith(sep) ? real + name : real + sep + name, ancestors, kind);
    }
  }

  step(start, location, []);
}
