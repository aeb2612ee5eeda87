// Who holds what, and which skill or copied file leads to which caller.
import { checkApplies, gatesOf, heldBy } from '../model/callers.ts';
import { type Definition, namesOf } from '../model/definitions.ts';
import type { Effect } from '../model/effects.ts';
import type { Model } from '../model/model.ts';
import { agentNames, skillStart } from '../model/names.ts';
import type { Rules } from '../model/rules.ts';
import { mapValues } from '../util/data.ts';
import { type Blockers, blockerFinder } from './access.ts';
import { type Allowance, allowanceRows } from './allowances.ts';

/** One caller and the rules on it. These fields are in `explain --json`. */
export interface MatrixRow {
  name: string;
  capabilities: Record<string, Effect | 'allow'>;
  /** The capabilities that it holds and can never use. */
  blocked: Record<string, Blockers>;
  /** Absent if it has none. */
  allow?: Allowance[];
  /** What a prompt must pass to start it. */
  gates: string[];
  checks: string[];
}

/** With main first and others last, also beside an agent whose name is a number. */
export function callerNames(rules: Rules): string[] {
  return ['main', ...agentNames(rules), 'others'];
}

/** Nobody starts main, so it has none. */
export function startGates(rules: Rules, caller: string): string[] {
  return caller === 'main' ? [] : gatesOf(rules, caller);
}

export function matrixRowOf(rules: Rules, name: string, blockersOf = blockerFinder(rules)): MatrixRow {
  const held = new Set(heldBy(rules, name));
  const blocked = new Map<string, Blockers>();
  for (const capability of held) {
    const blockers = blockersOf(name, capability);
    if (blockers !== undefined) blocked.set(capability, blockers);
  }
  const checks = Object.entries(rules.checks).filter(([, check]) => checkApplies(check, name));
  const allow = allowanceRows(rules, name);
  return {
    name,
    capabilities: mapValues(rules.capabilities, ({ effect }, capability) => (held.has(capability) ? 'allow' : effect)),
    blocked: Object.fromEntries(blocked),
    allow: allow.length > 0 ? allow : undefined,
    gates: startGates(rules, name),
    checks: checks.map(([check]) => check),
  };
}

export function matrixOf(rules: Rules): MatrixRow[] {
  const blockersOf = blockerFinder(rules);
  return callerNames(rules).map((name) => matrixRowOf(rules, name, blockersOf));
}

export interface ForkedSkill {
  skill: string;
  /** The key of `Rules.callers` that runs it. */
  caller: string;
  agent: string;
}

export function forkedSkills(rules: Rules): ForkedSkill[] {
  const forked: ForkedSkill[] = [];
  for (const skill of Object.keys(rules.skills)) {
    const start = skillStart(rules, skill);
    if (start !== undefined) forked.push({ skill, caller: start.caller, agent: start.name });
  }
  return forked;
}

/** A copied file that answers to the name of an agent or skill that the policy defines. */
export interface Collision {
  copy: Definition;
  name: string;
}

export function copyCollisions({ project: { policy }, rules, definitions }: Model): Collision[] {
  const ownSkills = Object.entries(rules.skills).filter(([skill]) => Object.hasOwn(policy.skills, skill));
  const skills = new Set(ownSkills.flatMap(([skill, { aliases = [] }]) => [skill, ...aliases]));
  const agents = new Set(Object.keys(rules.native ?? {}));
  const collisions: Collision[] = [];
  for (const copy of definitions.filter(({ isCopy }) => isCopy)) {
    const taken = copy.kind === 'agent' ? agents : skills;
    const name = namesOf(copy).find((given) => taken.has(given));
    if (name !== undefined) collisions.push({ copy, name });
  }
  return collisions;
}

/** For the warning and for POLICY.md. */
export function collisionText({ copy: { kind, file }, name }: Collision): string {
  if (kind === 'agent') {
    return `The copied ${file} is also named "${name}", so it can replace that agent, with none of its stripped tools or hooks.`;
  }
  return `The copied ${file} also answers to /${name}. If Claude Code runs it, it gets the gates of the policy's skill, not its own.`;
}
