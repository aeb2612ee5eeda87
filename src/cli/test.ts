import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Folder, folderAt, folderOf } from '../clients/claude/folder.ts';
import type { Target } from '../clients/targets.ts';
import { whenOf } from '../model/checks.ts';
import type { Annotation } from '../report/annotations.ts';
import { printable } from '../report/terminal.ts';
import { toBytes } from '../util/decode.ts';
import { count, listSome } from '../util/words.ts';
import { findBrokenLayers, runTests } from '../verify/layers.ts';
import { matrixTrials } from '../verify/matrix.ts';
import { type Result, type Trial, tally, testTrials } from '../verify/probe.ts';
import { failureAnnotations, formatFailures, formatUntried, resultJson } from '../verify/report.ts';
import {
  duplicatedAgents,
  duplicateTrials,
  enforcesDifferently,
  mostSuspectFirst,
  usesCopiedSkill,
} from '../verify/suspects.ts';
import {
  outputAt,
  outputPath,
  skippedTargets,
  stalePaths,
  type VerifyTarget,
  verifyTargets,
} from '../verify/target.ts';
import { annotate } from './annotate.ts';
import { type Build, buildPolicy, generatedFolder } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printError, printJson, stdoutPaint } from './io.ts';

interface TargetRun {
  target: Target;
  /** Absent for fresh output. */
  folder?: string;
  stale: string[];
  results: Result[];
}

/** Bounds the search for broken cells to a few seconds. The command fails whatever the search finds. */
const MAX_SEARCHED_CALLS = 60;

/** POLICY.md describes the rules, so it tells an edit of the policy from an edit of the output. */
function policyChangedSinceGen(build: Build): boolean {
  const fresh = build.files.find(({ path }) => path === 'POLICY.md');
  const found = folderAt(generatedFolder(build)).read('POLICY.md');
  return fresh !== undefined && found !== undefined && !found.equals(toBytes(fresh.content));
}

/** The policy's tests may not touch what was damaged, so the matrix is searched for the cells that it breaks. */
function damageTrials(target: VerifyTarget, folder: Folder, path: string): Trial[] {
  const all = matrixTrials(target).filter(({ skipReason }) => skipReason === undefined);
  const some = mostSuspectFirst(target, folder, all).slice(0, MAX_SEARCHED_CALLS);
  const rest =
    some.length < all.length && target.name !== 'managed'
      ? ` "bylaw verify --dir ${path}" tries all ${all.length}.`
      : '';
  printError(printable(`Trying ${count(some.length, 'call')} of the matrix to find what is broken.${rest}`));
  return some;
}

/** Copies are installed as they are, so they are tried whether or not a test names them. */
function copyTrials(target: VerifyTarget, folder: Folder): Trial[] {
  const duplicated = duplicatedAgents(target, folder);
  if (duplicated.length === 0 && !target.definitions.some(({ isCopy }) => isCopy)) return [];
  const isAffected = (trial: Trial): boolean =>
    usesCopiedSkill(target, trial) || (duplicated.includes(trial.agent) && trial.expected !== 'allow');
  return [...duplicateTrials(target, folder), ...matrixTrials(target).filter(isAffected)];
}

async function runTarget(build: Build, target: VerifyTarget): Promise<TargetRun> {
  const path = relative('.', join(generatedFolder(build), target.name));
  const isGenerated = build.project.policy.targets.includes(target.name) && existsSync(path);
  const folder = isGenerated ? outputAt(target, path) : folderOf(target.files);
  const stale = stalePaths(target, folder);
  let extra: Trial[] = [];
  if (stale.length === 0) extra = copyTrials(target, folder);
  else {
    printError(printable(`${path} is out of date, so this run fails. Run "bylaw gen" first.`));
    if (!policyChangedSinceGen(build) && enforcesDifferently(target, folder))
      extra = damageTrials(target, folder, path);
  }

  const results = await runTests(target, folder, testTrials(target));
  if (extra.length > 0) results.push(...(await findBrokenLayers(target, folder, extra)).values());
  for (const trial of extra) {
    if (trial.skipReason !== undefined) results.push({ ...trial, status: 'untried', messages: [trial.skipReason] });
  }
  return {
    target: target.name,
    folder: isGenerated ? path : undefined,
    stale: stale.map((file) => outputPath(target, file)),
    results,
  };
}

function formatSummary({ target, folder, stale, results }: TargetRun): string {
  const paint = stdoutPaint();
  const where = printable(folder ?? `fresh output for ${target}`);
  const { passed, failed } = tally(results.filter(({ rule }) => rule === undefined));
  const otherFailures = tally(results).failed - failed;
  const lines: string[] = [];
  if (failed > 0) lines.push(`${paint.red(`${failed} of ${count(passed + failed, 'test')} failed`)} on ${where}.`);
  else if (passed > 0) lines.push(`${paint.green(`${count(passed, 'test')} passed`)} on ${where}.`);
  else
    lines.push('The policy has no tests. Add some under "tests", such as {agent: Explore, tool: Write, expect: deny}.');
  if (otherFailures > 0) lines.push(paint.red(`${count(otherFailures, 'call')} that bylaw added failed.`));
  if (stale.length > 0) {
    const paths = printable(listSome(stale, 4));
    lines.push(paint.red(`${where} is not what the policy gives: it differs in ${paths}. Run "bylaw gen".`));
  }
  return lines.join('\n');
}

function staleAnnotations({ folder = '', stale }: TargetRun): Annotation[] {
  return stale
    .map((path) => join(folder, path))
    .map((file) => ({
      severity: 'error',
      title: 'out of date',
      message: `${file} is not what the policy gives.`,
      file,
    }));
}

function skippedNote({ rules }: Build, target: Target): string {
  const late = Object.entries(rules.checks).flatMap(([name, check]) => (whenOf(check) === 'before' ? [] : [name]));
  if (late.length === 0) return `The target ${target} was not run: it has the same rules, but no guard scripts.`;
  return `The target ${target} was not run: it has no guard scripts. It lacks these checks: ${listSome(late)}.`;
}

export async function run(options: CommonOptions): Promise<ExitStatus> {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const runs: TargetRun[] = [];
  for (const target of verifyTargets(build)) runs.push(await runTarget(build, target));
  const totals = tally(runs.flatMap(({ results }) => results));
  const ok = totals.failed === 0 && runs.every(({ stale }) => stale.length === 0);
  if (options.json) {
    const results = runs.flatMap(({ target, results }) => results.map((result) => resultJson(target, result)));
    printJson({ ok, ...totals, targets: runs.map(({ results: _results, ...rest }) => rest), results });
  } else {
    const paint = stdoutPaint();
    for (const targetRun of runs) {
      const { results } = targetRun;
      const isGithub = options.format === 'github';
      if (isGithub) annotate([...failureAnnotations(results), ...staleAnnotations(targetRun)]);
      const details = isGithub ? [] : [...formatUntried(results, paint), ...formatFailures(results, paint)];
      print([...details, formatSummary(targetRun)].join('\n\n'));
    }
    for (const name of skippedTargets(build)) print(skippedNote(build, name));
  }
  return ok ? 0 : 1;
}
