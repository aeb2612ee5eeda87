import type { Project } from '../policy/project.ts';
import { mapValues, memoize } from '../util/data.ts';
import { buildRules, nativeListsOf } from './build.ts';
import { type Copy, listedCopies } from './copies.ts';
import { type Definition, definitionsOf } from './definitions.ts';
import type { Capability, Rules } from './rules.ts';
import { type KnownServers, knownServers } from './servers.ts';
import { hooksOf, type Setting, settingsOf, type UserHook } from './settings.ts';
import { knownTools, strippedBy } from './strip.ts';

/** A policy with every name resolved. Files, reports and verdicts are all made from this. */
export interface Model {
  project: Project;
  rules: Rules;
  servers: KnownServers;
  /** Every tool that the policy knows by name. */
  tools: Set<string>;
  /** For each capability, the `disallowedTools` entries of an agent that lacks it and has no allowance. */
  stripped: Record<string, string[]>;
  definitions: Definition[];
  hooks: UserHook[];
  settings: Setting[];
  /** What `files` copies. */
  copies: Copy[];
}

export function buildModel(project: Project): Model {
  const { policy } = project;
  const copies = listedCopies(project);
  const definitions = definitionsOf(project, copies);
  const servers = knownServers(policy, project.lock);
  const rules = buildRules(project, definitions, servers);
  const tools = knownTools(policy, servers);
  const strip = memoize((capability: Capability) => strippedBy(capability, tools, rules.skills));
  return {
    project,
    rules: { ...rules, native: nativeListsOf(rules, definitions, strip) },
    servers,
    tools: new Set(tools),
    stripped: mapValues(rules.capabilities, (capability) => strip(capability)),
    definitions,
    hooks: hooksOf(policy, definitions, copies),
    settings: settingsOf(policy, copies),
    copies,
  };
}
