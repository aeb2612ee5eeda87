import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { SKIPPED_NAMES } from '../policy/sources/disk.ts';
import { realPath } from '../util/system.ts';

/** Installed libraries are no configuration, and may be huge. */
const SKIPPED = [...SKIPPED_NAMES, 'node_modules', '.venv'];

function entriesIn(path: string): Dirent[] | undefined {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch {
    return undefined;
  }
}

/** The files below `dir/folder`, relative to `dir`. A link that `follows` turns down is listed as one file. */
export function filesBelow(dir: string, folder: string, follows: (path: string) => boolean): string[] {
  const seen = new Set<string>();
  const visit = (path: string, entries: Dirent[]): string[] => {
    const real = realPath(join(dir, path));
    if (seen.has(real)) return [];
    seen.add(real);
    return entries
      .filter(({ name }) => !SKIPPED.includes(name))
      .flatMap((entry) => {
        const inner = `${path}/${entry.name}`;
        const mayBeFolder = entry.isDirectory() || (entry.isSymbolicLink() && follows(inner));
        const below = mayBeFolder ? entriesIn(join(dir, inner)) : undefined;
        return below === undefined ? [inner] : visit(inner, below);
      });
  };
  const entries = entriesIn(join(dir, folder));
  return entries === undefined ? [] : visit(folder, entries).sort();
}
