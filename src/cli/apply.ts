import { type Application, apply } from '../install/apply.ts';
import { isChange } from '../install/finding.ts';
import { findIneffective } from '../install/ineffective/index.ts';
import { RECORD } from '../install/record.ts';
import { printable } from '../report/colour.ts';
import { findingsAsJson, formatFindings, nextStep } from '../report/drift.ts';
import { countStates } from '../report/drift-counts.ts';
import { buildPolicy } from './build.ts';
import { type ExitStatus, print, printJson, stdoutPaint } from './io.ts';
import { commandLine, type InstallOptions, siteOf } from './site.ts';

interface ApplyOptions extends InstallOptions {
  dryRun?: boolean;
  force?: boolean;
}

type Outcome = 'refused' | 'stopped' | 'unchanged' | 'planned' | 'applied';

function outcomeOf({ refusals, failure, steps }: Application, { dryRun }: ApplyOptions): Outcome {
  if (refusals.length > 0) return 'refused';
  if (failure !== undefined) return 'stopped';
  if (steps.length === 0) return 'unchanged';
  return dryRun ? 'planned' : 'applied';
}

function ending(
  outcome: Outcome,
  { survey, refusals, failure, steps, backup }: Application,
  options: ApplyOptions,
): string {
  const { dir } = survey.site;
  const [again, undo] = [commandLine('apply', options), commandLine('undo', options)];
  const counts = countStates(survey.findings.filter(isChange));
  switch (outcome) {
    case 'refused':
      return `Refused, and nothing in ${dir} was changed.\n${nextStep(refusals, again)}`;
    case 'stopped':
      return `Stopped at ${failure?.path}: ${failure?.cause}. Every file is whole.\nRun "${again}" to finish, or "${undo}" to go back.`;
    case 'unchanged':
      return `${dir} matches the policy: nothing to do.`;
    case 'planned':
      return `Dry run: would ${counts ? `put right ${counts}` : `only write ${RECORD}`} in ${dir}.`;
    case 'applied': {
      const done = counts
        ? `Applied to ${dir}: put right ${counts}.`
        : `${dir} already matches the policy; only ${RECORD} was written.`;
      const hasCopies = steps.some(({ before }) => before.kind === 'file');
      return `${done}\n${hasCopies ? `The old files are in ${backup?.folder}. ` : ''}"${undo}" takes it back.`;
    }
  }
}

export async function run(options: ApplyOptions): Promise<ExitStatus> {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const site = siteOf(build, options);
  const { dir, target } = site;
  const application = await apply(site, options);
  const { survey, refusals, backup, failure } = application;
  const outcome = outcomeOf(application, options);
  const hasFailed = outcome === 'refused' || outcome === 'stopped';
  const ineffective = hasFailed ? [] : findIneffective(survey, { afterApply: true, mayRunClient: true });
  const findings = outcome === 'refused' ? refusals : [...survey.findings, ...ineffective];

  if (options.json) {
    printJson({ dir, outcome, findings: findingsAsJson(findings, target), backup: backup?.folder, failure });
  } else {
    const paint = stdoutPaint();
    const withDiffs = outcome === 'refused' || outcome === 'planned';
    print(
      [
        ...formatFindings(findings, { target, paint, withDiffs }),
        printable(ending(outcome, application, options)),
      ].join('\n\n'),
    );
    if (ineffective.length > 0) print(paint.red('The policy is not in force until you mend what is ineffective.'));
  }
  return hasFailed ? 1 : 0;
}
