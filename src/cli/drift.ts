import { isDrift } from '../install/finding.ts';
import { findIneffective } from '../install/ineffective/index.ts';
import { survey } from '../install/survey.ts';
import { findUnmanaged } from '../install/unmanaged.ts';
import { printable } from '../report/colour.ts';
import { findingsAsJson, formatFindings, nextStep } from '../report/drift.ts';
import { countStates } from '../report/drift-counts.ts';
import { buildPolicy } from './build.ts';
import { type ExitStatus, print, printJson, stdoutPaint } from './io.ts';
import { commandLine, type InstallOptions, siteOf } from './site.ts';

export function run(options: InstallOptions & { unmanaged?: boolean }): ExitStatus {
  const build = buildPolicy(options);
  if (build === undefined) return 2;
  const site = siteOf(build, options);
  const { dir, target } = site;
  const found = survey(site);
  const findings = [...found.findings, ...findIneffective(found, { mayRunClient: true }), ...findUnmanaged(found)];
  const drift = findings.filter(isDrift);
  const status = drift.length > 0 ? 1 : 0;
  if (options.json) {
    printJson({ dir, findings: findingsAsJson(findings, target) });
    return status;
  }

  const paint = stdoutPaint();
  const shown = findings.filter((finding) => options.unmanaged || isDrift(finding) || finding.isWarning);
  const unmanaged = findings.length - drift.length;
  const ending = [
    drift.length > 0 ? `${dir}: ${countStates(drift)}.` : `${dir} matches the policy: no drift.`,
    shown.length < findings.length && `${unmanaged} unmanaged, which bylaw leaves alone; --unmanaged lists them.`,
    found.unfinished.length > 0 && 'The last apply or undo was cut short. Either command finishes the job.',
    nextStep(findings, commandLine('apply', options)),
  ];
  print(
    [...formatFindings(shown, { target, paint, withDiffs: true }), printable(ending.filter(Boolean).join('\n'))].join(
      '\n\n',
    ),
  );
  return status;
}
