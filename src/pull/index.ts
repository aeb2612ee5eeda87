// Carries edits in the installed folder back into the policy. A change counts only if the policy, compiled with it, has the edit.
import { type Folder, folderOf } from '../clients/claude/folder.ts';
import type { Compiled } from '../compile.ts';
import { isError } from '../diagnostics/catalogue.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { amendLastBackup, withLock } from '../install/journal.ts';
import { recordStep } from '../install/plan.ts';
import { RECORD } from '../install/record.ts';
import { scanDrift } from '../install/scan.ts';
import type { InstallTarget } from '../install/target.ts';
import { type Step, takeStep, type WriteFailure } from '../install/write.ts';
import { filesIn } from '../output/file.ts';
import type { DiskSource } from '../policy/sources/disk.ts';
import { toBytes } from '../util/decode.ts';
import { causeOf } from '../util/system.ts';
import { type Change, isRefusal, type Refusal, unsupported } from './change.ts';
import { findEdits } from './find.ts';
import { recordAfter } from './record.ts';
import { CannotChange, compileAfter, stepsFor } from './sources.ts';

type Build = Compiled & { source: DiskSource };

interface Trial {
  changes: Change[];
  /** Relative to the policy. */
  steps: Step[];
  compiled: Compiled;
  output: Folder;
}

export interface PullPlan {
  changes: Change[];
  refusals: Refusal[];
  /** The sources to write, relative to the policy. */
  steps: Step[];
  /** Absent if the record stays as it is. */
  record?: Step;
  /** The other installed files that are made from the changed sources. */
  alsoChanged: string[];
  ownEntries: number;
}

function outputOf({ files }: Compiled): Folder {
  return folderOf(filesIn('claude', files));
}

function tryChanges(build: Build, changes: Change[]): Trial {
  const steps = stepsFor(build, build.source, changes);
  const { compiled, diagnostics } = compileAfter(build.source, steps);
  if (compiled === undefined) {
    const { message, hint } = diagnostics.find(isError) ?? {};
    throw new CannotChange(`With it, the policy has an error. ${message} ${hint}`);
  }
  const output = outputOf(compiled);
  const missed = changes.find(({ isCarried }) => !isCarried(compiled, output));
  if (missed === undefined) return { changes, steps, compiled, output };
  if (missed !== changes.at(-1))
    throw new CannotChange(`It has the same source as ${missed.path}, whose edit is different.`);
  throw new CannotChange('The policy would still give something else. Make this change by hand.');
}

/** Tries all changes together, and halves the list only to find one that fails. */
function withWorking(build: Build, trial: Trial, changes: Change[], refusals: Refusal[]): Trial {
  const [first] = changes;
  if (first === undefined) return trial;
  try {
    return tryChanges(build, [...trial.changes, ...changes]);
  } catch (error) {
    if (!(error instanceof CannotChange)) throw error;
    if (changes.length === 1) {
      refusals.push(unsupported(first.path, `Cannot pull this (${first.summary}). ${error.message}`));
      return trial;
    }
    const half = Math.ceil(changes.length / 2);
    return withWorking(
      build,
      withWorking(build, trial, changes.slice(0, half), refusals),
      changes.slice(half),
      refusals,
    );
  }
}

function alsoChanged(before: Folder, { changes, compiled }: Trial): string[] {
  const pulled = new Set(changes.map(({ path }) => path));
  return filesIn('claude', compiled.files)
    .filter(
      ({ path, content, origin }) =>
        origin && !pulled.has(path) && before.read(path)?.equals(toBytes(content)) === false,
    )
    .map(({ path }) => path);
}

export function planPull(build: Build, target: InstallTarget, paths: readonly string[]): PullPlan {
  const scan = scanDrift(target);
  const otherOwner = scan.findings.find(({ path, isFatal }) => path === RECORD && isFatal);
  if (otherOwner !== undefined) throw new UserError(`Cannot pull from ${target.dir}.`, otherOwner.message ?? '');
  if (scan.unfinished.length > 0)
    throw new UserError('The last apply or undo was interrupted.', 'Run either one to finish or revert it, then pull.');

  const { outcomes, files: edited, ownEntries } = findEdits({ compiled: build, scan, paths });
  const refusals = outcomes.filter(isRefusal);
  const blocked = new Set(refusals.filter(({ reason }) => reason === 'conflict').map(({ path }) => path));
  const wanted = outcomes.filter((outcome): outcome is Change => !isRefusal(outcome) && !blocked.has(outcome.path));
  const unchanged: Trial = { changes: [], steps: [], compiled: build, output: outputOf(build) };
  const trial = withWorking(build, unchanged, wanted, refusals);
  const { changes, steps, output } = trial;
  const isIdle = changes.length === 0 && edited.every(({ path }) => refusals.some((refusal) => refusal.path === path));
  const record = isIdle ? undefined : recordStep(scan, recordAfter({ scan, edited, changes, refusals, output }));
  return { changes, refusals, steps, record, alsoChanged: alsoChanged(unchanged.output, trial), ownEntries };
}

/** Writes all or nothing. */
export async function writePull(
  { source }: Build,
  { dir }: InstallTarget,
  { steps, record }: PullPlan,
): Promise<WriteFailure | undefined> {
  const writes = [
    ...steps.map((step) => ({ folder: source.dir, step })),
    ...(record ? [{ folder: dir, step: record }] : []),
  ];
  if (writes.length === 0) return undefined;
  return withLock(dir, () => {
    for (const [index, { folder, step }] of writes.entries()) {
      try {
        takeStep(folder, step);
        if (step === record) amendLastBackup(dir, record);
      } catch (error) {
        for (const done of writes.slice(0, index).reverse())
          takeStep(done.folder, { ...done.step, before: done.step.after, after: done.step.before });
        return { path: step.path, cause: causeOf(error) };
      }
    }
    return undefined;
  });
}
