// How each key of a policy combines with the same key in its bases.
import { getOwn } from '../../util/data.ts';
import type { Policy } from '../schema/policy.ts';

export type MergeRule =
  /** Only the policy's own value counts. */
  | 'own'
  /** The extending file's value wins whole. */
  | 'replace'
  | 'append'
  /** Free-form data: mappings merge by key at any depth, and any other value is replaced. */
  | 'data'
  /** The same, except that a list is appended. */
  | 'append-if-list'
  /** A mapping that merges by key. */
  | { keys: Record<string, MergeRule>; otherKeys: MergeRule };

function byKey(keys: Record<string, MergeRule> = {}): MergeRule {
  return { keys, otherKeys: 'replace' };
}

function byName(entry: MergeRule): MergeRule {
  return { keys: {}, otherKeys: entry };
}

const hooks = byName('append');
const definitions = byName(byKey({ hooks, silence: 'append' }));
const settings: MergeRule = { keys: { hooks, permissions: byName('append-if-list') }, otherKeys: 'data' };

const POLICY_KEYS: Record<keyof Policy, MergeRule> = {
  version: 'own',
  extends: 'own',
  name: 'own',
  scope: 'own',
  targets: 'own',
  plugin: byKey(),
  servers: byName(byKey()),
  extraTools: 'append',
  capabilities: byName(byKey()),
  gates: byName(byKey()),
  checks: byName(byKey()),
  shell: byKey({ wrappers: 'append', readers: 'append' }),
  main: byKey(),
  others: byKey(),
  agents: definitions,
  skills: definitions,
  hooks,
  settings,
  extra: settings,
  files: byKey(),
  forge: byKey({ transitions: byName(byKey()) }),
  log: 'replace',
  silence: 'append',
  tests: 'append',
};

export const POLICY_RULE = byKey(POLICY_KEYS);

/** The rule for one key of a mapping that merges by `rule`. */
export function ruleFor(rule: MergeRule, key: string): MergeRule {
  return typeof rule === 'string' ? 'data' : (getOwn(rule.keys, key) ?? rule.otherKeys);
}
