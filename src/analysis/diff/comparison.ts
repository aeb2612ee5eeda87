// Which agent or skill of the old policy is which of the new one, also across a rename.

import { BUILT_IN_AGENTS } from '../../clients/claude/facts/agents.ts';
import type { Definition } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import { callerOf } from '../../model/names.ts';
import type { Rules } from '../../model/rules.ts';
import type { UserHook } from '../../model/settings.ts';
import { getOwn, groupBy } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { keysOfBoth, type Pair, pairUp } from './change.ts';

/** A caller that can run under the new policy. */
export interface CallerPair {
  name: string;
  oldName: string;
  /** Its key in `Rules.callers` on each side. An agent that a side does not name is one of `others` there. */
  was: string;
  is: string;
  /** Nothing answered to this name before. */
  isNew: boolean;
  /** The main session, which no call starts. */
  isSession: boolean;
}

export type Side = 'before' | 'after';

export interface Comparison {
  before: Model;
  after: Model;
  /** By their new name, or the old one if they are gone. Skills include commands. */
  agents: Map<string, Pair<Definition>>;
  skills: Map<string, Pair<Definition>>;
  /** Definitions whose name an earlier one has too, by file. */
  duplicates: Pair<Definition>[];
  /** From an old name to the new one, for what was renamed. */
  renamed: Record<'agent' | 'skill', Map<string, string>>;
  callers: CallerPair[];
  /** By the definition or the settings file that registers them. */
  hooks: Record<Side, Map<Definition | string, UserHook[]>>;
}

export function callerIn(rules: Rules, name: string): string {
  return Object.hasOwn(rules.callers, name) ? name : 'others';
}

export function newName({ renamed }: Comparison, kind: 'agent' | 'skill', oldName: string): string {
  return renamed[kind].get(oldName) ?? oldName;
}

function definitionsByName({
  definitions,
}: Model): Record<'agents' | 'skills' | 'duplicates', Map<string, Definition>> {
  const found = {
    agents: new Map<string, Definition>(),
    skills: new Map<string, Definition>(),
    duplicates: new Map<string, Definition>(),
  };
  const byKind = groupBy(definitions, ({ kind }) => kind);
  // A skill hides a command of the same name.
  for (const definition of (['agent', 'skill', 'command'] as const).flatMap((kind) => byKind.get(kind) ?? [])) {
    const named = definition.kind === 'agent' ? found.agents : found.skills;
    if (named.has(definition.name)) found.duplicates.set(definition.file, definition);
    else named.set(definition.name, definition);
  }
  return found;
}

function hooksByOwner({ hooks }: Model): Map<Definition | string, UserHook[]> {
  return groupBy(hooks, ({ owner, file }) => owner ?? file);
}

/** From the surest sign that two definitions are one to the weakest. */
const PAIRING_KEYS: ((definition: Definition) => string | undefined)[] = [
  ({ frontmatter, prompt }) => canonical([{ ...frontmatter, name: undefined }, prompt]),
  ({ prompt }) => prompt.trim() || undefined,
  ({ frontmatter: { description } }) => (typeof description === 'string' ? description : undefined),
];

/** With the `agent` setting, the session is that agent while the policy names it, and `main` otherwise. */
function defaultAgentPairs(before: Model, after: Model): CallerPair[] {
  const pairs: CallerPair[] = [];
  for (const { key, value } of after.settings) {
    if (key !== 'agent' || typeof value !== 'string') continue;
    const [was, is] = [callerOf(before.rules, value, false), callerOf(after.rules, value, false)];
    const name = `the session, which runs as ${value},`;
    if (was !== is) pairs.push({ name, oldName: name, was, is, isNew: false, isSession: true });
  }
  return pairs;
}

export function compareModels(before: Model, after: Model): Comparison {
  const [old, now] = [definitionsByName(before), definitionsByName(after)];
  // Such a name stays in use, or was in use already, so its definition is not renamed.
  const isDefinedElsewhere = (name: string): boolean =>
    BUILT_IN_AGENTS.includes(name) || [before, after].some(({ rules }) => getOwn(rules.callers, name)?.external);
  const agentPairingKeys = PAIRING_KEYS.map(
    (pairingKey) => (agent: Definition) => (isDefinedElsewhere(agent.name) ? undefined : pairingKey(agent)),
  );
  const byName = (pairs: Pair<Definition>[]): Map<string, Pair<Definition>> =>
    new Map(pairs.map((pair) => [pair.name, pair]));
  const agents = byName(pairUp(old.agents, now.agents, agentPairingKeys));
  const skills = byName(pairUp(old.skills, now.skills, PAIRING_KEYS));
  const renames = (pairs: Map<string, Pair<Definition>>): Map<string, string> =>
    new Map(
      [...pairs.values()].filter(({ name, oldName }) => name !== oldName).map(({ name, oldName }) => [oldName, name]),
    );
  const renamed = { agent: renames(agents), skill: renames(skills) };

  const names = new Set([...keysOfBoth(before.rules.callers, after.rules.callers), ...renamed.agent.values()]);
  const callers = [...names]
    .filter((name) => Object.hasOwn(after.rules.callers, name) || now.agents.has(name) || isDefinedElsewhere(name))
    .map((name): CallerPair => {
      const pair = agents.get(name);
      const oldName = pair?.oldName ?? name;
      const isNew = pair !== undefined && pair.before === undefined && !isDefinedElsewhere(name);
      return {
        name,
        oldName,
        was: callerIn(before.rules, oldName),
        is: callerIn(after.rules, name),
        isNew,
        isSession: name === 'main',
      };
    })
    .concat(defaultAgentPairs(before, after));
  const hooks = { before: hooksByOwner(before), after: hooksByOwner(after) };
  return {
    before,
    after,
    agents,
    skills,
    duplicates: pairUp(old.duplicates, now.duplicates, []),
    renamed,
    callers,
    hooks,
  };
}
