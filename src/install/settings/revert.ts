import { join } from 'node:path';
import { SETTINGS } from '../../clients/claude/folder.ts';
import type { SettingsDocument } from '../../clients/claude/settings-file.ts';
import { UserError } from '../../diagnostics/user-error.ts';
import { type Entry, NONE } from '../entry.ts';
import { needsForce } from '../finding.ts';
import { mergeSettings, settingsDocument } from './merge.ts';
import { printSettings } from './print.ts';
import { isEmpty } from './tree.ts';
import { type Difference, unitsOf } from './units.ts';

export function settingsToRevert(dir: string, entry: Entry): SettingsDocument {
  const document = settingsDocument(entry);
  if ('problem' in document)
    throw new UserError(`${join(dir, SETTINGS)} ${document.problem}.`, 'Mend it by hand, then run "bylaw undo" again.');
  return document;
}

/** Takes back only what changed from `original` to `written`, in a file that has changed again since. */
export function revertSettings(
  dir: string,
  original: Entry,
  written: Entry,
  current: Entry,
): { entry: Entry; kept: Difference[] } {
  const document = settingsToRevert(dir, current);
  const applied = unitsOf(settingsToRevert(dir, written).data);
  const hashes = new Set(applied.map(({ sha256 }) => sha256));
  const isFromApply = ({ unit }: Difference): boolean => unit === undefined || !hashes.has(unit.sha256);
  const { differences } = mergeSettings(
    document.data,
    settingsToRevert(dir, original).data,
    [{ settings: applied, keep: [] }],
    (difference) => isFromApply(difference) && !needsForce(difference),
  );
  const kept = differences.filter((difference) => isFromApply(difference) && needsForce(difference));
  if (current.kind !== 'file' || (original.kind === 'none' && isEmpty(document.data))) return { entry: NONE, kept };
  return { entry: { ...current, bytes: Buffer.from(printSettings(document)) }, kept };
}
