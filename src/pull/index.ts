// Carries edits in the installed folder back into the policy.
import type { PlacedChange } from '../analysis/diff/change.ts';
import { placedChanges } from '../analysis/diff/index.ts';
import { UserError } from '../diagnostics/user-error.ts';
import type { FileEntry } from '../install/entry.ts';
import { amendLastBackup } from '../install/journal.ts';
import { withLock } from '../install/lock.ts';
import { recordStep } from '../install/plan.ts';
import { RECORD } from '../install/record.ts';
import { scanDrift } from '../install/scan.ts';
import type { InstallTarget } from '../install/target.ts';
import { type Step, takeStep, type WriteFailure } from '../install/write.ts';
import { toBytes } from '../util/decode.ts';
import { causeOf } from '../util/system.ts';
import { type Change, isRefusal, type Refusal } from './change.ts';
import { findEdits } from './find.ts';
import { type Output, outputOf } from './output.ts';
import { recordAfter, whollyPulled } from './record.ts';
import { type Build, type Trial, withWorking } from './trial.ts';

export interface PullPlan {
  changes: Change[];
  refusals: Refusal[];
  /** The sources to write, relative to the policy. */
  steps: Step[];
  /** Absent if the record stays as it is. */
  record?: Step;
  /** The installed files of which the policy now has everything. */
  pulledFiles: Map<string, FileEntry>;
  /** The other installed files that are made from the changed sources. */
  alsoChanged: string[];
  /** What the changed policy allows, and the old one did not. */
  widenings: PlacedChange[];
  ownEntries: number;
}

function alsoChanged(before: Output, { changes, output }: Trial): string[] {
  const pulled = new Set(changes.map(({ path }) => path));
  for (const { path, hasOtherEdit } of changes) if (hasOtherEdit?.(output)) pulled.delete(path);
  return [...output.files.values()]
    .filter(({ path, origin }) => origin !== undefined && !pulled.has(path))
    .filter(({ path, content }) => before.folder.read(path)?.equals(toBytes(content)) === false)
    .map(({ path }) => path);
}

export function planPull(build: Build, target: InstallTarget, paths: readonly string[]): PullPlan {
  const scan = scanDrift(target);
  const otherOwner = scan.findings.find(({ path, isFatal }) => path === RECORD && isFatal);
  if (otherOwner !== undefined) throw new UserError(`Cannot pull from ${target.dir}.`, otherOwner.message ?? '');
  if (scan.unfinished.length > 0)
    throw new UserError('The last apply or undo was interrupted.', 'Run either one to finish or revert it, then pull.');

  const before = outputOf(build);
  const { outcomes, files: edited, ownEntries } = findEdits({ compiled: build, scan, paths });
  const refusals = outcomes.filter(isRefusal);
  const blocked = new Set(refusals.filter(({ reason }) => reason === 'conflict').map(({ path }) => path));
  const wanted = outcomes.filter((outcome): outcome is Change => !isRefusal(outcome) && !blocked.has(outcome.path));
  const trial = withWorking(build, { changes: [], steps: [], output: before }, wanted, refusals);
  const { changes, steps, output } = trial;
  const refused = new Set(refusals.map(({ path }) => path));
  const isIdle = changes.length === 0 && edited.every(({ path }) => refused.has(path));
  const pulled = { scan, edited, changes, refused, output };
  const record = isIdle ? undefined : recordStep(scan, recordAfter(pulled));
  const effects = steps.length === 0 ? [] : placedChanges(build, output.compiled);
  const widenings = effects.filter(({ direction }) => direction === 'widening');
  return {
    changes,
    refusals,
    steps,
    record,
    pulledFiles: whollyPulled(pulled),
    alsoChanged: alsoChanged(before, trial),
    widenings,
    ownEntries,
  };
}

/** Writes all or nothing. */
export async function writePull(
  { source }: Build,
  { dir }: InstallTarget,
  { steps, record, pulledFiles }: PullPlan,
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
        if (step === record) amendLastBackup(dir, record, pulledFiles);
      } catch (error) {
        for (const done of writes.slice(0, index).reverse())
          takeStep(done.folder, { ...done.step, before: done.step.after, after: done.step.before });
        return { path: step.path, cause: causeOf(error) };
      }
    }
    return undefined;
  });
}
