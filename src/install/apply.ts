// Plans an install, refuses it if it is unsafe, and otherwise backs up and writes under the lock.

import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fatalSettingsProblems, SETTINGS } from '../clients/claude/facts/settings.ts';
import { unique } from '../util/data.ts';
import { causeOf, realPath } from '../util/system.ts';
import { isBehindLink } from './files.ts';
import { type Finding, fatalConflict, stopsApply } from './finding.ts';
import { type Backup, markBackup, pruneBackups, startBackup, writtenBehindLinks } from './journal.ts';
import { withLock } from './lock.ts';
import { type Plan, plan } from './plan.ts';
import { type DriftScan, scanDrift } from './scan.ts';
import { settingsDocument } from './settings/merge.ts';
import { type InstallTarget, wantedPaths } from './target.ts';
import { realPathOf, type Step, takeStep, type WriteFailure } from './write.ts';

export interface ApplyResult {
  scan: DriftScan;
  /** If there are any, nothing was changed. */
  refusals: Finding[];
  steps: Step[];
  backup?: Backup;
  failure?: WriteFailure;
}

/** A file that is also a source would be overwritten, and then compiled again. */
function overlapRefusals(target: InstallTarget): Finding[] {
  const inputs = new Set([...target.inputs].map((path) => realPath(path)));
  const isInput = (real: string): boolean => inputs.has(real) || (dirname(real) !== real && isInput(dirname(real)));
  const pathAt = new Map<string, string>();
  const refusals: Finding[] = [];
  for (const path of wantedPaths(target)) {
    const real = realPath(join(target.dir, path));
    const other = pathAt.get(real);
    pathAt.set(real, path);
    if (other !== undefined)
      refusals.push(fatalConflict(path, `Is the same file as ${other}, through a link. Remove the link.`));
    else if (isInput(real))
      refusals.push(fatalConflict(path, 'Is also an input of the policy. Keep the sources outside this folder.'));
  }
  return refusals;
}

function whyUnwritable(real: string, { before }: Step): string | undefined {
  // A rename would replace a read-only file, but the user meant it to stay as it is.
  if (before.kind === 'file' && (before.mode & 0o200) === 0) return `${real} is read-only`;
  let folder = dirname(real);
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch (error) {
    return `${folder} is read-only (${causeOf(error)})`;
  }
}

function readOnlyRefusals(dir: string, steps: readonly Step[]): Finding[] {
  const advice = 'Make it writable, or change it in the tool that manages it.';
  const refusals: Finding[] = [];
  for (const step of steps) {
    const cause = whyUnwritable(realPathOf(dir, step), step);
    if (cause !== undefined) refusals.push(fatalConflict(step.path, `Cannot be changed, since ${cause}. ${advice}`));
  }
  return refusals;
}

/** Our keys and the user's can be valid apart and invalid together, as when a removal leaves half a statusLine. */
function mergeRefusals({ target, settings }: DriftScan): Finding[] {
  const before = settings && settingsDocument(settings.found);
  if (settings === undefined || before === undefined || 'problem' in before) return [];
  if (fatalSettingsProblems(before.data).length + fatalSettingsProblems(target.settings).length > 0) return [];
  return fatalSettingsProblems(settings.merged.data).map(({ message }) =>
    fatalConflict(
      SETTINGS,
      `Claude Code would ignore the merged file, since ${message}. Change your part of it by hand.`,
    ),
  );
}

function prepare(target: InstallTarget, force: boolean): ApplyResult & { planned?: Plan } {
  const scan = scanDrift(target);
  const refusals = scan.findings.filter((finding) => stopsApply(finding, force));
  if (refusals.some(({ isFatal }) => isFatal)) return { scan, refusals, steps: [] };
  const planned = plan(scan);
  const { steps } = planned;
  const more = [...overlapRefusals(target), ...readOnlyRefusals(target.dir, steps), ...mergeRefusals(scan)];
  return { scan, refusals: [...refusals, ...more], steps, planned };
}

function changesContent({ before, after }: Step): boolean {
  return before.kind !== 'file' || after.kind !== 'file' || !before.bytes.equals(after.bytes);
}

/** The journal's `linked`. A linked folder is often another repository, where only what an apply wrote may be removed. */
function linkedAfter({ target: { dir }, owned }: DriftScan, steps: readonly Step[]): string[] {
  const realPathsOf = (paths: string[]): string[] =>
    paths.filter((path) => isBehindLink(dir, path)).map((path) => realPath(join(dir, path)));
  const earlier = writtenBehindLinks(dir);
  return unique([
    ...realPathsOf([...owned.keys()]).filter((real) => earlier.has(real)),
    ...realPathsOf(steps.filter(changesContent).map(({ path }) => path)),
  ]);
}

function execute(
  scan: DriftScan,
  { steps, record }: Plan,
  madeFolder: boolean,
): Pick<ApplyResult, 'backup' | 'failure'> {
  const { dir } = scan.target;
  pruneBackups(dir);
  if (steps.length === 0) {
    // The run before was stopped after its last step.
    if (scan.unfinished[0] !== undefined) markBackup(scan.unfinished[0], true);
    return {};
  }
  const linked = linkedAfter(scan, steps);
  const records = scan.record === undefined ? [record] : [scan.record, record];
  const backup = startBackup(dir, steps, { records, linked, madeFolder, sharesSettings: scan.settings !== undefined });
  let path = '';
  try {
    for (const step of steps) {
      path = step.path;
      takeStep(dir, step);
    }
    path = backup.folder;
    markBackup(backup, true);
    pruneBackups(dir);
    return { backup };
  } catch (error) {
    return { backup, failure: { path, cause: causeOf(error) } };
  }
}

export async function apply(
  target: InstallTarget,
  options: { force?: boolean; dryRun?: boolean } = {},
): Promise<ApplyResult> {
  const { force = false, dryRun = false } = options;
  const madeFolder = !existsSync(target.dir);
  // The first scan needs no lock, so a refused or idle run leaves no trace at all.
  const first = prepare(target, force);
  const isIdle = first.steps.length === 0 && first.scan.unfinished.length === 0;
  if (dryRun || isIdle || first.refusals.length > 0) return first;
  return withLock(target.dir, () => {
    const { planned, ...second } = prepare(target, force);
    if (planned === undefined || second.refusals.length > 0) return second;
    return { ...second, ...execute(second.scan, planned, madeFolder) };
  });
}
