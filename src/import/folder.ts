// Lists and reads the files of a Claude folder. It says why it leaves out each one that it does not copy.

import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { isPersonal, STATE_NAMES } from '../clients/claude/folder.ts';
import { diagnostic } from '../diagnostics/types.ts';
import { errorCode } from '../util/data.ts';
import { foldCase, isContained, isInside, parentsOf, withSlashes } from '../util/paths.ts';
import { causeOf, isExecutable, realPath } from '../util/system.ts';
import { JUNK_NAMES, PACKAGE_FOLDERS, type WalkEntry, walkFolder } from '../util/walk-folder.ts';
import { WHOLE_FILE } from './source-text.ts';
import type { FolderFile, Notes } from './types.ts';

/** The folders whose Markdown files Claude Code loads, at any depth. */
const MARKDOWN_PLACES = ['agents', 'commands', 'rules', 'output-styles'];

/** The folders that `files` copies whole. */
export const COPIED_PLACES = ['commands', 'rules', 'output-styles', 'hooks'];

/** Where people keep hook scripts with their libraries. One is copied only if a hook runs something in it. */
export const SCRIPT_PLACES = ['scripts', 'bin'];

export const PLACES = ['agents', 'skills', SETTINGS, ...COPIED_PLACES];

export const PRIVATE = 'private, and never copied';

const BYPRODUCTS = [...JUNK_NAMES, ...PACKAGE_FOLDERS].map((name) => name.toLowerCase());

/** Made by a program, and different on each machine. */
function isByproduct(path: string): boolean {
  const isLog = /^hooks\/(.*\/)?(logs|[^/]*\.(log|jsonl))$/.test(path);
  return isLog || path.split('/').some((name) => BYPRODUCTS.includes(name.toLowerCase()));
}

/** The name at the top of the Claude folder, such as `agents`. */
export function placeOf(path: string): string {
  return path.split('/', 1).join('');
}

/** `skills/<name>`, for a path below it. */
export function skillFolderOf(path: string): string {
  return path.split('/', 2).join('/');
}

const MAX_FILE_BYTES = 50 * 1024 * 1024;
const MAX_VISITS = 100;
const LOOP = 'links to a folder that contains it';

export interface SourceFolder {
  /** With links resolved. */
  root: string;
  notes: Notes;
  isExcluded(path: string): boolean;
  /** The folders inside which a link may lead anywhere. */
  trusted: string[];
  /** The resolved path of each folder that was listed. */
  listed: Set<string>;
  /** The path under which each file was read, by its resolved path. */
  taken: Map<string, string>;
}

export interface Found {
  path: string;
  real: string;
  executable: boolean;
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

export function openFolder(root: string, exclude: readonly string[], notes: Notes): SourceFolder {
  return { root, notes, isExcluded: excluder(exclude), trusted: [root], listed: new Set(), taken: new Map() };
}

export function warn({ notes }: SourceFolder, ...details: Parameters<typeof diagnostic>): void {
  notes.diagnostics.push(diagnostic(...details));
}

/** Returns no files, for a caller that lists some. */
export function leaveOut({ notes }: Pick<SourceFolder, 'notes'>, path: string, reason: string): [] {
  notes.leftOut.push({ path, reason });
  return [];
}

function unreadable(error: unknown): string {
  return `unreadable: ${causeOf(error)}`;
}

/** A link may lead out of the folder to configuration, as in a dotfiles repository, but not to any file at all. */
function isConfiguration(path: string, real: string, isFolder: boolean): boolean {
  if (PLACES.includes(path) || /^skills\/[^/]+\/SKILL\.md$/.test(path)) return true;
  if (/^skills\/[^/]+$/.test(path)) return isFolder && hasEntry(join(real, 'SKILL.md'));
  return MARKDOWN_PLACES.includes(placeOf(path)) && (isFolder || real.endsWith('.md'));
}

export function hasEntry(path: string): boolean {
  try {
    return lstatSync(path) !== undefined;
  } catch {
    return false;
  }
}

function leadsToPrivate({ root }: SourceFolder, path: string, real: string): boolean {
  if (isPersonal(withSlashes(real))) return true;
  // settings.json may contain `env`, so no other path may copy it.
  const settings = join(root, SETTINGS);
  if (existsSync(settings) && real === realPath(settings)) return path !== SETTINGS;
  return STATE_NAMES.includes(placeOf(withSlashes(relative(root, real))));
}

function isTrusted({ trusted }: SourceFolder, real: string): boolean {
  return trusted.some((place) => isInside(real, place));
}

function noteLink(folder: SourceFolder, path: string, real: string): void {
  const message = `This links to ${real}, outside the Claude folder, and was imported from there.`;
  const hint = '"bylaw apply" writes through the link. To leave it alone, import with --exclude.';
  warn(folder, 'linked-outside', path, WHOLE_FILE, message, hint);
}

function trustSkill(folder: SourceFolder, path: string, real: string): void {
  if (!isInside(real, folder.root)) folder.trusted.push(real);
  // GNU Stow links each file of a skill on its own.
  if (!existsSync(join(real, 'SKILL.md'))) return;
  const definition = realPath(join(real, 'SKILL.md'));
  if (basename(definition) !== 'SKILL.md' || isTrusted(folder, definition)) return;
  folder.trusted.push(dirname(definition));
  noteLink(folder, `${path}/SKILL.md`, definition);
}

function enterFolder(folder: SourceFolder, path: string, real: string): void {
  folder.listed.add(real);
  if (!path.includes('/')) folder.trusted.push(real);
  if (/^skills\/[^/]+$/.test(path)) trustSkill(folder, path, real);
}

/** Why a path is left out, going by its name alone. */
function whySkipped({ isExcluded }: SourceFolder, path: string): string | undefined {
  if (isExcluded(path)) return 'excluded';
  if (isPersonal(path)) return PRIVATE;
  if (isByproduct(path)) return 'a log, a cache or installed packages';
  return isContained(path) ? undefined : 'has a backslash or a control character in its name';
}

/** Why an entry is left out, going by what it is and where it leads. */
function whyRejected(folder: SourceFolder, entry: WalkEntry, isNamed: boolean): string | undefined {
  switch (entry.kind) {
    case 'error':
      return errorCode(entry.error) === 'ENOENT' ? 'links to nothing' : unreadable(entry.error);
    case 'loop':
      return LOOP;
    case 'too-many-links':
      return 'reached through too many links';
    case 'file':
    case 'folder':
    case 'link':
    case 'other': {
      const { kind, path, real, isLink } = entry;
      if (isLink && leadsToPrivate(folder, path, real)) return 'links to something private';
      if (!isNamed && !isTrusted(folder, real) && !isConfiguration(path, real, kind === 'folder'))
        return 'links to something outside the folder';
      if (kind === 'folder') return isInside(folder.root, real) ? LOOP : undefined;
      return kind === 'file' ? undefined : 'neither a file nor a folder';
    }
  }
}

/** The files at or below a path, sorted. `isNamed` says that the configuration names it, wherever it leads. */
export function filesAt(folder: SourceFolder, start: string, isNamed = false): Found[] {
  const found: Found[] = [];
  const outsideLinks: { path: string; real: string }[] = [];
  const seen = new Set<string>();

  function skip(path: string): boolean {
    const reason = seen.has(foldCase(path)) ? 'differs only in case from another name' : whySkipped(folder, path);
    seen.add(foldCase(path));
    if (reason !== undefined) leaveOut(folder, path, reason);
    return reason !== undefined;
  }

  function visit(entry: WalkEntry): boolean {
    const { kind, path } = entry;
    const reason = whyRejected(folder, entry, isNamed && path === start);
    if (reason !== undefined)
      leaveOut(folder, reason === LOOP || kind === 'too-many-links' ? `${path}/` : path, reason);
    if (reason !== undefined || !('real' in entry)) return false;
    const { real, isLink } = entry;
    if (isLink && !isTrusted(folder, real)) outsideLinks.push({ path, real });
    if (kind === 'file') found.push(...fileAt(folder, path, real));
    else enterFolder(folder, path, real);
    return true;
  }

  const location = join(folder.root, start);
  if (hasEntry(location) && !skip(start)) walkFolder(location, start, { skip, maxVisits: MAX_VISITS }, visit);
  const used = new Set(found.flatMap(({ path }) => [...parentsOf(path), path]));
  for (const { path, real } of outsideLinks) if (used.has(path)) noteLink(folder, path, real);
  return found;
}

function fileAt(folder: SourceFolder, path: string, real: string): Found[] {
  try {
    const stats = statSync(real);
    if (stats.size > MAX_FILE_BYTES) return leaveOut(folder, path, 'larger than 50 MB');
    return [{ path, real, executable: isExecutable(stats) }];
  } catch (error) {
    return leaveOut(folder, path, unreadable(error));
  }
}

/** Reads the files. Each is taken under one path only, its own if there is a choice: `apply` could not write two texts to it. */
export function readFound(folder: SourceFolder, found: readonly Found[]): FolderFile[] {
  const { root, taken } = folder;
  const ownPaths = found.filter(({ path, real }) => real === join(root, path));
  for (const { path, real } of [...ownPaths, ...found]) if (!taken.has(real)) taken.set(real, path);
  return found.flatMap(({ path, real, executable }) => {
    if (taken.get(real) !== path) return leaveOut(folder, path, `the same file as ${taken.get(real)}`);
    try {
      return [{ path, executable, bytes: readFileSync(real) }];
    } catch (error) {
      return leaveOut(folder, path, unreadable(error));
    }
  });
}
