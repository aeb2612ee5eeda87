import type { Code } from './catalogue.ts';

/** The way to a value in the policy: keys, and indexes into lists. */
export type PolicyPath = readonly (string | number)[];

export interface Position {
  line: number;
  column: number;
  /** How many characters to underline. */
  length: number;
  sourceLine: string;
}

/** A fault as a check finds it: at a path, with no position yet. */
export interface Problem {
  code: Code;
  path: PolicyPath;
  message: string;
  hint: string;
  /** Point at the key rather than at its value. */
  atKey?: boolean;
}

export interface Diagnostic extends Position {
  severity: 'error' | 'warning';
  code: Code;
  file: string;
  message: string;
  hint: string;
}

export function problem(code: Code, path: PolicyPath, message: string, hint: string): Problem {
  return { code, path, message, hint };
}

export function keyProblem(code: Code, path: PolicyPath, message: string, hint: string): Problem {
  return { code, path, message, hint, atKey: true };
}
