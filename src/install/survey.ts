// Compares what the policy wants, what was last applied and what is on disk. It changes nothing.
import { join } from 'node:path';
import { SETTINGS } from '../clients/claude/folder.ts';
import type { SettingsDocument } from '../clients/claude/settings-file.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { isObject, type JsonObject } from '../util/data.ts';
import { type Entry, readEntry } from './entry.ts';
import { compareFile, type WantedFile } from './files.ts';
import { type Finding, isChange } from './finding.ts';
import { type Backup, leadingUnfinished, listBackups, readJournal } from './journal.ts';
import { findOrphans, type Orphan } from './orphans.ts';
import { type ApplyRecord, type OwnedFile, RECORD, readRecord } from './record.ts';
import { type Merge, mergeSettings, settingsDocument } from './settings/merge.ts';
import type { Site, Target } from './site.ts';

export interface SettingsSurvey extends Merge {
  found: Entry;
  /** Its data is as `apply` would leave it. */
  merged: SettingsDocument;
}

export interface Survey {
  site: Site;
  /** All but what is in step, ineffective or plainly somebody else's. */
  findings: Finding[];
  recordEntry: Entry;
  record?: ApplyRecord;
  /** The runs that were cut short since the last one that ended. */
  unfinished: Backup[];
  owned: Map<string, OwnedFile[]>;
  files: WantedFile[];
  orphans: Orphan[];
  /** Absent for pi, and if the file does not parse. */
  settings?: SettingsSurvey;
}

function surveySettings(
  { dir, settings: wanted }: Site,
  records: ApplyRecord[],
): Pick<Survey, 'settings' | 'findings'> {
  if (wanted === undefined) return { findings: [] };
  const found = readEntry(join(dir, SETTINGS));
  const merged = settingsDocument(found);
  if ('problem' in merged) {
    const message = `The file ${merged.problem}, so none of it can be relied on. Mend it by hand.`;
    return { findings: [{ path: SETTINGS, state: 'ineffective', message, isFatal: true }] };
  }
  const merge = mergeSettings(merged.data, wanted, records);
  const findings = merge.differences.map(
    ({ pointer, state, message, sides }): Finding => ({ path: SETTINGS, pointer, state, message, sides }),
  );
  // One obstacle stands in the way of many units.
  const key = ({ state, pointer, message }: Finding, index: number): unknown =>
    state === 'missing' ? index : `${pointer} ${message}`;
  const told = new Map(findings.map((finding, index) => [key(finding, index), finding]));
  return { settings: { ...merge, found, merged }, findings: [...told.values()] };
}

/** The parts of settings that run something. */
function commandsIn(settings: JsonObject): string {
  const { permissions: _rules, sandbox: _paths, ...rest } = settings;
  return JSON.stringify(Object.values(rest).filter((value) => isObject(value) || typeof value === 'string'));
}

/** The record of another policy or another target, if it still owns something. */
export function otherOwner(name: string, target: Target, records: readonly ApplyRecord[]): ApplyRecord | undefined {
  return records.find(
    (record) =>
      (record.policy !== name || record.target !== target) && record.files.length + record.settings.length > 0,
  );
}

export function survey(site: Site): Survey {
  const { dir, policy, target } = site;
  if (!['folder', 'none'].includes(readEntry(dir).kind))
    throw new UserError(`${dir} is not a folder.`, 'Check the path, or pass another --dir.');
  const { entry: recordEntry, record } = readRecord(dir);
  const unfinished = leadingUnfinished(listBackups(dir));
  const begun = unfinished.flatMap((backup) => readJournal(backup)?.records ?? []);
  const records = record === undefined ? begun : [record, ...begun];
  const owned = new Map<string, OwnedFile[]>();
  const base = { site, recordEntry, record, unfinished, owned };

  const owner = otherOwner(policy.name, target, records);
  if (owner !== undefined) {
    const message =
      owner.target !== target
        ? `The ${owner.target} target owns this folder, and this run is for ${target}. Pass --target ${owner.target}, or another --dir.`
        : `The policy "${owner.policy}" owns this folder, and this one is "${policy.name}". If you renamed it, change "policy" in this file too.`;
    return { ...base, files: [], orphans: [], findings: [{ path: RECORD, state: 'conflict', message, isFatal: true }] };
  }

  for (const file of records.flatMap(({ files }) => files))
    owned.set(file.path, [...(owned.get(file.path) ?? []), file]);
  const { settings, findings: inSettings } = surveySettings(site, records);
  const orphans = findOrphans(site, owned, commandsIn(settings?.merged.data ?? {}));
  const ofOrphans = orphans.map(({ finding }) => finding);
  const leaving = new Set(ofOrphans.filter(isChange).map(({ path }) => path));
  const files = site.files.map((file) => compareFile(site, file, owned.get(file.path) ?? [], leaving));
  const findings = [...files.flatMap(({ finding }) => finding ?? []), ...ofOrphans, ...inSettings];
  if (record === undefined && recordEntry.kind === 'file') {
    const message = 'Is damaged or lists a path that cannot be ours, so it is ignored. "bylaw apply" writes a new one.';
    findings.push({ path: RECORD, state: 'unmanaged', message, isWarning: true });
  }
  return { ...base, findings, files, orphans, settings };
}
