// Finds the files and folders that the policy hides. A mount needs a path, so each glob is searched for.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy, unique } from '../util/data.ts';
import { isInside } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import type { HiddenPath, HiddenSet, PathPattern } from './config.ts';
import type { Folders } from './folders.ts';
import { entriesOf, visitEntries } from './list.ts';

/** A glob that may match anywhere is searched for in the checkouts, and this deep in the home folder. */
const HOME_DEPTH = 2;

interface Search {
  start: string;
  depth: number;
  name: string;
  matches(path: string): boolean;
  /** Absent if the rule has no exception, so that a folder that matches is hidden whole. */
  isExcepted?(path: string): boolean;
}

function startsOf({ base, prefix }: PathPattern, folders: Folders): string[] {
  const { home, checkouts, innerWorktrees, configs } = folders;
  const checkout = unique([...checkouts, ...innerWorktrees]);
  const bases = { absolute: ['/'], home: [home], config: configs, checkout }[base];
  return bases.map((folder) => realPath(join(folder, prefix)));
}

function matcher(pattern: PathPattern, starts: readonly string[], flags: string): (path: string) => boolean {
  const regex = new RegExp(pattern.regex, flags);
  return (path) =>
    starts.some(
      (start) => isInside(path, start) && regex.test(path.slice(start.length).replace(/^\//, '').normalize()),
    );
}

function exceptionTest(except: readonly PathPattern[], folders: Folders): Search['isExcepted'] {
  const tests = except.map((pattern) => {
    const starts = startsOf(pattern, folders);
    // Without a glob, an exception is for that one file.
    return pattern.regex === '' ? (path: string): boolean => starts.includes(path) : matcher(pattern, starts, 's');
  });
  return tests.length > 0 ? (path: string): boolean => tests.some((is) => is(path)) : undefined;
}

function isFolder(path: string): boolean {
  return existsSync(`${path}/`);
}

function searchesFor(rule: HiddenPath, isExcepted: Search['isExcepted'], folders: Folders): Search[] {
  const { home, projects } = folders;
  const { name, depth = Number.POSITIVE_INFINITY } = rule;
  const starts = startsOf(rule, folders);
  const hasName = matcher(rule, starts, 'is');
  // A folder named .env may be a Python environment, and the guard too lets its files be read.
  const matches = (path: string): boolean => hasName(path) && isFolder(path) === (rule.isFolder === true);
  const search = { name, matches, isExcepted };
  return starts.flatMap((start) => {
    if (rule.depth !== undefined || !isInside(home, start)) return [{ ...search, start, depth }];
    const below = projects.some((root) => isInside(start, root))
      ? [start]
      : projects.filter((root) => isInside(root, start));
    return [{ ...search, start: home, depth: HOME_DEPTH }, ...below.map((root) => ({ ...search, start: root, depth }))];
  });
}

/** All that is to be hidden of a file or folder that matches. */
function withoutExceptions(path: string, { isExcepted }: Search): string[] {
  if (isExcepted === undefined) return [path];
  const hasException = (inner: string): boolean => isExcepted(inner) || childrenOf(inner).some(hasException);
  const hide = (inner: string): string[] => (hasException(inner) ? childrenOf(inner).flatMap(hide) : [inner]);
  const files = new Set<string>();
  function childrenOf(folder: string): string[] {
    const entries = files.has(folder) ? [] : entriesOf(folder);
    // A link may lead in a circle.
    for (const entry of entries) if (!entry.isDirectory()) files.add(join(folder, entry.name));
    return entries.map(({ name }) => join(folder, name));
  }
  return hide(path);
}

/** The searches share one start and one depth, and so one walk. */
async function walk(searches: readonly Search[], start: string, depth: number): Promise<string[]> {
  // A name that is not ASCII may match only once it is normalized, as `matches` does.
  const names = new RegExp([...searches.map(({ name }) => name), '[^ -~]'].join('|'), 'is');
  const found: string[] = [];
  await visitEntries(start, depth, (folder, entry) => {
    // Git names its objects by their hashes, and they fill hundreds of folders.
    const isObjects = entry.name === 'objects' && folder.endsWith('/.git');
    if (!names.test(entry.name)) return !isObjects;
    const path = join(folder, entry.name);
    const matching = searches.filter(({ matches }) => matches(path));
    for (const search of matching) found.push(...withoutExceptions(path, search));
    return !isObjects && matching.every(({ isExcepted }) => isExcepted !== undefined);
  });
  return found.sort();
}

export async function hiddenPaths(sets: readonly HiddenSet[], folders: Folders): Promise<string[]> {
  const searches = sets.flatMap(({ paths, except }) => {
    const isExcepted = exceptionTest(except, folders);
    return paths.flatMap((rule) => searchesFor(rule, isExcepted, folders));
  });
  const named = searches
    .filter(({ depth }) => depth === 0)
    .flatMap((search) => withoutExceptions(search.start, search));
  const walks = groupBy(
    searches.filter(({ depth }) => depth > 0),
    ({ start, depth }) => `${depth} ${start}`,
  );
  const found = [...walks.values()].map((alike) => (alike[0] ? walk(alike, alike[0].start, alike[0].depth) : []));
  return [...named, ...(await Promise.all(found)).flat()];
}
