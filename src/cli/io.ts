import { type Paint, paintFor } from '../report/terminal.ts';
import { escapeDirectionMarks } from '../util/escape.ts';

/** 0: done or clean. 1: differences, a refusal or a failed expectation. 2: bad input or usage, with nothing written. */
export type ExitStatus = 0 | 1 | 2;

export interface CommonOptions {
  policy?: string;
  json?: boolean;
  /** Only on the commands that CI runs. */
  format?: 'text' | 'github';
}

export function print(text: string): void {
  process.stdout.write(`${escapeDirectionMarks(text)}\n`);
}

export function printError(text: string): void {
  process.stderr.write(`${escapeDirectionMarks(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function stdoutPaint(): Paint {
  return paintFor(process.stdout);
}
