// Creates the policy and its files: all of them or none, and never over anything.

import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { writeAll } from '../install/write.ts';
import { unique } from '../util/data.ts';
import { parentsOf } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import { listSome } from '../util/words.ts';
import { hasEntry } from './folder.ts';
import type { Imported } from './index.ts';

/** An absolute path and the folders above it, outermost first. */
function withAncestors(path: string): string[] {
  return dirname(path) === path ? [path] : [...withAncestors(dirname(path)), path];
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function refuseOverwrite(out: string, paths: string[], folders: string[]): void {
  const inTheWay = [
    ...paths.filter((path) => hasEntry(join(out, path))),
    ...unique(paths.flatMap(parentsOf)).filter((path) => hasEntry(join(out, path)) && !isFolder(join(out, path))),
    ...folders.filter((path) => isFolder(join(out, path)) && readdirSync(join(out, path)).length > 0),
  ];
  if (inTheWay.length > 0) {
    const message = `${out} already contains ${listSome(unique(inTheWay), 3)}, and import never overwrites.`;
    throw new UserError(message, 'Import into an empty folder, with --out.');
  }
}

/** Claude Code would load the prompts as agents or skills, and `apply` would write over the policy's own inputs. */
function refuseConfiguration(out: string, paths: string[], configuration: readonly string[]): void {
  const known = new Set(configuration);
  for (const folder of unique(paths.map((path) => dirname(join(out, path))))) {
    const enclosing = withAncestors(realPath(folder)).find((path) => known.has(path));
    if (enclosing !== undefined) {
      const message = `The policy would be written into ${enclosing}, which is part of the configuration itself.`;
      throw new UserError(message, 'Pass another --out. The top of the Claude folder is fine.');
    }
  }
}

/** Returns the paths that it wrote, relative to `out`. */
export function writeImport(out: string, policyName: string, imported: Imported): string[] {
  const files = [...imported.files, { path: policyName, bytes: Buffer.from(imported.text), executable: false }];
  const paths = files.map(({ path }) => path);
  refuseConfiguration(out, paths, imported.configuration);
  refuseOverwrite(out, paths, imported.folders);
  const failure = writeAll(
    out,
    files.map(({ path, bytes, executable }) => ({ path, content: bytes, mode: executable ? 0o777 : 0o666 })),
  );
  if (failure === undefined) return paths;
  throw new UserError(`Cannot write ${failure.path}: ${failure.cause}.`, 'Nothing was written. Pass another --out.');
}
