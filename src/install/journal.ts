// Before an apply changes anything, it saves its steps and all that they replace in a numbered folder of backups.
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import * as z from 'zod/mini';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { canonical, sha256 } from '../util/digest.ts';
import { isExecutable, realPath } from '../util/system.ts';
import { type Entry, type FileEntry, jsonOf, readEntry } from './entry.ts';
import { isOwnable, OWN_FOLDER, RECORD, recordSchema } from './record.ts';
import { realPathOf, type Step, temporaryFor, writeWhole } from './write.ts';

export const BACKUPS = `${OWN_FOLDER}/backups`;
export const MAX_BACKUPS = 10;

/** The journal has this name while an apply or an undo is under way. */
const UNFINISHED = 'unfinished.json';
const FINISHED = 'journal.json';

const mode = z.int().check(z.gte(0), z.lte(0o777));

const savedEntry = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('file'), sha256: z.string(), mode }),
  z.object({ kind: z.literal('folder'), mode }),
  z.object({ kind: z.literal('link'), target: z.string() }),
  z.object({ kind: z.literal('none') }),
  z.object({ kind: z.literal('other') }),
]);

const savedStep = z.object({
  path: z.string().check(z.refine((path) => path === RECORD || isOwnable(path))),
  /** Where the path led, relative to the real folder. */
  place: z.string(),
  before: savedEntry,
  after: savedEntry,
});

const journalSchema = z.object({
  version: z.literal(1),
  steps: z.array(savedStep),
  /** The records before and after. While the journal is unfinished, a file may be as either describes it. */
  records: z.array(recordSchema),
  /** The real paths of the files behind a linked folder that an apply wrote. Adopting one does not count. */
  linked: z.array(z.string()),
  madeFolder: z.boolean(),
  sharesSettings: z.boolean(),
});

export type SavedEntry = z.output<typeof savedEntry>;
export type SavedStep = z.output<typeof savedStep>;
export type Journal = z.output<typeof journalSchema>;

export interface Backup {
  folder: string;
  number: number;
  isFinished: boolean;
}

function numbersIn(dir: string): number[] {
  const names = readEntry(join(dir, BACKUPS), false).kind === 'folder' ? readdirSync(join(dir, BACKUPS)) : [];
  return names
    .filter((name) => /^[1-9]\d{0,8}$/.test(name))
    .map(Number)
    .sort((left, right) => right - left);
}

/** Newest first. A folder without a journal is no backup: its apply never began, or its undo is over. */
export function listBackups(dir: string): Backup[] {
  return numbersIn(dir)
    .map((number) => {
      const folder = join(dir, BACKUPS, String(number));
      return { folder, number, isFinished: existsSync(join(folder, FINISHED)) };
    })
    .filter(({ folder, isFinished }) => isFinished || existsSync(join(folder, UNFINISHED)));
}

/** The interrupted runs at the start of the list. */
export function leadingUnfinished(backups: readonly Backup[]): Backup[] {
  const end = backups.findIndex(({ isFinished }) => isFinished);
  return backups.slice(0, end === -1 ? undefined : end);
}

/** Undefined if it is damaged. */
export function readJournal({ folder, isFinished }: Backup): Journal | undefined {
  return journalSchema.safeParse(jsonOf(readEntry(join(folder, isFinished ? FINISHED : UNFINISHED)))).data;
}

export function writtenBehindLinks(dir: string): Set<string> {
  const [last] = listBackups(dir);
  return new Set(last && readJournal(last)?.linked);
}

export function savedFile({ folder }: Backup, side: 'before' | 'after', path: string): string {
  return join(folder, side, path);
}

function describe(entry: Entry): SavedEntry {
  return entry.kind === 'file' ? { kind: 'file', sha256: sha256(entry.bytes), mode: entry.mode } : entry;
}

function save(path: string, bytes: Buffer): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeWhole(path, { bytes, mode: 0o600 });
}

export function startBackup(dir: string, steps: readonly Step[], rest: Omit<Journal, 'version' | 'steps'>): Backup {
  const number = (numbersIn(dir)[0] ?? 0) + 1;
  const backup = { folder: join(dir, BACKUPS, String(number)), number, isFinished: false };
  const realDir = realPath(dir);
  const saved = steps.map((step) => {
    const { path, before, after } = step;
    if (before.kind === 'file') save(savedFile(backup, 'before', path), before.bytes);
    // To separate our changes from later ones, undo needs both sides of the shared file.
    if (after.kind === 'file' && path === SETTINGS) save(savedFile(backup, 'after', path), after.bytes);
    return { path, place: relative(realDir, realPathOf(dir, step)), before: describe(before), after: describe(after) };
  });
  const journal: Journal = { version: 1, steps: saved, ...rest };
  save(join(backup.folder, UNFINISHED), Buffer.from(JSON.stringify(journal)));
  return backup;
}

export function markBackup(backup: Backup, isFinished: boolean): void {
  const [from, to] = isFinished ? [UNFINISHED, FINISHED] : [FINISHED, UNFINISHED];
  if (backup.isFinished !== isFinished) renameSync(join(backup.folder, from), join(backup.folder, to));
}

/**
 * `pull` rewrites the record, and `pulled` are the files whose edits are now in the policy.
 * Unless the journal follows, `undo` takes them for edits that it must keep.
 */
export function amendLastBackup(dir: string, { before, after }: Step, pulled: ReadonlyMap<string, FileEntry>): void {
  const [last] = listBackups(dir);
  const journal = last?.isFinished ? readJournal(last) : undefined;
  const step = journal?.steps.find(({ path }) => path === RECORD);
  if (last === undefined || journal === undefined || step === undefined) return;
  if (canonical(step.after) !== canonical(describe(before))) return;
  step.after = describe(after);
  for (const written of journal.steps) {
    const entry = pulled.get(written.path);
    if (entry === undefined || written.after.kind !== 'file') continue;
    // Of a mode only the run bit is pulled. Any other change stays the user's, which `undo` keeps.
    const mode = isExecutable(entry) === isExecutable(written.after) ? written.after.mode : entry.mode;
    written.after = describe({ ...entry, mode });
  }
  save(join(last.folder, FINISHED), Buffer.from(JSON.stringify(journal)));
}

/** The journal goes first, so that half a backup is never taken for a whole one. */
export function removeBackup(folder: string): void {
  if (readEntry(folder, false).kind === 'folder') {
    for (const name of [UNFINISHED, FINISHED]) rmSync(join(folder, name), { force: true });
  }
  rmSync(folder, { recursive: true, force: true });
}

/** Whether the last run left a folder without a journal: an apply that never began, or an undo that had almost ended. */
export function endedWithoutJournal(dir: string): boolean {
  return numbersIn(dir)[0] !== listBackups(dir)[0]?.number;
}

/** Removes the oldest backups, and what killed runs left behind. */
export function pruneBackups(dir: string): void {
  const backups = listBackups(dir);
  for (const step of leadingUnfinished(backups).flatMap((backup) => readJournal(backup)?.steps ?? [])) {
    const temporary = temporaryFor(realPathOf(dir, step));
    if (existsSync(temporary)) rmSync(temporary);
  }
  const kept = backups.slice(0, MAX_BACKUPS).map(({ number }) => number);
  for (const number of numbersIn(dir)) if (!kept.includes(number)) removeBackup(join(dir, BACKUPS, String(number)));
}
