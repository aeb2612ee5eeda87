// Compares what the policy wants, what was last applied and what is on disk. It changes nothing.

import { join } from 'node:path';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import type { SettingsDocument } from '../clients/claude/settings-file.ts';
import type { ClientName } from '../clients/targets.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { groupBy, isObject, type JsonObject } from '../util/data.ts';
import { type Entry, readEntry } from './entry.ts';
import { compareFile, findOrphans, type Orphan, type WantedFile } from './files.ts';
import { type Finding, fatalConflict, isChange, warning } from './finding.ts';
import { type Backup, leadingUnfinished, listBackups, readJournal } from './journal.ts';
import { type ApplyRecord, type OwnedFile, ownedFiles, RECORD, readRecord } from './record.ts';
import { type Merge, mergeSettings, settingsDocument } from './settings/merge.ts';
import type { InstallTarget } from './target.ts';

export interface SettingsScan extends Merge {
  found: Entry;
  /** Its data is as `apply` would leave it. */
  merged: SettingsDocument;
}

export interface DriftScan {
  target: InstallTarget;
  /** The differences. `findIneffective` and `findUnmanaged` give the other findings. */
  findings: Finding[];
  recordEntry: Entry;
  record?: ApplyRecord;
  /** The runs that were interrupted since the last one that ended. */
  unfinished: Backup[];
  owned: Map<string, OwnedFile[]>;
  files: WantedFile[];
  orphans: Orphan[];
  /** Absent for a target that shares none, and if the file does not parse. */
  settings?: SettingsScan;
}

function scanSettings(
  { dir, settings: wanted }: InstallTarget,
  records: ApplyRecord[],
): Pick<DriftScan, 'settings' | 'findings'> {
  if (wanted === undefined) return { findings: [] };
  const found = readEntry(join(dir, SETTINGS));
  const merged = settingsDocument(found);
  if ('problem' in merged) {
    const message = `The file ${merged.problem}, so its settings cannot be relied on. Fix it by hand.`;
    return { findings: [{ path: SETTINGS, state: 'ineffective', message, isFatal: true }] };
  }
  const merge = mergeSettings(merged.data, wanted, records);
  const findings = merge.differences.map(
    ({ pointer, state, message, contents }): Finding => ({ path: SETTINGS, pointer, state, message, contents }),
  );
  // One conflicting value is found once for each unit that it blocks.
  const distinct = new Map(
    findings.map((finding, index) => [
      finding.state === 'missing' ? index : `${finding.pointer} ${finding.message}`,
      finding,
    ]),
  );
  return { settings: { ...merge, found, merged }, findings: [...distinct.values()] };
}

/** The parts of settings that run something. */
function commandsIn(settings: JsonObject): string {
  const { permissions: _rules, sandbox: _paths, ...rest } = settings;
  return JSON.stringify(Object.values(rest).filter((value) => isObject(value) || typeof value === 'string'));
}

/** The record of another policy or another target, if it still owns something. */
export function otherOwner(name: string, client: ClientName, records: readonly ApplyRecord[]): ApplyRecord | undefined {
  return records.find(
    (record) =>
      (record.policy !== name || record.target !== client) && record.files.length + record.settings.length > 0,
  );
}

export function scanDrift(target: InstallTarget): DriftScan {
  const { dir, policy, client } = target;
  if (!['folder', 'none'].includes(readEntry(dir).kind))
    throw new UserError(`${dir} is not a folder.`, 'Check the path, or pass another --dir.');
  const { entry: recordEntry, record } = readRecord(dir);
  const unfinished = leadingUnfinished(listBackups(dir));
  const interrupted = unfinished.flatMap((backup) => readJournal(backup)?.records ?? []);
  const records = record === undefined ? interrupted : [record, ...interrupted];
  const base = { target, recordEntry, record, unfinished };

  const owner = otherOwner(policy.name, client, records);
  if (owner !== undefined) {
    const message =
      owner.target !== client
        ? `The ${owner.target} target owns this folder, and this run is for ${client}. Pass --target ${owner.target}, or another --dir.`
        : `The policy "${owner.policy}" owns this folder, and this one is "${policy.name}". If you renamed it, change "policy" in this file too.`;
    return { ...base, owned: new Map(), files: [], orphans: [], findings: [fatalConflict(RECORD, message)] };
  }

  const owned = groupBy(records.flatMap(ownedFiles), ({ path }) => path);
  const { settings, findings: settingsFindings } = scanSettings(target, records);
  const orphans = findOrphans(target, owned, commandsIn(settings?.merged.data ?? {}));
  const orphanFindings = orphans.map(({ finding }) => finding);
  const removed = new Set(orphanFindings.filter(isChange).map(({ path }) => path));
  const files = target.files.map((file) => compareFile(target, file, owned.get(file.path) ?? [], removed));
  const fileFindings = files.map(({ finding }) => finding).filter((finding) => finding !== undefined);
  const findings = [...fileFindings, ...orphanFindings, ...settingsFindings];
  if (record === undefined && recordEntry.kind === 'file') {
    const message =
      'Is damaged or lists a path that bylaw never writes, so it is ignored. "bylaw apply" writes a new one.';
    findings.push(warning(RECORD, message));
  }
  return { ...base, owned, findings, files, orphans, settings };
}

/** The paths that the policy wants, or once wanted. */
export function ourPaths({ target, orphans }: DriftScan): Set<string> {
  return new Set([...target.files.map(({ path }) => path), ...orphans.map(({ finding }) => finding.path)]);
}
