import { checkApplies, gatesOf, holds } from '../model/callers.ts';
import { agentNames, skillStart } from '../model/names.ts';
import type { Effect, Rules } from '../model/rules.ts';
import { getOwn } from '../util/data.ts';

/** One row of the matrix: where a caller stands towards each rule. */
export interface MatrixRow {
  name: string;
  capabilities: Record<string, Effect | 'allow'>;
  /** What a prompt must pass to start it. */
  gates: string[];
  checks: string[];
}

export function matrixRowOf(rules: Rules, name: string): MatrixRow {
  const cells = Object.entries(rules.capabilities).map(
    ([capability, { effect }]) => [capability, holds(rules, name, capability) ? 'allow' : effect] as const,
  );
  return {
    name,
    capabilities: Object.fromEntries(cells),
    gates: name === 'main' ? [] : gatesOf(rules, name),
    checks: Object.entries(rules.checks).flatMap(([check, rule]) => (checkApplies(rule, name) ? [check] : [])),
  };
}

/** With main first and others last, also beside an agent whose name is a number. */
export function matrixOf(rules: Rules): MatrixRow[] {
  return ['main', ...agentNames(rules), 'others'].map((name) => matrixRowOf(rules, name));
}

/** The forked skills, each with the key of `Rules.callers` that runs it. */
export function forkedSkills(rules: Rules): { skill: string; caller: string; agent: string }[] {
  return Object.keys(rules.skills).flatMap((skill) => {
    const start = skillStart(rules, skill);
    return start === undefined ? [] : [{ skill, caller: start.caller, agent: start.name }];
  });
}

/** The capabilities that `target` holds and `caller` does not. */
export function gainsBetween(rules: Rules, caller: string, target: string): string[] {
  return (getOwn(rules.callers, target)?.holds ?? []).filter((capability) => !holds(rules, caller, capability));
}
