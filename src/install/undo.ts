// Reverts the steps of a journal, last first. A step that is already reverted is skipped, so it can be run again.
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { sha256 } from '../util/digest.ts';
import { causeOf, realPath } from '../util/system.ts';
import { type Entry, isSameEntry, readEntry } from './entry.ts';
import {
  BACKUPS,
  type Backup,
  endedWithoutJournal,
  leadingUnfinished,
  listBackups,
  MAX_BACKUPS,
  markBackup,
  pruneBackups,
  readJournal,
  removeBackup,
  type SavedEntry,
  type SavedStep,
  savedFile,
} from './journal.ts';
import { withLock } from './lock.ts';
import { hasRecordedBytes, OWN_FOLDER, type OwnedFile, RECORD } from './record.ts';
import { guardScriptsIn, isGuardFile, isNeeded, mentions, registeredHooks } from './registered.ts';
import { revertSettings, settingsToRevert } from './settings/merge.ts';
import { realPathOf, removeIfEmpty, type Step, takeStep, type WriteFailure } from './write.ts';

export interface KeptChange {
  path: string;
  pointer?: string;
  message: string;
}

export interface UndoResult {
  /** Whether there was an apply to revert. */
  hadBackup: boolean;
  /** The last run was stopped with nothing left to revert. */
  wasInterrupted?: boolean;
  steps: Step[];
  /** What stays as it is, because it changed after the apply. */
  kept: KeptChange[];
  failure?: WriteFailure;
}

/** A saved step with the bytes that it replaced, and for settings.json also with those that it wrote. */
interface LoadedStep extends SavedStep {
  original: Entry;
  written?: Entry;
}

function damaged({ folder }: Backup): UserError {
  return new UserError(`The backup in ${folder} is damaged.`, 'Copy what you need from it by hand, then remove it.');
}

function matchesSaved(entry: Entry, saved: SavedEntry): boolean {
  if (saved.kind === 'file') return entry.kind === 'file' && sha256(entry.bytes) === saved.sha256;
  return isSameEntry(entry, saved);
}

function load(backup: Backup, side: 'before' | 'after', step: SavedStep): Entry {
  const saved = step[side];
  if (saved.kind !== 'file') return saved;
  const copy = readEntry(savedFile(backup, side, step.path));
  if (copy.kind !== 'file' || !matchesSaved(copy, saved)) throw damaged(backup);
  return { ...copy, mode: saved.mode };
}

function textOf(entry: Entry): string {
  return entry.kind === 'file' ? entry.bytes.toString() : '';
}

/** The old content, with a mode that was chosen since. */
function restored({ original, after }: LoadedStep, current: Entry): Entry {
  const isModeNew = current.kind === 'file' && after.kind === 'file' && current.mode !== after.mode;
  return isModeNew && original.kind === 'file' ? { ...original, mode: current.mode } : original;
}

/** Whether the file is neither as the apply found it nor as it left it. */
function hasChangedSince(dir: string, applied: OwnedFile, step: LoadedStep | undefined): boolean {
  const current = readEntry(join(dir, applied.path));
  if (current.kind !== 'file' || (step !== undefined && matchesSaved(current, step.before))) return false;
  return !hasRecordedBytes(current, applied);
}

/**
 * Why the guard's files must all stay, if they must: half of one version and half of another would block every call.
 * It reads the hooks on disk, so those must have been reverted.
 */
function whyGuardStays(dir: string, steps: readonly LoadedStep[], applied: readonly OwnedFile[]): string | undefined {
  const scripts = guardScriptsIn(registeredHooks(dir));
  if (scripts.length === 0) return undefined;
  const stepAt = new Map(steps.map((step) => [step.path, step]));
  const added = scripts.find((path) => stepAt.get(path)?.original.kind === 'none' && existsSync(join(dir, path)));
  if (added !== undefined) return `A hook that stays registered runs ${added}, which needs the guard as it is.`;
  const changed = applied.find((file) => isGuardFile(file.path) && hasChangedSince(dir, file, stepAt.get(file.path)));
  return (
    changed && `The guard is still registered, and it must fit ${changed.path}, which was changed after the apply.`
  );
}

/** Yields each step just before it runs, since what is at a path may depend on the steps before. */
function* reverseSteps(
  dir: string,
  steps: LoadedStep[],
  applied: readonly OwnedFile[],
  kept: KeptChange[],
): Generator<Step> {
  const paths = steps.map(({ path }) => path);
  /** The files that keep later changes, and so may register a script that the apply brought. */
  const keptFiles: { now: string; original: string }[] = [];
  const isUsed = (path: string): boolean =>
    keptFiles.some(({ now, original }) => mentions(now, path) && !mentions(original, path));
  let guard: { staysBecause: string | undefined } | undefined;

  for (const step of steps.toReversed()) {
    const { path, original, written, after } = step;
    const place = realPathOf(dir, step);
    const current = readEntry(place, false);
    const isInPlace = relative(realPath(dir), place) === step.place;
    if (isSameEntry(current, original)) continue;
    if (isInPlace && matchesSaved(current, after)) {
      const changesGuard = isGuardFile(path) && current.kind === 'file';
      if (changesGuard) guard ??= { staysBecause: whyGuardStays(dir, steps, applied) };
      if (changesGuard && guard?.staysBecause !== undefined) kept.push({ path, message: guard.staysBecause });
      else if (original.kind === 'none' && !changesGuard && isNeeded(path, paths, isUsed))
        kept.push({ path, message: 'A hook that was changed or added since still needs it.' });
      else yield { path, before: current, after: restored(step, current) };
    } else if (written !== undefined && current.kind !== 'none') {
      const reverted = revertSettings(dir, original, written, current);
      kept.push(...reverted.kept.map(({ pointer }) => ({ path, pointer, message: 'Was changed after the apply.' })));
      keptFiles.push({ now: textOf(reverted.entry), original: textOf(original) });
      if (!isSameEntry(current, reverted.entry)) yield { path, before: current, after: reverted.entry };
    } else if (original.kind !== 'folder' && after.kind !== 'folder') {
      kept.push({ path, message: `Was ${current.kind === 'none' ? 'removed' : 'changed'} after the apply.` });
      if (path !== RECORD) keptFiles.push({ now: textOf(current), original: textOf(original) });
    }
  }
}

/** Checks all that could stop it before it changes anything. Returns whether that apply made the folder. */
function undoOne(dir: string, backup: Backup, result: UndoResult): boolean {
  const journal = readJournal(backup);
  if (journal === undefined) throw damaged(backup);
  const steps = journal.steps.map((step): LoadedStep => {
    const isShared = step.path === SETTINGS && journal.sharesSettings;
    return {
      ...step,
      original: load(backup, 'before', step),
      written: isShared ? load(backup, 'after', step) : undefined,
    };
  });
  if (steps.some(({ written }) => written !== undefined)) settingsToRevert(dir, readEntry(join(dir, SETTINGS)));

  let path = backup.folder;
  try {
    markBackup(backup, false);
    for (const step of reverseSteps(dir, steps, journal.records.at(-1)?.files ?? [], result.kept)) {
      path = step.path;
      takeStep(dir, step);
      result.steps.push(step);
    }
    path = backup.folder;
    removeBackup(backup.folder);
  } catch (error) {
    result.failure = { path, cause: causeOf(error) };
  }
  return journal.madeFolder;
}

export async function undo(dir: string): Promise<UndoResult> {
  const result: UndoResult = { hadBackup: false, steps: [], kept: [] };
  // Without a record, our folder can only be what a killed run left, and is removed below.
  if (!existsSync(join(dir, existsSync(join(dir, RECORD)) ? BACKUPS : OWN_FOLDER))) return result;
  let madeFolder = false;
  await withLock(dir, () => {
    const [last, ...earlier] = listBackups(dir).slice(0, MAX_BACKUPS);
    // The user means the run that was just stopped, not the good apply before it.
    result.wasInterrupted = endedWithoutJournal(dir) && last?.isFinished !== false;
    pruneBackups(dir);
    if (result.wasInterrupted) return;
    // An apply that finished the work of stopped ones is reverted together with them.
    for (const backup of last === undefined ? [] : [last, ...leadingUnfinished(earlier)]) {
      result.hadBackup = true;
      if (result.failure === undefined) madeFolder = undoOne(dir, backup, result);
    }
  });
  if (madeFolder) removeIfEmpty(dir);
  return result;
}
