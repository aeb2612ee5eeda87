// A private folder whose files may be deleted at any time, and are after a week.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const KEPT_DAYS = 7;

/** Call this before a file is written. A new file is also the occasion to remove old ones. */
export function prepareFile(folder: string, name: string): string {
  const file = join(folder, name);
  if (existsSync(file)) return file;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const oldest = Date.now() - KEPT_DAYS * 24 * 3600 * 1000;
  for (const other of readdirSync(folder).map((entry) => join(folder, entry))) {
    const stats = lstatSync(other, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.mtimeMs < oldest) rmSync(other, { force: true });
  }
  if (!existsSync(join(folder, '.gitignore'))) writeFileSync(join(folder, '.gitignore'), '*\n', { mode: 0o600 });
  return file;
}
