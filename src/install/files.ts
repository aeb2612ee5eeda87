// Three-way comparison of the files that are owned whole.
import { join, relative } from 'node:path';
import { isPrivate, pathsBelow } from '../clients/claude/folder.ts';
import { NOTICE_START, type OutputFile } from '../output/file.ts';
import { unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { sha256 } from '../util/digest.ts';
import { parentsOf } from '../util/paths.ts';
import { isSecretFile } from '../util/secrets.ts';
import { realPath } from '../util/system.ts';
import { type Entry, type FileEntry, readEntry } from './entry.ts';
import type { Finding } from './finding.ts';
import { isMarkdown, meaningDigest, wantedMeaning } from './meaning.ts';
import type { OwnedFile } from './record.ts';
import type { Site } from './site.ts';

export interface WantedFile {
  file: OutputFile;
  found: Entry;
  /** Absent if the file is in step. */
  finding?: Finding;
  /** Whether the content is right, though the mode may not be. */
  isSameContent?: boolean;
}

export function isExecutable({ mode }: { mode: number }): boolean {
  return (mode & 0o100) !== 0;
}

/** Only the run bit counts, as in git, and only where something could run the file. */
export function isModeRight(path: string, found: FileEntry, executable: boolean): boolean {
  return process.platform === 'win32' || isMarkdown(path) || isExecutable(found) === executable;
}

export function hasRecordedContent({ target }: Site, found: FileEntry, record: OwnedFile): boolean {
  if (sha256(found.bytes) === record.sha256) return true;
  return record.meaning !== undefined && meaningDigest(target, record.path, found.bytes) === record.meaning;
}

function wordsIn(bytes: Buffer): string {
  return unique(bytes.toString().replace(/^#.*/m, '').split(/\W+/)).sort().join();
}

function hasWantedContent({ target }: Site, found: FileEntry, file: OutputFile, records: OwnedFile[]): boolean {
  const wanted = toBytes(file.content);
  if (found.bytes.equals(wanted)) return true;
  if (!isMarkdown(file.path)) return false;
  // Two outputs of the compiler that mean the same use the same words. This spares `gen` parsing every stale agent.
  const hash = sha256(found.bytes);
  if (records.some((record) => record.sha256 === hash) && wordsIn(found.bytes) !== wordsIn(wanted)) return false;
  const meaning = meaningDigest(target, file.path, found.bytes);
  return meaning !== undefined && meaning === wantedMeaning(target, file);
}

function contentFinding(site: Site, found: FileEntry, file: OutputFile, records: OwnedFile[]): Finding {
  const { path, content } = file;
  const mayHoldSecrets = /(^|\/)(settings[^/]*|mcp|\.mcp|models)\.json$|(^|\/)\.env/.test(path) || isSecretFile(path);
  const sides = mayHoldSecrets ? undefined : { found: found.bytes, wanted: content };
  if (records.some((record) => hasRecordedContent(site, found, record)))
    return { path, state: 'stale', message: 'The policy has moved on.', sides };
  if (found.bytes.equals(toBytes(toBytes(content).toString().replaceAll('\n', '\r\n')))) {
    const message = 'Has CRLF line endings, which can stop a script from running.';
    return { path, state: records.length > 0 ? 'edited' : 'conflict', message };
  }
  if (records.length > 0) return { path, state: 'edited', message: 'Was changed here after the last apply.', sides };
  const message = found.bytes.includes(NOTICE_START)
    ? 'bylaw generated it, but has no record to tell whether it was edited since.'
    : "Is somebody else's, and differs from the policy's.";
  return { path, state: 'conflict', message, sides };
}

function modeFinding(found: FileEntry, file: OutputFile, records: OwnedFile[]): Finding | undefined {
  const executable = isExecutable(file);
  if (isModeRight(file.path, found, executable)) return undefined;
  const isEdited = records.length > 0 && records.every((record) => Boolean(record.executable) === executable);
  const message = `Has mode ${found.mode.toString(8)}, but should ${executable ? '' : 'not '}be executable.`;
  return { path: file.path, state: isEdited ? 'edited' : 'stale', message };
}

/** Why no file can be written at a path. What `leaving` lists will be gone by then. */
function obstacle({ dir }: Site, path: string, found: Entry, leaving: ReadonlySet<string>): string | undefined {
  if (found.kind === 'other') return 'Is neither a file nor a working link. Move it away.';
  if (found.kind === 'folder') {
    const inside = pathsBelow(dir, path, () => false);
    return inside.length > 0 && inside.every((file) => leaving.has(file)) ? undefined : 'Is a folder. Move it away.';
  }
  const parent = parentsOf(path).find((above) => readEntry(join(dir, above)).kind === 'file');
  return parent === undefined || leaving.has(parent) ? undefined : `${parent} is not a folder. Move it away.`;
}

export function leadsToPrivate(dir: string, path: string): boolean {
  return isPrivate(relative(realPath(dir), realPath(join(dir, path))));
}

export function compareFile(
  site: Site,
  file: OutputFile,
  records: OwnedFile[],
  leaving: ReadonlySet<string>,
): WantedFile {
  const { path } = file;
  const fatal = (message: string): Finding => ({ path, state: 'conflict', message, isFatal: true });
  const forbidden = {
    file,
    found: { kind: 'other' },
    finding: fatal('Is where credentials or history live, which bylaw never touches.'),
  } as const;
  if (isPrivate(path)) return forbidden;
  const found = readEntry(join(site.dir, path));
  if (found.kind !== 'file') {
    const cause = obstacle(site, path, found, leaving);
    return { file, found, finding: cause ? fatal(cause) : { path, state: 'missing', message: 'Is not there.' } };
  }
  if (hasWantedContent(site, found, file, records))
    return { file, found, finding: modeFinding(found, file, records), isSameContent: true };
  return leadsToPrivate(site.dir, path)
    ? forbidden
    : { file, found, finding: contentFinding(site, found, file, records) };
}
