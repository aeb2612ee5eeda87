import type { Position } from '../diagnostics/types.ts';
import type { Outcome, Probe } from './probe.ts';

/** One probe to try, and why. */
export interface Trial extends Probe {
  expected: Outcome;
  /** The rule whose cell of the matrix it fills. Absent for one of the policy's `tests`. */
  rule?: { kind: 'capability' | 'check' | 'gate'; name: string };
  /** The test, or the rule, in the policy. */
  position: Position;
}

export interface Result extends Trial {
  status: 'passed' | 'failed' | 'untried';
  /** Absent if it was not tried, or nothing could be told from it. */
  observed?: Outcome;
  /** What was said of the call, what is broken, or why it was not tried. */
  messages: string[];
}

export function tally(results: readonly Result[]): Record<Result['status'], number> {
  const counted = (wanted: Result['status']): number => results.filter(({ status }) => status === wanted).length;
  return { passed: counted('passed'), failed: counted('failed'), untried: counted('untried') };
}
