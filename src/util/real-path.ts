import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';

const MAX_LINKS = 40;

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
