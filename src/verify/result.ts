import type { Position } from '../diagnostics/types.ts';
import type { Outcome, Probe } from './probe.ts';

/** What shows that a call went through. For `prompt`, the call is stopped at the permission prompt, and never runs. */
export type Evidence = 'server' | 'shell' | 'file' | 'agent' | 'prompt';

/** One probe to try, and why. */
export interface Trial extends Probe {
  expected: Outcome;
  /** The rule whose cell of the matrix it fills. Absent for one of the policy's `tests`. */
  rule?: { kind: 'capability' | 'check' | 'gate'; name: string };
  /** It lies just outside the rule, to show that the rule stops no more than it should. */
  nearMiss?: boolean;
  /** Why it cannot be tried at all. */
  obstacle?: string;
  /** The test, or the rule, in the policy. */
  position: Position;
}

export interface Result extends Trial {
  status: 'passed' | 'failed' | 'untried';
  /** Absent if it was not tried, or nothing could be told from it. */
  observed?: Outcome;
  /** On the real client: what shows, or would have shown, that the call went through. */
  evidence?: Evidence;
  /** What was said of the call, what is broken, or why it was not tried. */
  messages: string[];
}

export function tally(results: readonly Result[]): Record<Result['status'], number> {
  const counted = (wanted: Result['status']): number => results.filter(({ status }) => status === wanted).length;
  return { passed: counted('passed'), failed: counted('failed'), untried: counted('untried') };
}
