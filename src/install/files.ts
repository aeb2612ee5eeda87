// Three-way comparison of the files that bylaw owns whole: those that the policy wants, and orphans.

import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { isPrivate, pathsBelow } from '../clients/claude/folder.ts';
import { NOTICE_START, type OutputFile } from '../output/file.ts';
import { withoutCrlf } from '../util/crlf.ts';
import { unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { sha256 } from '../util/digest.ts';
import { parentsOf } from '../util/paths.ts';
import { isSecretFile } from '../util/secrets.ts';
import { isExecutable, realPath } from '../util/system.ts';
import { type Entry, type FileEntry, isLink, readEntry } from './entry.ts';
import { ADOPTED_NOTE, type Finding, fatalConflict, warning } from './finding.ts';
import { writtenBehindLinks } from './journal.ts';
import { breaksWithCrlf } from './line-endings.ts';
import { isMarkdown, meaningDigest, wantedDigest } from './meaning.ts';
import { hasRecordedBytes, type OwnedFile } from './record.ts';
import { GUARD, isInHooksFolder, isNeeded, mentions, registeredHooks } from './registered.ts';
import { type InstallTarget, wantedPaths } from './target.ts';

export interface WantedFile {
  file: OutputFile;
  found: Entry;
  /** Absent if the file is up to date. */
  finding?: Finding;
  /** Whether the content is right, though the mode may not be. */
  isSameContent?: boolean;
}

/** Whoever may read the file may run it. */
export function withRunBit(mode: number, executable: boolean): number {
  if (isExecutable({ mode }) === executable) return mode;
  return executable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/** The run bit counts only where something could run the file. */
export function hasRightMode(path: string, found: FileEntry, executable: boolean): boolean {
  return process.platform === 'win32' || isMarkdown(path) || isExecutable(found) === executable;
}

function hasRecordedContent({ client }: InstallTarget, found: FileEntry, record: OwnedFile): boolean {
  if (hasRecordedBytes(found, record)) return true;
  return record.meaning !== undefined && meaningDigest(client, record.path, found.bytes) === record.meaning;
}

function wordsIn(bytes: Buffer): string {
  return unique(bytes.toString().replace(/^#.*/m, '').split(/\W+/)).sort().join();
}

function hasWantedContent(
  { client }: InstallTarget,
  found: FileEntry,
  file: OutputFile,
  records: OwnedFile[],
): boolean {
  const wanted = toBytes(file.content);
  if (found.bytes.equals(wanted)) return true;
  const hash = sha256(found.bytes);
  const isAsApplied = records.some((record) => record.sha256 === hash);
  // git's core.autocrlf converts a committed folder when it is cloned.
  if (!isMarkdown(file.path)) return !isAsApplied && !breaksWithCrlf(file) && withoutCrlf(found.bytes).equals(wanted);
  // Two outputs of the compiler that mean the same use the same words. This spares `gen` parsing every stale agent.
  if (isAsApplied && wordsIn(found.bytes) !== wordsIn(wanted)) return false;
  const meaning = meaningDigest(client, file.path, found.bytes);
  return meaning !== undefined && meaning === wantedDigest(client, file);
}

function contentFinding(target: InstallTarget, found: FileEntry, file: OutputFile, records: OwnedFile[]): Finding {
  const { path, content } = file;
  const mayContainSecrets =
    /(^|\/)(settings[^/]*|mcp|\.mcp|models)\.json$|(^|\/)\.env|^managed-/.test(path) || isSecretFile(path);
  const contents = mayContainSecrets ? undefined : { found: found.bytes, wanted: content };
  if (
    !records.some((record) => record.sha256 === sha256(found.bytes)) &&
    withoutCrlf(found.bytes).equals(toBytes(content))
  ) {
    const message =
      'Has CRLF line endings, which can stop a script from running. If git converts it, mark it "-text" in .gitattributes.';
    return { path, state: records.length > 0 ? 'edited' : 'conflict', message };
  }
  if (records.some((record) => hasRecordedContent(target, found, record))) return { path, state: 'stale', contents };
  if (records.length > 0) return { path, state: 'edited', message: 'Was changed here after the last apply.', contents };
  const message = found.bytes.includes(NOTICE_START)
    ? 'bylaw generated it, but has no record that shows whether it was edited since.'
    : "Was not written by bylaw, and differs from the policy's.";
  return { path, state: 'conflict', message, contents };
}

function modeFinding(found: FileEntry, file: OutputFile, records: OwnedFile[]): Finding | undefined {
  const executable = isExecutable(file);
  if (hasRightMode(file.path, found, executable)) return undefined;
  const isEdited = records.length > 0 && records.every((record) => Boolean(record.executable) === executable);
  const message = `Has mode ${found.mode.toString(8)}, but should ${executable ? '' : 'not '}be executable.`;
  return { path: file.path, state: isEdited ? 'edited' : 'stale', message };
}

/** Why no file can be written at a path. The files in `removed` will be gone by then. */
function whyBlocked(
  { dir }: InstallTarget,
  path: string,
  found: Entry,
  removed: ReadonlySet<string>,
): string | undefined {
  if (found.kind === 'other') return 'Is neither a file nor a working link. Move it away.';
  if (found.kind === 'folder') {
    const inside = pathsBelow(dir, path, () => false);
    return inside.length > 0 && inside.every((file) => removed.has(file)) ? undefined : 'Is a folder. Move it away.';
  }
  const parent = parentsOf(path).find((above) => readEntry(join(dir, above)).kind === 'file');
  return parent === undefined || removed.has(parent) ? undefined : `${parent} is not a folder. Move it away.`;
}

function leadsToPrivate(dir: string, path: string): boolean {
  return isPrivate(relative(realPath(dir), realPath(join(dir, path))));
}

export function compareFile(
  target: InstallTarget,
  file: OutputFile,
  records: OwnedFile[],
  removed: ReadonlySet<string>,
): WantedFile {
  const { path } = file;
  const forbidden = {
    file,
    found: { kind: 'other' },
    finding: fatalConflict(path, 'Contains credentials or history, which bylaw never touches.'),
  } as const;
  if (isPrivate(path)) return forbidden;
  const found = readEntry(join(target.dir, path));
  if (found.kind !== 'file') {
    const cause = whyBlocked(target, path, found, removed);
    return { file, found, finding: cause ? fatalConflict(path, cause) : { path, state: 'missing' } };
  }
  if (hasWantedContent(target, found, file, records))
    return { file, found, finding: modeFinding(found, file, records), isSameContent: true };
  return leadsToPrivate(target.dir, path)
    ? forbidden
    : { file, found, finding: contentFinding(target, found, file, records) };
}

export interface Orphan {
  /** It is `unmanaged` if the file stays. */
  finding: Finding;
  /** Set if it stays ours, to be removed once nothing uses it. */
  record?: OwnedFile;
}

export function isBehindLink(dir: string, path: string): boolean {
  return realPath(dirname(join(dir, path))) !== dirname(join(realPath(dir), path));
}

/**
 * The files that a record lists and the policy no longer wants. The record alone is not enough to delete one.
 * `commands` is the text of every command that stays in settings.json.
 */
export function findOrphans(
  target: InstallTarget,
  owned: ReadonlyMap<string, OwnedFile[]>,
  commands: string,
): Orphan[] {
  const { dir, inputs } = target;
  const wanted = new Set(wantedPaths(target));
  const present = new Map<string, FileEntry>();
  for (const path of owned.keys()) {
    const found = wanted.has(path) ? undefined : readEntry(join(dir, path));
    if (found?.kind === 'file' && !leadsToPrivate(dir, path)) present.set(path, found);
  }
  if (present.size === 0) return [];

  const paths = [...present.keys()];
  const realWanted = new Set(
    [...wanted]
      .map((path) => join(dir, path))
      .filter(existsSync)
      .map((path) => realPath(path)),
  );
  const realInputs = new Set([...inputs].map((path) => realPath(path)));
  const written = writtenBehindLinks(dir);
  const hasScripts = paths.some(isInHooksFolder);
  const otherHooks = hasScripts ? registeredHooks(dir, new Set([...wanted, ...paths, SETTINGS])) : '';

  function classify(path: string, found: FileEntry): Orphan | undefined {
    const records = owned.get(path) ?? [];
    const real = realPath(join(dir, path));
    // On a disk that ignores case, the old spelling of a name is the wanted file.
    if (realWanted.has(real) && !isLink(join(dir, path))) return undefined;
    if (realInputs.has(real)) return keptOrphan(path, 'reads it as a source');
    if (isBehindLink(dir, path) && !written.has(real) && !found.bytes.includes(NOTICE_START))
      return keptOrphan(path, `it is behind a symbolic link, at ${real}, and bylaw is not known to have written it`);
    if (isNeeded(path, paths, (used) => mentions(commands, used)))
      return keptOrphan(path, 'a command in settings.json still needs it', records[0]);
    if (isNeeded(path, paths, (used) => mentions(otherHooks, used)))
      return keptOrphan(path, 'a hook of yours still needs it', records[0]);
    // Claude Code 2.1.358 reloads settings.json, but keeps the hooks that an agent's file had at the start.
    const registered = wanted.has(GUARD) ? records.find((record) => record.registered) : undefined;
    if (registered !== undefined)
      return keptOrphan(
        path,
        'a session that is still running may call it',
        registered,
        ' Delete it after a restart of Claude Code.',
      );
    if (!records.some((record) => hasRecordedContent(target, found, record)))
      return { finding: { path, state: 'edited', message: 'Was changed here, and the policy no longer has it.' } };
    const message = records[0]?.adopted ? `The policy no longer has it.${ADOPTED_NOTE}` : undefined;
    return { finding: { path, state: 'orphaned', message } };
  }
  return [...present].map(([path, found]) => classify(path, found)).filter((orphan) => orphan !== undefined);
}

function keptOrphan(path: string, reason: string, record?: OwnedFile, advice = ''): Orphan {
  const message = `The policy no longer has it, but ${reason}, so it stays.${advice}`;
  return { finding: warning(path, message), record };
}
