// What POLICY.md says of allowances and of the sandbox.
import { allowanceRows } from '../../analysis/allowances.ts';
import { callerNames } from '../../analysis/matrix.ts';
import { allowancesOf } from '../../model/allowances.ts';
import type { Rules } from '../../model/rules.ts';
import { hidingCapabilities, needsSandbox, usesSandbox } from '../../model/sandbox.ts';
import { markdownCode, markdownText } from '../../util/escape.ts';
import { table } from './tables.ts';

export function allowancesTable(rules: Rules): string | undefined {
  const rows = callerNames(rules).flatMap((caller) =>
    allowanceRows(rules, caller).map(({ rule, lifts }) => [
      markdownText(caller),
      markdownCode(rule),
      lifts.map(markdownText).join(', ') || '–',
    ]),
  );
  return table(['Caller', 'May use', 'Although it lacks'], rows);
}

export interface SandboxFacts {
  users: string;
  /** Names of capabilities. */
  hidden: string[];
}

export function sandboxFacts(rules: Rules): SandboxFacts | undefined {
  if (!usesSandbox(rules)) return undefined;
  const users = callerNames(rules).filter((caller) => needsSandbox(rules, caller));
  const hidden = hidingCapabilities(rules).map(({ name }) => markdownText(name));
  return { users: users.map(markdownText).join(', ') || 'nobody', hidden };
}

export function allowanceLimits(rules: Rules): string[] {
  const allowances = callerNames(rules).flatMap((caller) => allowancesOf(rules, caller));
  const limits: string[] = [];
  if (allowances.some(({ kind }) => kind === 'command')) {
    limits.push('An allowed command runs with all the rights of the user. Nothing checks what it writes or reads.');
  }
  if (allowances.length > 0 && Object.keys(rules.gates).length > 0) {
    limits.push('An allowance does not bring the gate of the capability that it lifts.');
  }
  if (usesSandbox(rules)) {
    limits.push(
      'A sandboxed command can read and print every file that is not hidden, and a hidden file that git tracks. A glob that may match anywhere is searched for only in the checkout and two levels deep in the home folder.',
      'The sandbox needs Linux with bubblewrap, and elsewhere runs nothing. "bylaw drift" reports that.',
    );
  }
  return limits;
}
