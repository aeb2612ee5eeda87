// Undoes git's conversion to CRLF, so that every clone of a policy compiles to the same bytes.
import { basename, dirname, join, relative, sep } from 'node:path';
import { withoutCrlf } from '../../util/crlf.ts';
import { realPath } from '../../util/system.ts';
import { DISK, type FileTree } from '../../util/walk-folder.ts';

/** The files at or below a real path that git stores with LF and has checked out with CRLF. */
function convertedFiles(path: string): Set<string> {
  const { spawnSync }: typeof import('node:child_process') = require('node:child_process');
  const args = ['-c', 'core.fsmonitor=false', '--literal-pathspecs', 'ls-files', '--eol', '-z', '--', basename(path)];
  const { stdout } = spawnSync('git', args, { cwd: dirname(path), encoding: 'utf8', maxBuffer: 2 ** 30 });
  const entries = (stdout ?? '').matchAll(/i\/lf +w\/crlf +attr\/(?!-text)[^\t]*\t([^\0]*)\0/g);
  return new Set(Array.from(entries, ([, file = '']) => join(dirname(path), file)));
}

/** The disk, for a policy in `dir`. git is asked only about a file with CRLF, and once for each entry of `dir`. */
export function diskWithoutAutocrlf(dir: string): FileTree {
  const converted = new Map<string, Set<string>>();
  function isConverted(file: string): boolean {
    const [real, realDir] = [realPath(file), realPath(dir)];
    const [first = ''] = relative(realDir, real).split(sep);
    const top = first === '..' ? dirname(real) : join(realDir, first);
    if (!converted.has(top)) converted.set(top, convertedFiles(top));
    return converted.get(top)?.has(real) === true;
  }
  return {
    ...DISK,
    read(file: string): Buffer {
      const bytes = DISK.read(file);
      return bytes.includes('\r\n') && isConverted(file) ? withoutCrlf(bytes) : bytes;
    },
  };
}
