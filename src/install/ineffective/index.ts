// Matching files do not mean that the rules hold.
import type { Finding } from '../finding.ts';
import { settingsDocument } from '../settings/merge.ts';
import type { Survey } from '../survey.ts';
import { claudeDefinitions, piDefinitions } from './definitions.ts';
import { machineFindings } from './machine.ts';
import { neighboursOf } from './neighbours.ts';
import { scopeFindings } from './scope.ts';
import { settingsFindings } from './settings.ts';

export interface Inquiry {
  /** Judge the folder as `apply` leaves it, instead of as it was found. */
  afterApply?: boolean;
  /** Whether `claude --version` may be run, if the version cannot be read from a file. */
  mayRunClient?: boolean;
}

export function findIneffective({ site, settings, orphans }: Survey, inquiry: Inquiry): Finding[] {
  const neighbours = neighboursOf(site);
  const ours = new Set([...site.files.map(({ path }) => path), ...orphans.map(({ finding }) => finding.path)]);
  if (site.target === 'pi') return piDefinitions(site, ours, neighbours);
  const document = settings && (inquiry.afterApply ? settings.merged : settingsDocument(settings.found));
  return [
    ...settingsFindings(site, document && 'data' in document ? document.data : {}, neighbours),
    ...claudeDefinitions(site, ours, neighbours),
    ...scopeFindings(site),
    ...machineFindings(site, inquiry.mayRunClient === true),
  ];
}
