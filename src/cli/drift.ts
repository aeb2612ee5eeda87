import { countStates, isDrift } from '../install/finding.ts';
import { findIneffective } from '../install/ineffective/index.ts';
import { scanDrift } from '../install/scan.ts';
import { findUnmanaged } from '../install/unmanaged.ts';
import { findingAnnotations, findingsAsJson, formatFindings, nextStep } from '../report/drift.ts';
import { printable } from '../report/terminal.ts';
import { annotate } from './annotate.ts';
import { buildPolicy } from './build.ts';
import { type InstallOptions, installTargetOf, repairCommands } from './install-options.ts';
import { type ExitStatus, print, printJson, stdoutPaint } from './io.ts';

export function run(options: InstallOptions & { unmanaged?: boolean }): ExitStatus {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const target = installTargetOf(build, options);
  const { dir, client } = target;
  const found = scanDrift(target);
  const { findings: ineffective, hasGuardPassed } = findIneffective(found, { mayRun: true });
  const findings = [...found.findings, ...ineffective, ...findUnmanaged(found)];
  const drift = findings.filter(isDrift);
  const status = drift.length > 0 ? 1 : 0;
  if (options.json) {
    printJson({ dir, findings: findingsAsJson(findings, client), guardPassed: hasGuardPassed });
    return status;
  }

  const paint = stdoutPaint();
  const shown = findings.filter((finding) => options.unmanaged || isDrift(finding) || finding.isWarning);
  const unmanaged = findings.length - drift.length;
  const summary = [
    drift.length > 0 ? `${dir}: ${countStates(drift)}.` : `${dir} matches the policy: no drift.`,
    drift.length === 0 && hasGuardPassed && 'The installed guard ran, and let a harmless call through.',
    shown.length < findings.length && `${unmanaged} unmanaged, which bylaw leaves alone; --unmanaged lists them.`,
    found.unfinished.length > 0 && 'The last apply or undo was interrupted. Run either one to finish or revert it.',
    nextStep(findings, repairCommands(options)),
  ];
  const isGithub = options.format === 'github';
  if (isGithub) annotate(findingAnnotations(shown, dir, client));
  const details = isGithub ? [] : formatFindings(shown, { client, paint, withDiffs: true });
  print([...details, printable(summary.filter(Boolean).join('\n'))].join('\n\n'));
  return status;
}
