import { type Finding, STATES } from '../install/finding.ts';

/** "3 missing, 1 edited". */
export function countStates(findings: readonly Finding[]): string {
  return STATES.flatMap((state) => {
    const amount = findings.filter((finding) => finding.state === state).length;
    return amount === 0 ? [] : [`${amount} ${state}`];
  }).join(', ');
}
