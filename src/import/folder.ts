// Lists and reads the files of a Claude folder. It goes only where it is sent.
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { errorCode } from '../util/data.ts';
import { foldCase, isContained, isInside, parentsOf } from '../util/paths.ts';
import { causeOf, realPath } from '../util/system.ts';
import { compareText } from '../util/words.ts';
import { CLIENT_STATE, isByproduct, isPrivate, MARKDOWN_PLACES, PLACES, PRIVATE, placeOf } from './places.ts';
import { finding, positionIn } from './source-text.ts';
import type { FolderFile, Notes } from './types.ts';

const MAX_FILE_BYTES = 50 * 1024 * 1024;
/** Links among folders can multiply the ways to one of them without ever looping. */
const MAX_VISITS = 100;

export interface Folder {
  /** With links resolved. */
  root: string;
  notes: Notes;
  isExcluded(path: string): boolean;
  /** The folders inside which a link may lead anywhere. */
  trusted: string[];
  /** How often each folder was listed, by its resolved path. */
  visits: Map<string, number>;
  /** The path under which each file was read, by its resolved path. */
  taken: Map<string, string>;
}

export interface Found {
  path: string;
  real: string;
  executable: boolean;
}

function slashed(path: string): string {
  return path.replaceAll(sep, '/');
}

/** As in .gitignore, a glob without a slash matches a name at any depth. */
function excluder(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.replace(/\/+$/, ''))
    .filter((glob) => glob !== '')
    .map((glob) => (glob.includes('/') ? glob.replace(/^\.?\//, '') : `**/${glob}`));
  const matches = picomatch(patterns, { dot: true, nonegate: true });
  return (path) => [...parentsOf(path), path].some((part) => matches(part));
}

export function openFolder(root: string, exclude: readonly string[], notes: Notes): Folder {
  return { root, notes, isExcluded: excluder(exclude), trusted: [root], visits: new Map(), taken: new Map() };
}

export function leaveOut({ notes }: Pick<Folder, 'notes'>, path: string, reason: string): [] {
  notes.leftOut.push({ path, reason });
  return [];
}

/** A link may lead out of the folder to configuration, as in a dotfiles repository, but not to any file at all. */
function isConfiguration(path: string, real: string, stats: Stats): boolean {
  if (PLACES.includes(path) || /^skills\/[^/]+\/SKILL\.md$/.test(path)) return true;
  if (/^skills\/[^/]+$/.test(path)) return stats.isDirectory() && hasEntry(join(real, 'SKILL.md'));
  return MARKDOWN_PLACES.includes(placeOf(path)) && (stats.isDirectory() || real.endsWith('.md'));
}

export function hasEntry(path: string): boolean {
  try {
    return lstatSync(path) !== undefined;
  } catch {
    return false;
  }
}

function leadsToPrivate({ root }: Folder, path: string, real: string): boolean {
  if (isPrivate(slashed(real))) return true;
  // settings.json may hold `env`, so no other path may copy it.
  const settings = join(root, 'settings.json');
  if (existsSync(settings) && real === realPath(settings)) return path !== 'settings.json';
  return CLIENT_STATE.includes(placeOf(slashed(relative(root, real))));
}

function isTrusted({ trusted }: Folder, real: string): boolean {
  return trusted.some((place) => isInside(real, place));
}

function noteLink(folder: Folder, path: string, real: string): void {
  const message = `This links to ${real}, outside the Claude folder, and was imported from there.`;
  const hint = '"bylaw apply" writes through the link. To leave it alone, import with --exclude.';
  folder.notes.diagnostics.push(finding('linked-outside', path, positionIn(''), message, hint));
}

function trustSkill(folder: Folder, path: string, real: string): void {
  if (!isInside(real, folder.root)) folder.trusted.push(real);
  // GNU Stow links each file of a skill on its own.
  if (!existsSync(join(real, 'SKILL.md'))) return;
  const definition = realPath(join(real, 'SKILL.md'));
  if (basename(definition) !== 'SKILL.md' || isTrusted(folder, definition)) return;
  folder.trusted.push(dirname(definition));
  noteLink(folder, `${path}/SKILL.md`, definition);
}

function listFolder(folder: Folder, path: string, real: string, ancestors: readonly string[]): Found[] {
  if ([folder.root, ...ancestors].some((ancestor) => isInside(ancestor, real))) {
    return leaveOut(folder, `${path}/`, 'links to a folder that holds it');
  }
  const visits = (folder.visits.get(real) ?? 0) + 1;
  folder.visits.set(real, visits);
  if (visits > MAX_VISITS) return leaveOut(folder, `${path}/`, 'reached through too many links');
  if (!path.includes('/')) folder.trusted.push(real);
  if (/^skills\/[^/]+$/.test(path)) trustSkill(folder, path, real);
  const seen = new Set<string>();
  return readdirSync(real)
    .sort(compareText)
    .flatMap((name) => {
      if (seen.has(foldCase(name)))
        return leaveOut(folder, `${path}/${name}`, 'differs only in case from another name');
      seen.add(foldCase(name));
      return visit(folder, `${path}/${name}`, join(real, name), [...ancestors, real], false);
    });
}

function visit(folder: Folder, path: string, onDisk: string, ancestors: readonly string[], isNamed: boolean): Found[] {
  if (folder.isExcluded(path)) return leaveOut(folder, path, 'excluded');
  if (isPrivate(path)) return leaveOut(folder, path, PRIVATE);
  if (isByproduct(path)) return leaveOut(folder, path, 'a log, a cache or installed packages');
  if (!isContained(path)) return leaveOut(folder, path, 'has a backslash or a control character in its name');
  try {
    const real = realpathSync.native(onDisk);
    const stats = statSync(real);
    const isLink = real !== onDisk;
    if (isLink && leadsToPrivate(folder, path, real)) return leaveOut(folder, path, 'links to something private');
    const leaves = !isTrusted(folder, real);
    if (leaves && !isNamed && !isConfiguration(path, real, stats)) {
      return leaveOut(folder, path, 'links to something outside the folder');
    }
    if (stats.size > MAX_FILE_BYTES) return leaveOut(folder, path, 'larger than 50 MB');
    if (!stats.isFile() && !stats.isDirectory()) return leaveOut(folder, path, 'neither a file nor a folder');
    const found = stats.isFile()
      ? [{ path, real, executable: (stats.mode & 0o100) !== 0 }]
      : listFolder(folder, path, real, ancestors);
    if (leaves && isLink && found.length > 0) noteLink(folder, path, real);
    return found;
  } catch (error) {
    const dangles = errorCode(error) === 'ENOENT' && hasEntry(onDisk);
    return leaveOut(folder, path, dangles ? 'links to nothing' : `unreadable: ${causeOf(error)}`);
  }
}

/** The files at or below a path, sorted. `isNamed` says that the configuration names it, wherever it leads. */
export function filesAt(folder: Folder, path: string, isNamed = false): Found[] {
  const onDisk = join(folder.root, path);
  return hasEntry(onDisk) ? visit(folder, path, onDisk, [], isNamed) : [];
}

/** Each file is taken under one path only, its own if there is a choice: `apply` could not write two texts to it. */
export function readFound(folder: Folder, found: readonly Found[]): FolderFile[] {
  const { root, taken } = folder;
  const ownPaths = found.filter(({ path, real }) => real === join(root, path));
  for (const { path, real } of [...ownPaths, ...found]) if (!taken.has(real)) taken.set(real, path);
  return found.flatMap(({ path, real, executable }) => {
    if (taken.get(real) !== path) return leaveOut(folder, path, `the same file as ${taken.get(real)}`);
    try {
      return [{ path, executable, bytes: readFileSync(real) }];
    } catch (error) {
      return leaveOut(folder, path, `unreadable: ${causeOf(error)}`);
    }
  });
}
