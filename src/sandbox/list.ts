// Lists folders. What cannot be listed here counts as empty, since the command cannot list it either.
import { type Dirent, readdir, readdirSync } from 'node:fs';
import { errorCode } from '../util/data.ts';

function isUnlistable(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP'].includes(errorCode(error) ?? '');
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (isUnlistable(error)) return [];
    throw error;
  }
}

/**
 * Calls `visit` for each entry down to `depth`, in no fixed order, and enters a folder if it returns true.
 * The folders are listed in Node's thread pool. With a promise for each, that would be slower than one thread.
 */
export function visitEntries(
  start: string,
  depth: number,
  visit: (folder: string, entry: Dirent) => boolean,
): Promise<void> {
  return new Promise((resolve, reject) => {
    let pending = 0;
    const list = (folder: string, left: number): void => {
      pending += 1;
      readdir(folder, { withFileTypes: true }, (error, entries = []) => {
        try {
          if (error !== null && !isUnlistable(error)) throw error;
          for (const entry of entries) {
            if (visit(folder, entry) && left > 1 && entry.isDirectory())
              list(`${folder === '/' ? '' : folder}/${entry.name}`, left - 1);
          }
        } catch (failure) {
          reject(failure);
        }
        pending -= 1;
        if (pending === 0) resolve();
      });
    };
    list(start, depth);
  });
}
