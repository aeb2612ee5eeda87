import { existsSync } from 'node:fs';
import { defaultFolder } from '../install/site.ts';
import { printable } from '../report/colour.ts';
import { errorMessage } from '../util/data.ts';
import { oneLine } from '../util/escape.ts';
import type { Build } from './build.ts';

async function summarise(build: Build, dir: string): Promise<string> {
  const { siteOf } = await import('./site.ts');
  const { survey } = await import('../install/survey.ts');
  const { findIneffective } = await import('../install/ineffective/index.ts');
  const { isChange, isDrift } = await import('../install/finding.ts');
  const { countStates } = await import('../report/drift-counts.ts');
  const found = survey(siteOf(build, { target: 'claude' }));
  const drift = [...found.findings, ...findIneffective(found, {})].filter(isDrift);
  if (drift.length === 0) return `No drift in ${dir}.`;
  return `Drift in ${dir}: ${countStates(drift)}. "bylaw drift" shows it${drift.some(isChange) ? ', and "bylaw apply" installs the policy' : ''}.`;
}

/** One line on drift for the end of `gen`, or undefined if there is no Claude folder. It never throws. */
export async function driftSummary(build: Build): Promise<string | undefined> {
  const { scope, targets } = build.project.policy;
  try {
    const dir = defaultFolder('claude', scope, build.source.dir);
    return targets.includes('claude') && existsSync(dir) ? printable(await summarise(build, dir)) : undefined;
  } catch (error) {
    return `Drift was not checked: ${oneLine(errorMessage(error))}`;
  }
}
