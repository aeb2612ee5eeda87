// When a check is judged, and what it needs from the machine.
import { checkApplies } from './callers.ts';
import type { Check, Rules } from './rules.ts';

export type When = 'before' | 'after' | 'stop';

export function whenOf({ when }: Check): When {
  return when ?? 'before';
}

/** The conditions that only the machine can answer, by their words in a policy. A test can take each to fail. */
export const MACHINE_CONDITIONS = ['command', 'worktree', 'clean', 'pushed', 'issue'] as const;

export type MachineCondition = (typeof MACHINE_CONDITIONS)[number];

export function machineConditions({ git = [], issue, command }: Check): MachineCondition[] {
  const conditions: MachineCondition[] = [...git];
  if (issue !== undefined) conditions.push('issue');
  if (command !== undefined) conditions.push('command');
  return conditions;
}

/** Claude Code 2.1.358 overrides the ninth block in a row, and tells nobody. */
export const MAX_TRIES = 8;

export function checksAt({ checks }: Rules, when: When): [string, Check][] {
  return Object.entries(checks).filter(([, check]) => whenOf(check) === when);
}

export function isCheckedAtStop(rules: Rules, caller: string): boolean {
  return checksAt(rules, 'stop').some(([, check]) => checkApplies(check, caller));
}

/** Inside the user's Claude folder. The last part is the version of the files' format. */
export const CHECK_STATE_FOLDER = '.bylaw/checks/v1';

/** How long a guard waits for the forge, and for git. */
export const ISSUE_SECONDS = 20;
export const GIT_SECONDS = 10;
