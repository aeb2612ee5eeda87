// Whether a path rule covers a file that a shell command names.
import { basename, dirname } from 'node:path';
import type { Call, Environment } from '../model/event.ts';
import type { CallSelector } from '../model/rules.ts';
import type { FileUse, LineOptions } from '../model/shell-line.ts';
import type { ToolRule } from '../model/tool-rules/index.ts';
import { absolutePath, isSurelyPath, liesWithin, mayBePath } from '../model/tool-rules/path.ts';
import { memoize } from '../util/data.ts';
import { existingPaths, spelledPaths } from './globs.ts';

export function exists(path: string, { namesIn }: Environment): boolean {
  return namesIn?.(dirname(path))?.includes(basename(path)) === true;
}

/** A folder that the line has yet to make is told from a file by its name. */
function mayBeFolder(path: string, environment: Environment): boolean {
  if (environment.namesIn?.(path) !== undefined) return true;
  return !exists(path, environment) && !basename(path).includes('.');
}

export function pathsOf({ path, isGlob, ifExists, ifFolder }: FileUse, call: Call, environment: Environment): string[] {
  if (ifFolder !== undefined && !mayBeFolder(absolutePath(ifFolder, call, environment), environment)) return [];
  const full = absolutePath(path, call, environment);
  const paths = isGlob ? [...spelledPaths(full), ...existingPaths(full, environment)] : [full];
  return ifExists ? paths.filter((found) => exists(found, environment)) : paths;
}

/** Finds the entry of `tools` that covers a file. A path in `except` lifts only what a path in `tools` covers. */
export function fileRuleOf(
  { tools, except = [] }: CallSelector,
  call: Call,
  machine: Environment,
): LineOptions['fileRule'] {
  if (!tools.some(({ kind }) => kind === 'path')) return undefined;
  // A line may name thousands of files, and each is compared with the same few folders.
  const environment = {
    ...machine,
    realPath: memoize(machine.realPath),
    checkoutOf: memoize(machine.checkoutOf),
    namesIn: machine.namesIn && memoize(machine.namesIn),
  };
  return (file) => {
    const isAbout = (rule: ToolRule): rule is ToolRule & { kind: 'path' } =>
      rule.kind === 'path' && rule.access === file.access;
    if (!tools.some(isAbout)) return undefined;
    for (const path of pathsOf(file, call, environment)) {
      const index = tools.findIndex(
        (rule) =>
          isAbout(rule) &&
          (mayBePath(rule, path, call, environment) || (file.isRecursive && liesWithin(rule, path, call, environment))),
      );
      if (index >= 0 && !except.some((rule) => isAbout(rule) && isSurelyPath(rule, path, call, environment)))
        return index;
    }
    return undefined;
  };
}
