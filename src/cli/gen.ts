import { existsSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { isPersonal } from '../clients/claude/folder.ts';
import { countStates, isChange, isDrift, stopsApply } from '../install/finding.ts';
import { compareOutput, type OutputDifference, withManifest, writeOutput } from '../install/generated.ts';
import { defaultFolder } from '../install/target.ts';
import { printable } from '../report/terminal.ts';
import { errorMessage } from '../util/data.ts';
import { oneLine } from '../util/escape.ts';
import { count, listSome } from '../util/words.ts';
import { annotate } from './annotate.ts';
import { type Build, buildPolicy, generatedFolder, printDiagnostics } from './build.ts';
import { commandLine, type InstallOptions, installTargetOf } from './install-options.ts';
import { type CommonOptions, type ExitStatus, print, printJson, stdoutPaint } from './io.ts';

export interface GenOptions extends CommonOptions {
  out?: string;
  check?: boolean;
}

function shown(path: string): string {
  const near = relative('.', path);
  return near === '' || near.startsWith('../..') ? path : near;
}

function describe(difference: OutputDifference): string {
  switch (difference.state) {
    case 'missing':
      return 'is missing';
    case 'changed':
      return difference.found === undefined ? 'is not a plain file' : 'differs from what the policy gives';
    case 'mode':
      return difference.wanted.mode === 0o755
        ? 'has mode 644, but should have 755'
        : 'has mode 755, but should have 644';
    case 'orphaned':
      return 'is no longer generated';
    case 'stray':
      return 'is an extra file that bylaw did not write';
  }
}

/** What is on disk, for a diff. A Claude Code that was run on a target's folder leaves credentials and transcripts in it. */
function shownContent(folder: string, difference: OutputDifference): Buffer | undefined {
  if (difference.state === 'changed') return difference.found;
  if (!('isFile' in difference) || !difference.isFile) return undefined;
  const pathInTarget = difference.path.replace(/^[^/]+\//, '');
  return isPersonal(pathInTarget) ? undefined : readFileSync(join(folder, difference.path));
}

async function check(build: Build, folder: string, { json, format }: GenOptions): Promise<ExitStatus> {
  const { differences } = compareOutput(folder, withManifest(build.files));
  if (differences.length === 0) {
    if (json) printJson({ diagnostics: build.diagnostics, differences: [] });
    else print(`${shown(folder)} is up to date.`);
    return 0;
  }
  const { paintDiff, unifiedDiff } = await import('../report/unified-diff.ts');
  const reports = differences.map((difference) => {
    const { state, path } = difference;
    const label = shown(join(folder, path));
    const found = shownContent(folder, difference);
    const wanted = 'wanted' in difference ? difference.wanted.content : undefined;
    const hasDiff = state !== 'mode' && (found ?? wanted) !== undefined;
    const diff = hasDiff ? unifiedDiff({ label, content: found }, { label, content: wanted }) : '';
    return { path, state, message: `${label} ${describe(difference)}.`, diff };
  });
  if (json) {
    printJson({ diagnostics: build.diagnostics, differences: reports });
    return 1;
  }
  if (format === 'github') {
    annotate(
      reports.map(({ path, message, diff }) => ({
        severity: 'error',
        title: 'out of date',
        message: `${message}\n${diff}`,
        file: join(folder, path),
      })),
    );
  } else {
    const paint = stdoutPaint();
    for (const { message, diff } of reports) print(`${paint.yellow(printable(message))}\n${paintDiff(diff, paint)}`);
  }
  const hasStray = differences.some(({ state }) => state === 'stray');
  print(
    `${count(differences.length, 'file')} out of date. Run "bylaw gen"${hasStray ? ', remove the extra files,' : ''} and commit the result.`,
  );
  return 1;
}

/** The scan is loaded only when there is a folder to scan, which keeps `gen` quick to start. */
async function describeDrift(build: Build, dir: string, flags: InstallOptions): Promise<string> {
  const { scanDrift } = await import('../install/scan.ts');
  const { findIneffective } = await import('../install/ineffective/index.ts');
  const found = scanDrift(installTargetOf(build, flags));
  const drift = [...found.findings, ...findIneffective(found, {}).findings].filter(isDrift);
  if (drift.length === 0) return `No drift in ${dir}.`;
  const wouldRefuse = drift.some((finding) => stopsApply(finding));
  const next =
    drift.some(isChange) && !wouldRefuse ? `"${commandLine('apply', flags)}" installs the policy` : 'says what to do';
  return `Drift in ${dir}: ${countStates(drift)}. "${commandLine('drift', flags)}" shows it, and ${next}.`;
}

/** One line on drift for the end of `gen`, or undefined if there is no Claude folder. It never throws. */
async function driftSummary(build: Build, { policy }: GenOptions): Promise<string | undefined> {
  const { scope, targets } = build.project.policy;
  try {
    const dir = defaultFolder('claude', scope, build.source.dir);
    return targets.includes('claude') && existsSync(dir)
      ? printable(await describeDrift(build, dir, { policy, target: 'claude' }))
      : undefined;
  } catch (error) {
    return `Drift was not checked: ${oneLine(errorMessage(error))}`;
  }
}

async function write(build: Build, folder: string, options: GenOptions): Promise<ExitStatus> {
  const files = withManifest(build.files);
  const differences = writeOutput(folder, files, build.source.inputs);
  const pathsIn = (...states: OutputDifference['state'][]): string[] =>
    differences.filter(({ state }) => states.includes(state)).map(({ path }) => path);
  const [written, removed, stray] = [pathsIn('missing', 'changed', 'mode'), pathsIn('orphaned'), pathsIn('stray')];
  const drift = await driftSummary(build, options);
  if (options.json) {
    printJson({ diagnostics: build.diagnostics, written, removed, stray, drift });
    return 0;
  }
  const removals = removed.length > 0 ? `, ${removed.length} removed` : '';
  print(
    `${shown(folder)}: ${count(written.length, 'file')} written${removals}, ${files.length - written.length} unchanged.`,
  );
  if (stray.length > 0)
    print(printable(`Kept ${listSome(stray)}, which bylaw did not write. "gen --check" fails on such files.`));
  if (drift !== undefined) print(drift);
  return 0;
}

export async function run(options: GenOptions): Promise<ExitStatus> {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  if (!options.json) printDiagnostics(build.diagnostics, options.format);
  const folder = options.out === undefined ? generatedFolder(build) : resolve(options.out);
  return (options.check ? check : write)(build, folder, options);
}
