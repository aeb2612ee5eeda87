import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unique } from '../util/data.ts';
import { causeOf, realPath } from '../util/system.ts';
import { type Finding, needsForce } from './finding.ts';
import { type Backup, markBackup, startBackup, sweep, writtenBehindLinks } from './journal.ts';
import { withLock } from './lock.ts';
import { isBehindLink } from './orphans.ts';
import { type Plan, plan } from './plan.ts';
import { refusalsOf } from './refusals.ts';
import type { Site } from './site.ts';
import { type Survey, survey } from './survey.ts';
import { type Step, takeStep, type WriteFailure } from './write.ts';

export interface Application {
  survey: Survey;
  /** If there are any, nothing was changed. */
  refusals: Finding[];
  steps: Step[];
  backup?: Backup;
  failure?: WriteFailure;
}

function prepare(site: Site, force: boolean): Application & { planned?: Plan } {
  const found = survey(site);
  const refusals = found.findings.filter((finding) => finding.isFatal || (needsForce(finding) && !force));
  if (refusals.some(({ isFatal }) => isFatal)) return { survey: found, refusals, steps: [] };
  const planned = plan(found);
  return { survey: found, refusals: [...refusals, ...refusalsOf(found, planned.steps)], steps: planned.steps, planned };
}

function changesContent({ before, after }: Step): boolean {
  return before.kind !== 'file' || after.kind !== 'file' || !before.bytes.equals(after.bytes);
}

/** A linked folder is often another repository, where only what an apply wrote may ever be removed. */
function linkedAfter({ site: { dir }, owned }: Survey, steps: readonly Step[]): string[] {
  const placesOf = (paths: string[]): string[] =>
    paths.filter((path) => isBehindLink(dir, path)).map((path) => realPath(join(dir, path)));
  const earlier = writtenBehindLinks(dir);
  return unique([
    ...placesOf([...owned.keys()]).filter((place) => earlier.has(place)),
    ...placesOf(steps.filter(changesContent).map(({ path }) => path)),
  ]);
}

function carryOut(
  found: Survey,
  { steps, record }: Plan,
  madeFolder: boolean,
): Pick<Application, 'backup' | 'failure'> {
  const { dir } = found.site;
  sweep(dir);
  if (steps.length === 0) {
    // The run before was stopped after its last step.
    if (found.unfinished[0] !== undefined) markBackup(found.unfinished[0], true);
    return {};
  }
  const linked = linkedAfter(found, steps);
  const records = found.record === undefined ? [record] : [found.record, record];
  const backup = startBackup(dir, steps, { records, linked, madeFolder, sharesSettings: found.settings !== undefined });
  let path = '';
  try {
    for (const step of steps) {
      path = step.path;
      takeStep(dir, step);
    }
    path = backup.folder;
    markBackup(backup, true);
    sweep(dir);
    return { backup };
  } catch (error) {
    return { backup, failure: { path, cause: causeOf(error) } };
  }
}

export async function apply(site: Site, options: { force?: boolean; dryRun?: boolean } = {}): Promise<Application> {
  const { force = false, dryRun = false } = options;
  const madeFolder = !existsSync(site.dir);
  // A first look needs no lock, so a refused or idle run leaves no trace at all.
  const first = prepare(site, force);
  const isIdle = first.steps.length === 0 && first.survey.unfinished.length === 0;
  if (dryRun || isIdle || first.refusals.length > 0) return first;
  return withLock(site.dir, () => {
    const { planned, ...second } = prepare(site, force);
    if (planned === undefined || second.refusals.length > 0) return second;
    return { ...second, ...carryOut(second.survey, planned, madeFolder) };
  });
}
