import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { printable } from '../report/colour.ts';
import { count, listSome } from '../util/words.ts';
import { folderAt } from '../verify/folder.ts';
import { matrixTrials } from '../verify/matrix/trials.ts';
import { testTrials } from '../verify/policy-tests.ts';
import { formatFailures, resultJson } from '../verify/report.ts';
import { type Result, tally } from '../verify/result.ts';
import { brokenLayers, runOnScripts } from '../verify/scripts/run-trials.ts';
import { freshFolder, type Subject, stalePaths, subjectsOf, type Target } from '../verify/subject.ts';
import { type Build, buildPolicy } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printJson, stdoutPaint } from './io.ts';

interface TargetRun {
  target: Target;
  /** Absent for fresh output. */
  folder?: string;
  stale: string[];
  results: Result[];
}

async function runTarget(build: Build, subject: Subject): Promise<TargetRun> {
  const { target } = subject;
  const path = join(build.source.dir, 'generated', target);
  const isGenerated = build.project.policy.targets.includes(target) && existsSync(path);
  const folder = isGenerated ? folderAt(path) : freshFolder(subject);
  const stale = stalePaths(subject, folder);
  const results = await runOnScripts(subject, folder, testTrials(build));
  // The tests may not touch the guard that changed, so the whole matrix is searched for the cells that it breaks.
  const matrix = stale.length > 0 ? matrixTrials(subject, build.locate) : [];
  if (matrix.length > 0) results.push(...(await brokenLayers(subject, folder, matrix)).values());
  return { target, folder: isGenerated ? relative('.', path) : undefined, stale, results };
}

function formatRun(file: string, { target, folder, stale, results }: TargetRun): string {
  const paint = stdoutPaint();
  const { passed, failed } = tally(results.filter(({ rule }) => rule === undefined));
  const where = folder ?? `fresh output for ${target}`;
  const counts =
    failed > 0
      ? paint.red(`${failed} of ${count(passed + failed, 'test')} failed`)
      : paint.green(`${count(passed, 'test')} passed`);
  const summary = [`${counts} on ${printable(where)}.`];
  if (passed + failed === 0)
    summary[0] =
      'The policy has no tests. Add some under "tests", such as {agent: Explore, tool: Write, expect: deny}.';
  if (stale.length > 0) {
    const message = `${where} is not what the policy gives: it differs in ${listSome(stale, 4)}. Run "bylaw gen".`;
    summary.push(paint.red(printable(message)));
  }
  return [...formatFailures(file, results, paint), summary.join('\n')].join('\n\n');
}

export async function run(options: CommonOptions): Promise<ExitStatus> {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const { file } = build.source;
  const runs: TargetRun[] = [];
  for (const subject of subjectsOf(build)) runs.push(await runTarget(build, subject));
  const totals = tally(runs.flatMap(({ results }) => results));
  const ok = totals.failed === 0 && runs.every(({ stale }) => stale.length === 0);
  if (options.json) {
    const results = runs.flatMap(({ target, results }) => results.map((result) => resultJson(file, target, result)));
    printJson({ ok, ...totals, targets: runs.map(({ results: _results, ...rest }) => rest), results });
  } else {
    for (const targetRun of runs) print(formatRun(file, targetRun));
    if (build.project.policy.targets.includes('pi'))
      print('The pi extension was not run: it has the same rules, but no guard scripts.');
  }
  return ok ? 0 : 1;
}
