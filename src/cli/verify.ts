import { existsSync, statSync } from 'node:fs';
import { constants } from 'node:os';
import { join, relative } from 'node:path';
import { DROP_IN } from '../clients/claude/facts/managed.ts';
import { PLUGIN_MANIFEST } from '../clients/claude/facts/settings.ts';
import { folderAt, folderOf } from '../clients/claude/folder.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { printable } from '../report/terminal.ts';
import { findProgram } from '../util/find-program.ts';
import { count } from '../util/words.ts';
import { type Isolation, isolation, rerunInNamespace } from '../verify/client/network.ts';
import { type ClientRun, type Progress, runOnClient } from '../verify/client/run-trials.ts';
import { confinementResults } from '../verify/confinement.ts';
import { matrixTrials } from '../verify/matrix.ts';
import { tally, testTrials } from '../verify/probe.ts';
import { formatFailures, formatMatrix, formatUntried, resultJson } from '../verify/report.ts';
import { duplicateTrials, enforcesDifferently } from '../verify/suspects.ts';
import { skippedTargets, stalePaths, type VerifyTarget, verifyTargets } from '../verify/target.ts';
import { type Build, buildPolicy, generatedFolder } from './build.ts';
import { type CommonOptions, type ExitStatus, print, printError, printJson, stdoutPaint } from './io.ts';

export interface VerifyOptions extends CommonOptions {
  claude?: string;
  dir?: string;
}

interface TargetRun extends ClientRun {
  target: VerifyTarget;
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

function targetsFor(build: Build, dir: string | undefined): VerifyTarget[] {
  // Claude Code reads the managed folder only from its place in the system, so its rules are tried as a Claude folder.
  const targets = verifyTargets(build, ['managed']);
  if (dir === undefined) return targets;
  if (existsSync(join(dir, DROP_IN))) {
    throw new UserError(
      `${dir} is a managed folder, which verify cannot make Claude Code read.`,
      'Leave --dir out to try the same rules. "bylaw drift --target managed --dir DIR" checks the folder.',
    );
  }
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(
      `${dir} is not a folder.`,
      'Give --dir a Claude folder or a plugin, or leave it out to try fresh output.',
    );
  }
  const name = existsSync(join(dir, PLUGIN_MANIFEST)) ? 'plugin' : 'claude';
  const fitting = targets.filter((target) => target.name === name);
  if (fitting.length > 0) return fitting;
  const kind = name === 'plugin' ? 'a plugin' : 'not a plugin';
  throw new UserError(
    `${dir} is ${kind}, and the policy has no target "${name}".`,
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

function formatRun(dir: string | undefined, { target, version, results }: TargetRun): string {
  const paint = stdoutPaint();
  const { passed, failed, untried } = tally(results);
  const tests = results.filter(({ rule }) => rule === undefined).length;
  const totals = `${passed} passed, ${failed} failed, ${untried} untried`;
  const where = printable(dir === undefined ? `fresh output for ${target.name}` : `a copy of ${dir}`);
  return [
    `Claude Code ${version} on ${where}, ${NETWORK[isolation()]}.`,
    ...formatMatrix(target, results, paint),
    ...formatUntried(results, paint),
    ...formatFailures(results, paint),
    `${(failed > 0 ? paint.red : paint.green)(totals)} (${count(results.length - tests, 'call')} of the matrix and ${count(tests, 'test')}).`,
  ].join('\n\n');
}

function staleNote(build: Build, target: VerifyTarget, dir: string | undefined): string | undefined {
  const path = dir ?? relative('.', join(generatedFolder(build), target.name));
  if (!existsSync(path)) return undefined;
  const folder = folderAt(path);
  if (dir === undefined) {
    if (stalePaths(target, folder).length === 0) return undefined;
    return `${path} differs from what was tried. Run "bylaw gen", or try it with --dir.`;
  }
  if (!enforcesDifferently(target, folder)) return undefined;
  const advice = target.installKind === 'plugin' ? 'Run "bylaw gen" and reinstall it.' : '"bylaw drift" shows how.';
  return `The guards in ${dir} are not those that this policy and this version of bylaw give. ${advice}`;
}

export async function run(options: VerifyOptions): Promise<ExitStatus> {
  const { dir, json } = options;
  const rerunStatus = await rerunInNamespace();
  if (rerunStatus !== undefined) process.exit(rerunStatus);
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const targets = targetsFor(build, dir);
  const claudeBin = findClient(options.claude);
  // Exiting ends the clients and removes the scratch folders.
  for (const signal of ['SIGINT', 'SIGTERM'] as const)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));

  const runs: TargetRun[] = [];
  for (const target of targets) {
    printError(printable(`Starting ${claudeBin} for the target ${target.name}`));
    const folder = dir === undefined ? folderOf(target.files) : folderAt(dir);
    const trials = [...matrixTrials(target), ...duplicateTrials(target, folder), ...testTrials(target)];
    const onClient = await runOnClient(claudeBin, target, folder, trials, showProgress);
    runs.push({ target, ...onClient, results: [...onClient.results, ...(await confinementResults(target, folder))] });
  }

  const totals = tally(runs.flatMap(({ results }) => results));
  if (json) {
    const results = runs.flatMap(({ target, results }) => results.map((result) => resultJson(target.name, result)));
    const client = { path: claudeBin, version: runs[0]?.version };
    printJson({ ok: totals.failed === 0, ...totals, client, network: isolation(), dir, results });
  } else {
    print(runs.map((targetRun) => formatRun(dir, targetRun)).join('\n\n'));
    for (const target of targets) {
      const note = staleNote(build, target, dir);
      if (note !== undefined) print(printable(note));
    }
    for (const name of skippedTargets(build)) print(`${name} was not tried: verify runs only Claude Code.`);
    if (build.project.policy.targets.includes('managed'))
      print('managed was not tried: it has the same rules, but Claude Code reads it only from a system folder.');
  }
  return totals.failed === 0 ? 0 : 1;
}
