import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOOKS_FOLDER } from '../../output/hook-script.ts';
import { isObject, mapValues } from '../../util/data.ts';
import { folderAt, parseObject, textAt } from '../folder.ts';
import type { Stage } from '../stage.ts';

const RULES = `${HOOKS_FOLDER}/rules.json`;

/**
 * Makes the stage's rules cover nothing, and gives the function that puts them back. This is how a caller is started
 * even if the policy lets nobody start it. The start of a caller is never itself a probe.
 */
export function liftRules({ dir }: Stage): () => void {
  const text = textAt(folderAt(dir), RULES);
  const rules = parseObject(text);
  if (text === undefined || rules === undefined) return () => {};
  const emptied = (section: unknown): object => mapValues(isObject(section) ? section : {}, () => ({ tools: [] }));
  const lifted = { ...rules, capabilities: emptied(rules.capabilities), checks: emptied(rules.checks) };
  writeFileSync(join(dir, RULES), JSON.stringify(lifted));
  return () => writeFileSync(join(dir, RULES), text);
}
