// Creates the policy and its files: all of them or none, and never over anything.
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { unique } from '../util/data.ts';
import { parentsOf } from '../util/paths.ts';
import { causeOf, realPath } from '../util/system.ts';
import { listSome } from '../util/words.ts';
import { hasEntry } from './folder.ts';
import type { Imported } from './index.ts';

/** An absolute path and the folders above it, outermost first. */
function lineage(path: string): string[] {
  return dirname(path) === path ? [path] : [...lineage(dirname(path)), path];
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function refuseObstacles(out: string, paths: string[], folders: string[]): void {
  const inTheWay = [
    ...paths.filter((path) => hasEntry(join(out, path))),
    ...unique(paths.flatMap(parentsOf)).filter((path) => hasEntry(join(out, path)) && !isFolder(join(out, path))),
    ...folders.filter((path) => isFolder(join(out, path)) && readdirSync(join(out, path)).length > 0),
  ];
  if (inTheWay.length > 0) {
    const message = `${out} already holds ${listSome(unique(inTheWay), 3)}, and import never overwrites.`;
    throw new UserError(message, 'Import into an empty folder, with --out.');
  }
}

/** The client would load the prompts as agents or skills, and `apply` would write over the policy's own inputs. */
function refuseConfiguration(out: string, paths: string[], configuration: readonly string[]): void {
  const known = new Set(configuration);
  for (const folder of unique(paths.map((path) => dirname(join(out, path))))) {
    const holder = lineage(realPath(folder)).find((path) => known.has(path));
    if (holder !== undefined) {
      const message = `The policy would be written into ${holder}, which is part of the configuration itself.`;
      throw new UserError(message, 'Pass another --out. The top of the Claude folder is fine.');
    }
  }
}

/** Returns the paths that it wrote, relative to `out`. */
export function writeImport(out: string, policyName: string, imported: Imported): string[] {
  const files = [...imported.files, { path: policyName, bytes: Buffer.from(imported.text), executable: false }];
  const paths = files.map(({ path }) => path);
  refuseConfiguration(out, paths, imported.configuration);
  refuseObstacles(out, paths, imported.folders);
  const created: string[] = [];
  let target = out;
  try {
    for (const { path, bytes, executable } of files) {
      target = join(out, path);
      const missing = lineage(target).find((part) => !hasEntry(part));
      if (missing !== undefined) created.push(missing);
      mkdirSync(dirname(target), { recursive: true });
      writeFileSync(target, bytes, { flag: 'wx', mode: executable ? 0o777 : 0o666 });
    }
  } catch (error) {
    for (const path of created.filter(hasEntry)) rmSync(path, { recursive: true, force: true });
    throw new UserError(`Cannot write ${target}: ${causeOf(error)}.`, 'Nothing was written. Pass another --out.');
  }
  return paths;
}
