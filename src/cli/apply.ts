import { type ApplyResult, apply } from '../install/apply.ts';
import { countStates, isChange, isDrift } from '../install/finding.ts';
import { findIneffective } from '../install/ineffective/index.ts';
import { RECORD } from '../install/record.ts';
import { GUARD } from '../install/registered.ts';
import { CLIENT_FOLDERS } from '../install/target.ts';
import { whomItBinds } from '../report/binds.ts';
import { findingsAsJson, formatFindings, nextStep, restartAdvice } from '../report/drift.ts';
import { printable } from '../report/terminal.ts';
import { buildPolicy } from './build.ts';
import { commandLine, type InstallOptions, installTargetOf, repairCommands } from './install-options.ts';
import { type ExitStatus, print, printJson, stdoutPaint } from './io.ts';

interface ApplyOptions extends InstallOptions {
  dryRun?: boolean;
  force?: boolean;
}

type Outcome = 'refused' | 'stopped' | 'unchanged' | 'planned' | 'applied';

function outcomeOf({ refusals, failure, steps }: ApplyResult, { dryRun }: ApplyOptions): Outcome {
  if (refusals.length > 0) return 'refused';
  if (failure !== undefined) return 'stopped';
  if (steps.length === 0) return 'unchanged';
  return dryRun ? 'planned' : 'applied';
}

function summary(
  outcome: Outcome,
  { scan, refusals, failure, steps, backup }: ApplyResult,
  options: ApplyOptions,
): string {
  const { dir } = scan.target;
  const [again, undo] = [commandLine('apply', options), commandLine('undo', options)];
  const counts = countStates(scan.findings.filter(isChange));
  switch (outcome) {
    case 'refused':
      return `Refused, and nothing in ${dir} was changed.\n${nextStep(refusals, repairCommands(options))}`;
    case 'stopped':
      return `Stopped at ${failure?.path}: ${failure?.cause}. No file is half written.\nRun "${again}" to finish, or "${undo}" to go back.`;
    case 'unchanged':
      return `${dir} matches the policy: nothing to do.`;
    case 'planned':
      return `Dry run: would ${counts ? `fix ${counts}` : `only write ${RECORD}`} in ${dir}.`;
    case 'applied': {
      const done = counts
        ? `Applied to ${dir}: fixed ${counts}.`
        : `${dir} already matches the policy; only ${RECORD} was written.`;
      const hasCopies = steps.some(({ before }) => before.kind === 'file');
      const back = `${hasCopies ? `The old files are in ${backup?.folder}. ` : ''}"${undo}" reverts it.`;
      return [done, back, ...restartAdvice(steps)].join('\n');
    }
  }
}

/** Before a first install, nobody has seen what the rules do to real work. */
function replayAdvice({ scan }: ApplyResult, outcome: Outcome, { policy }: ApplyOptions): string | undefined {
  const { client, files } = scan.target;
  const isFirst = scan.record === undefined && (outcome === 'planned' || outcome === 'applied');
  if (!isFirst || client !== 'claude' || !files.some(({ path }) => path === GUARD)) return undefined;
  const replay = commandLine('replay', { policy });
  const later = outcome === 'applied' ? ', and "bylaw log" what it stops from now on' : '';
  return `"${replay}" shows what this policy would have stopped in your past sessions${later}.`;
}

export async function run(options: ApplyOptions): Promise<ExitStatus> {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const target = installTargetOf(build, options);
  const { dir, client } = target;
  if (CLIENT_FOLDERS[client].isForAllUsers) process.umask(0o022);
  const result = await apply(target, options);
  const { scan, refusals, backup, failure } = result;
  const outcome = outcomeOf(result, options);
  const hasFailed = outcome === 'refused' || outcome === 'stopped';
  const ineffective = hasFailed ? [] : findIneffective(scan, { afterApply: true, mayRun: true }).findings;
  const findings = outcome === 'refused' ? refusals : [...scan.findings, ...ineffective];
  const binds = outcome === 'planned' || outcome === 'applied' ? whomItBinds(target) : undefined;

  if (options.json) {
    printJson({ dir, outcome, findings: findingsAsJson(findings, client), backup: backup?.folder, failure, binds });
  } else {
    const paint = stdoutPaint();
    const withDiffs = outcome === 'refused' || outcome === 'planned';
    print(
      [...formatFindings(findings, { client, paint, withDiffs }), printable(summary(outcome, result, options))].join(
        '\n\n',
      ),
    );
    if (binds !== undefined) print(printable(binds));
    const advice = replayAdvice(result, outcome, options);
    if (advice !== undefined) print(printable(advice));
    if (ineffective.some(isDrift)) print(paint.red('The policy is not in force until you fix the ineffective items.'));
  }
  return hasFailed ? 1 : 0;
}
