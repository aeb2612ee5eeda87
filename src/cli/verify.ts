import { existsSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { join, relative } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { printable } from '../report/colour.ts';
import { findProgram } from '../util/find-program.ts';
import { count } from '../util/words.ts';
import { type Isolation, isolation, rerunInNamespace } from '../verify/client/network.ts';
import { type ClientRun, type Progress, runOnClient } from '../verify/client/run-trials.ts';
import { folderAt } from '../verify/folder.ts';
import { formatMatrix } from '../verify/matrix/format.ts';
import { matrixTrials } from '../verify/matrix/trials.ts';
import { testTrials } from '../verify/policy-tests.ts';
import { formatFailures, formatUntried, resultJson } from '../verify/report.ts';
import { tally } from '../verify/result.ts';
import { PLUGIN_MANIFEST } from '../verify/safe-copy.ts';
import { freshFolder, type Subject, stalePaths, subjectsOf } from '../verify/subject.ts';
import { type Build, buildPolicy } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printError, printJson, stdoutPaint } from './io.ts';

export interface VerifyOptions extends CommonOptions {
  claude?: string;
  dir?: string;
}

interface SubjectRun extends ClientRun {
  subject: Subject;
}

const NETWORK: Record<Isolation, string> = {
  namespace: 'in a network namespace with only loopback',
  proxies: 'behind dead proxies, since no network namespace can be made here',
};

function findClient(given = 'claude'): string {
  const found = findProgram(given);
  if (found !== undefined) return found;
  throw new UserError(
    given.includes('/') ? `${given} is not a program.` : `There is no "${given}" on the PATH.`,
    'Install Claude Code with "npm install -g @anthropic-ai/claude-code", or name it with --claude. No account is needed.',
  );
}

function subjectsFor(build: Build, dir: string | undefined): Subject[] {
  const subjects = subjectsOf(build);
  if (dir === undefined) return subjects;
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(
      `${dir} is not a folder.`,
      'Give --dir a Claude folder or a plugin, or leave it out to try fresh output.',
    );
  }
  const target = existsSync(join(dir, PLUGIN_MANIFEST)) ? 'plugin' : 'claude';
  const fitting = subjects.filter((subject) => subject.target === target);
  if (fitting.length > 0) return fitting;
  const kind = target === 'plugin' ? 'a plugin' : 'not a plugin';
  throw new UserError(
    `${dir} is ${kind}, and the policy has no target "${target}".`,
    'Give --dir a folder that this policy installs.',
  );
}

/** One line that counts up in a terminal, and a line for each quarter in a log. */
const showProgress: Progress = (phase, total) => {
  let done = 0;
  const quarter = (amount: number): number => Math.floor((4 * amount) / total);
  return () => {
    done += 1;
    const line = `${phase}: ${done}/${total}`;
    if (process.stderr.isTTY) process.stderr.write(`\r${line}${done === total ? '\n' : ''}`);
    else if (quarter(done) > quarter(done - 1)) printError(line);
  };
};

function formatRun(file: string, dir: string | undefined, { subject, version, results }: SubjectRun): string {
  const paint = stdoutPaint();
  const { passed, failed, untried } = tally(results);
  const tests = results.filter(({ rule }) => rule === undefined).length;
  const totals = `${passed} passed, ${failed} failed, ${untried} untried`;
  const where = printable(dir === undefined ? `fresh output for ${subject.target}` : `a copy of ${dir}`);
  return [
    `Claude Code ${version} on ${where}, ${NETWORK[isolation()]}.`,
    ...formatMatrix(subject, results, paint),
    ...formatUntried(results, paint),
    ...formatFailures(file, results, paint),
    `${(failed > 0 ? paint.red : paint.green)(totals)} (${count(results.length - tests, 'call')} of the matrix and ${count(tests, 'test')}).`,
  ].join('\n\n');
}

function staleNote({ source }: Build, subject: Subject): string[] {
  const path = relative('.', join(source.dir, 'generated', subject.target));
  if (!existsSync(path) || stalePaths(subject, folderAt(path)).length === 0) return [];
  return [printable(`${path} differs from what was tried. Run "bylaw gen", or try it with --dir.`)];
}

export async function run(options: VerifyOptions): Promise<ExitStatus> {
  const { dir, json } = options;
  const inside = await rerunInNamespace();
  if (inside !== undefined) process.exit(inside);
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const subjects = subjectsFor(build, dir);
  const claudeBin = findClient(options.claude);
  // Exiting ends the clients and removes the scratch folders.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));

  const runs: SubjectRun[] = [];
  for (const subject of subjects) {
    printError(printable(`Starting ${claudeBin} for the target ${subject.target}`));
    const folder = dir === undefined ? freshFolder(subject) : folderAt(dir);
    const trials = [...matrixTrials(subject, build.locate), ...testTrials(build)];
    runs.push({ subject, ...(await runOnClient(claudeBin, subject, folder, trials, showProgress)) });
  }

  const { file } = build.source;
  const totals = tally(runs.flatMap(({ results }) => results));
  if (json) {
    const results = runs.flatMap(({ subject, results }) =>
      results.map((result) => resultJson(file, subject.target, result)),
    );
    const client = { path: claudeBin, version: runs[0]?.version };
    printJson({ ok: totals.failed === 0, ...totals, client, network: isolation(), dir, results });
  } else {
    print(runs.map((subjectRun) => formatRun(file, dir, subjectRun)).join('\n\n'));
    for (const note of dir === undefined ? subjects.flatMap((subject) => staleNote(build, subject)) : []) print(note);
    if (build.project.policy.targets.includes('pi')) print('pi was not tried: verify runs only Claude Code.');
  }
  return totals.failed === 0 ? 0 : 1;
}
