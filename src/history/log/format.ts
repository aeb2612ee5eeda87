// The log on disk: numbered files of JSON lines, of which the highest is the newest.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Effect } from '../../model/effects.ts';

/** Stands in each line, since guards of different releases may share a file. */
export const LOG_VERSION = 1;

/** A file takes no more entries once it has this size. */
export const FILE_BYTES = 2 ** 20;
export const KEPT_FILES = 8;

export interface LogEntry {
  /** ISO 8601, in UTC. */
  time: string;
  policy: string;
  session: string;
  /** The client's name for an agent that the policy does not name. Its `caller` is then `others`. */
  agent: string;
  caller: string;
  tool: string;
  action: string;
  effect: Effect;
  /** The kind of a rule, or `guard` if the guard itself stopped the call. */
  by: { kind: string; name: string };
  cwd: string;
}

export function logFolder(configDir: string): string {
  return join(configDir, '.bylaw', 'log');
}

export function logFile(folder: string, number: number): string {
  return join(folder, `${String(number).padStart(6, '0')}.jsonl`);
}

/** Oldest first. */
export function fileNumbers(folder: string): number[] {
  return readdirSync(folder)
    .filter((name) => /^\d{6,12}\.jsonl$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .sort((left, right) => left - right);
}
