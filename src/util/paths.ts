import { sep } from 'node:path';

/** A name as a file system that ignores case and Unicode form sees it. */
export function foldCase(name: string): string {
  return name.normalize().toLowerCase();
}

/** Whether a path with forward slashes stays inside the folder that it is joined to, on every system. */
export function isContained(path: string): boolean {
  return !/[\\\p{Cc}]/u.test(path) && path.split('/').every((part) => part !== '' && part !== '.' && part !== '..');
}

/** The folders above a path with forward slashes, outermost first. */
export function parentsOf(path: string): string[] {
  return Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index));
}

/** For absolute paths of this system. A folder is inside itself. */
export function isInside(path: string, folder: string): boolean {
  return `${path}${sep}`.startsWith(folder.endsWith(sep) ? folder : `${folder}${sep}`);
}

/** A path of this system with forward slashes. */
export function withSlashes(path: string): string {
  return path.replaceAll(sep, '/');
}
