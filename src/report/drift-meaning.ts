// Says in words how an agent or a skill on disk differs from the policy's.

import type { Finding } from '../install/finding.ts';
import { isDefinition, meaningOf } from '../install/meaning.ts';
import { handlersOf } from '../install/settings/overlap.ts';
import { hookName } from '../install/settings/shown.ts';
import type { Target } from '../install/site.ts';
import { getOwn, type JsonObject, unique } from '../util/data.ts';
import { canonical } from '../util/digest.ts';
import { maskSecrets } from '../util/secrets.ts';
import { listSome, shorten } from '../util/words.ts';

const LISTS: Record<string, string> = {
  tools: 'offered',
  disallowedTools: 'disallowed',
  disallowed_tools: 'disallowed',
  'disallowed-tools': 'disallowed',
  'allowed-tools': 'pre-approved',
};

/** An edit has happened, and an update is yet to come. */
type Tense = 'done' | 'due';

function gainsAndLosses(from: string[], to: string[], participle: string, tense: Tense): string[] {
  const clause = (names: string[], done: string, due: string): string[] => {
    const verb = tense === 'due' ? due : `${names.length === 1 ? 'is' : 'are'} ${done}`;
    return names.length === 0 ? [] : [`${listSome(names, 5)} ${verb} ${participle}`];
  };
  return [
    ...clause(
      from.filter((name) => !to.includes(name)),
      'no longer',
      'will no longer be',
    ),
    ...clause(
      to.filter((name) => !from.includes(name)),
      'now',
      'will be',
    ),
  ];
}

function keyChanges(key: string, from: JsonObject, to: JsonObject, tense: Tense): string[] {
  const [old, next] = [getOwn(from, key), getOwn(to, key)];
  if (canonical(old) === canonical(next)) return [];
  const [is, changes] = tense === 'due' ? ['will be', 'will change'] : ['is now', 'changed'];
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
  else if (typeof next !== 'object')
    clauses = [
      `${key} ${is} ${next === undefined ? 'unset' : shorten(JSON.stringify(typeof next === 'string' ? maskSecrets(next) : next), 50)}`,
    ];
  return clauses.length > 0 ? clauses : [`${key} ${changes}`];
}

/** Such as "qa: Bash is no longer disallowed". */
export function meaningOfFinding(target: Target, { path, state, sides }: Finding): string[] {
  if (sides === undefined || !isDefinition(path)) return [];
  const tense = state === 'edited' ? 'done' : 'due';
  const pair = [sides.found, sides.wanted].map((content) => meaningOf(target, path, content));
  const [from, to] = tense === 'due' ? pair : pair.reverse();
  if (from === undefined || to === undefined) return [];
  const name = path.replace(/(\/SKILL)?\.md$/, '').replace(/^.*\//s, '');
  if (tense === 'done' && Object.keys(to.values).length === 0 && Object.keys(from.values).length > 0)
    return [`${name}: the client can no longer read the frontmatter`];
  const keys = unique([...Object.keys(from.values), ...Object.keys(to.values)]);
  return [
    ...keys.flatMap((key) => keyChanges(key, from.values, to.values, tense)),
    ...(from.body === to.body ? [] : [`the prompt ${tense === 'due' ? 'will change' : 'changed'}`]),
  ].map((clause) => `${name}: ${maskSecrets(clause)}`);
}
