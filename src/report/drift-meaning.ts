// Says in words how an agent or a skill on disk differs from the policy's.

import type { ClientName } from '../clients/targets.ts';
import type { Finding } from '../install/finding.ts';
import { isDefinition, meaningOf } from '../install/meaning.ts';
import { hookName } from '../install/settings/describe.ts';
import { handlersOf } from '../install/settings/units.ts';
import { getOwn, type JsonObject, unique } from '../util/data.ts';
import { canonical } from '../util/digest.ts';
import { maskSecrets } from '../util/secrets.ts';
import { listSome, shorten } from '../util/words.ts';

/** What each list does to the tools in it. */
const LISTS: Record<string, string> = {
  tools: 'offered',
  disallowedTools: 'disallowed',
  disallowed_tools: 'disallowed',
  'disallowed-tools': 'disallowed',
  'allowed-tools': 'pre-approved',
};

/** An edit is described in the past, and an update in the future. */
type Tense = 'past' | 'future';

function gainsAndLosses(from: string[], to: string[], participle: string, tense: Tense): string[] {
  const lost = from.filter((name) => !to.includes(name));
  const gained = to.filter((name) => !from.includes(name));
  const be = (names: string[]): string => (names.length === 1 ? 'is' : 'are');
  const clauses: string[] = [];
  if (lost.length > 0)
    clauses.push(
      `${listSome(lost, 5)} ${tense === 'future' ? 'will no longer be' : `${be(lost)} no longer`} ${participle}`,
    );
  if (gained.length > 0)
    clauses.push(`${listSome(gained, 5)} ${tense === 'future' ? 'will be' : `${be(gained)} now`} ${participle}`);
  return clauses;
}

function scalarText(value: unknown): string {
  if (value === undefined) return 'unset';
  return shorten(JSON.stringify(typeof value === 'string' ? maskSecrets(value) : value), 50);
}

function keyChanges(key: string, from: JsonObject, to: JsonObject, tense: Tense): string[] {
  const [old, next] = [getOwn(from, key), getOwn(to, key)];
  if (canonical(old) === canonical(next)) return [];
  const [is, changes] = tense === 'future' ? ['will be', 'will change'] : ['is now', 'changed'];
  if (key === 'tools' && next === undefined) return [`every tool ${is} offered`];
  const participle = getOwn(LISTS, key);
  const names = (list: unknown): string[] =>
    Array.isArray(list) ? list.filter((name) => typeof name === 'string') : [];
  const hooks = (values: JsonObject): string[] => unique(handlersOf(values).map((unit) => `the ${hookName(unit)}`));
  let clauses: string[] = [];
  if (key === 'hooks') clauses = gainsAndLosses(hooks(from), hooks(to), 'registered', tense);
  else if (key === 'tools' && old === undefined)
    clauses = [`the tools ${is} limited to ${listSome(names(next)) || 'none'}`];
  else if (participle !== undefined) clauses = gainsAndLosses(names(old), names(next), participle, tense);
  else if (typeof next !== 'object') clauses = [`${key} ${is} ${scalarText(next)}`];
  return clauses.length > 0 ? clauses : [`${key} ${changes}`];
}

/** Such as "qa: Bash is no longer disallowed". */
export function meaningOfFinding(client: ClientName, { path, state, contents }: Finding): string[] {
  if (contents === undefined || !isDefinition(path)) return [];
  const tense = state === 'edited' ? 'past' : 'future';
  const pair = [contents.found, contents.wanted].map((content) => meaningOf(client, path, content));
  const [from, to] = tense === 'future' ? pair : pair.reverse();
  if (from === undefined || to === undefined) return [];
  const name = path.replace(/(\/SKILL)?\.md$/, '').replace(/^.*\//s, '');
  if (tense === 'past' && Object.keys(to.values).length === 0 && Object.keys(from.values).length > 0)
    return [`${name}: the frontmatter can no longer be read`];
  const keys = unique([...Object.keys(from.values), ...Object.keys(to.values)]);
  return [
    ...keys.flatMap((key) => keyChanges(key, from.values, to.values, tense)),
    ...(from.body === to.body ? [] : [`the prompt ${tense === 'future' ? 'will change' : 'changed'}`]),
  ].map((clause) => `${name}: ${maskSecrets(clause)}`);
}
