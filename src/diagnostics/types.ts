import { CATALOGUE, type Code } from './catalogue.ts';

/** Where a value is in the policy: keys, and indexes into lists. */
export type PolicyPath = readonly (string | number)[];

export interface Position {
  line: number;
  column: number;
  /** How many characters to underline. */
  length: number;
  sourceLine: string;
}

export interface FilePosition extends Position {
  /** The policy, a base or a preset, as messages name it. */
  file: string;
}

/** Something wrong at a path in the policy. */
export interface Problem {
  code: Code;
  path: PolicyPath;
  message: string;
  hint: string;
  /** Point at the key rather than at its value. */
  atKey?: boolean;
  /** Offsets in the text, for a problem with the YAML itself, which a path may not reach. */
  range?: [start: number, end?: number];
  /** For a problem that was found in one file, before the merge with its bases. */
  position?: FilePosition;
  /** The copied file that the problem is in, by its path in the client's folder. */
  copiedFile?: string;
}

/** A problem with its position in a file. These fields are the `--json` format. */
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

export function diagnostic(code: Code, file: string, position: Position, message: string, hint: string): Diagnostic {
  return { severity: CATALOGUE[code].severity, code, file, ...position, message, hint };
}
