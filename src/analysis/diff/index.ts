// What changed in effect between two policies. The tables here and in the files beside this one list every field of
// the schema, so a new one does not compile until it is classified.
import { matcherMatches } from '../../clients/claude/facts/hooks.ts';
import { mcpSpelling } from '../../clients/claude/facts/tools.ts';
import type { Model } from '../../model/model.ts';
import { knownTools } from '../../model/strip.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { getAt } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { maskSecrets } from '../../util/secrets.ts';
import { count } from '../../util/words.ts';
import {
  type Change,
  type Compare,
  change,
  changeOf,
  DIRECTIONS,
  elsewhere,
  fieldChanges,
  inField,
  isSame,
  keysOfBoth,
  type PlacedChange,
  silenceList,
  unclassified,
  without,
} from './change.ts';
import { type Comparison, compareModels } from './comparison.ts';
import { definitionChanges } from './definitions.ts';
import { fileChanges } from './files.ts';
import { forgeChanges } from './forge.ts';
import { mayBlock, sessionHookChanges } from './hooks.ts';
import { at, atOld, placeOf } from './place.ts';
import { ruleChanges } from './rules.ts';
import { lockChanges } from './servers.ts';
import { settingChanges } from './settings.ts';
import { shellChanges } from './shell.ts';

/** What the bases contain is compared in the merged policy. */
const baseChanges: Compare = ({ before = [], after = [] }) => {
  const [was, is] = [[before].flat().map(String), [after].flat().map(String)];
  return [
    ...changeOf('other', without(is, was), (list) => `the policy now extends ${list}`),
    ...changeOf('other', without(was, is), (list) => `the policy no longer extends ${list}`),
  ];
};

const POLICY_FIELDS: Record<keyof Policy, Compare> = {
  version: unclassified,
  extends: baseChanges,
  name: elsewhere,
  // A project's settings.json is skipped in a subfolder. A user's grants apply in every project.
  scope: ({ before, after }) => change('widening', `the scope changed from ${before} to ${after}`),
  targets: elsewhere,
  plugin: ({ before, after }) =>
    isSame(before ?? {}, after ?? {}) ? [] : change('other', 'the plugin manifest changed'),
  servers: elsewhere,
  extraTools: elsewhere,
  capabilities: elsewhere,
  gates: elsewhere,
  checks: elsewhere,
  shell: elsewhere,
  main: elsewhere,
  others: elsewhere,
  agents: elsewhere,
  skills: elsewhere,
  hooks: elsewhere,
  settings: elsewhere,
  extra: elsewhere,
  files: elsewhere,
  forge: elsewhere,
  log: ({ after }) =>
    after
      ? change('narrowing', 'denials, questions and warnings are now logged')
      : change('widening', 'denials, questions and warnings are no longer logged'),
  silence: silenceList,
  tests: elsewhere,
};

/** The events whose matcher is tested against the name of an agent or a skill. */
const NAME_EVENTS = { agent: 'SubagentStop', skill: 'UserPromptExpansion' };

/** The user's own deny rules and blocking hooks that stopped an agent or skill under its old name only. */
function renameChanges({ after, renamed }: Comparison, kind: 'agent' | 'skill'): Change[] {
  const rules = after.settings
    .filter(({ key }) => key === 'permissions')
    .flatMap(({ value }) => [getAt(value, ['deny']), getAt(value, ['ask'])].flat());
  const listed = new Set(rules.map((rule) => /^(?:Agent|Task|Skill)\(([^ :)]+)/.exec(String(rule))?.[1]));
  const hooks = after.hooks.filter((hook) => hook.event === NAME_EVENTS[kind] && mayBlock(hook));
  const escaped = [...renamed[kind]].filter(
    ([old, now]) =>
      (listed.has(old) && !listed.has(now)) ||
      hooks.some(({ matcher }) => matcherMatches(matcher, old) && !matcherMatches(matcher, now)),
  );
  return escaped.flatMap(([old, now]) =>
    at(
      [`${kind}s`, now],
      change('widening', `a permission rule or hook still names ${kind} ${old}, which is now ${now}`),
    ),
  );
}

function targetChanges(before: Policy, after: Policy): Change[] {
  return [
    ...changeOf(
      'widening',
      without(before.targets, after.targets),
      (list) => `nothing is generated for ${list} any more`,
    ),
    ...changeOf('other', without(after.targets, before.targets), (list) => `new target ${list}`),
  ];
}

function nameChanges(before: Policy, after: Policy): Change[] {
  if (before.name === after.name) return [];
  const message = `the policy is renamed from ${before.name} to ${after.name}`;
  if (!before.targets.includes('plugin')) return change('other', message);
  return change('widening', `${message}, and so are its plugin and the agents and skills in it`);
}

function testChanges(before: Policy, after: Policy): Change[] {
  const tests = ({ tests: list }: Policy): string[] =>
    list.map((test) => canonical({ agent: 'main', input: {}, ...test }));
  const [was, is] = [tests(before), tests(after)];
  const [gone, fresh] = [without(was, is), without(is, was)];
  const [dropped, added] = [gone.length, fresh.length - gone.length];
  return [
    ...atOld(
      ['tests', was.indexOf(gone[0] ?? '')],
      dropped > 0 ? change('other', `${count(dropped, 'test')} removed or changed`) : [],
    ),
    ...at(['tests', is.indexOf(fresh[0] ?? '')], added > 0 ? change('other', `${count(added, 'test')} added`) : []),
  ];
}

function knownToolChanges(before: Policy, after: Policy): Change[] {
  const [was, is] = [knownTools(before), knownTools(after)];
  return [
    ...changeOf('other', without(is, was), (list) => `the policy now lists ${list}`),
    ...changeOf('other', without(was, is), (list) => `the policy no longer lists ${list}`),
  ].flatMap((found) => {
    const names = keysOfBoth(before.servers, after.servers);
    const server = names.find((name) => found.item?.startsWith(`mcp__${mcpSpelling(name)}__`));
    return at(server === undefined ? ['extraTools'] : ['servers', server], [found]);
  });
}

/** Widenings first, each with the file and line that it comes from. */
export function placedChanges(before: Model, after: Model): PlacedChange[] {
  const comparison = compareModels(before, after);
  const [was, is] = [before.project.policy, after.project.policy];
  const changes = [
    ...ruleChanges(comparison),
    ...lockChanges(before, after),
    ...definitionChanges(comparison),
    ...sessionHookChanges(comparison),
    ...settingChanges(before, after),
    ...fileChanges(comparison),
    ...renameChanges(comparison, 'agent'),
    ...renameChanges(comparison, 'skill'),
    ...inField('forge', forgeChanges(was.forge, is.forge, comparison.renamed.agent)),
    ...fieldChanges(POLICY_FIELDS, 'the policy', was, is),
    ...inField('shell', shellChanges(before.rules, after.rules)),
    ...inField('targets', targetChanges(was, is)),
    ...inField('name', nameChanges(was, is)),
    ...knownToolChanges(was, is),
    ...testChanges(was, is),
  ];
  const distinct = new Map(changes.map((found) => [found.direction + found.message, found]));
  const placed = [...distinct.values()].map((found) => ({
    direction: found.direction,
    message: maskSecrets(found.message),
    ...placeOf(before.project, after.project, found),
  }));
  return DIRECTIONS.flatMap((direction) => placed.filter((item) => item.direction === direction));
}
