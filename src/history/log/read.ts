import { existsSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import { EFFECTS } from '../../model/effects.ts';
import { errorCode, groupBy, isObject, parseJson } from '../../util/data.ts';
import { causeOf } from '../../util/system.ts';
import { compareText } from '../../util/words.ts';
import { mostFirst } from '../counts.ts';
import { addUnreadable, readLines, type UnreadableList, whyNotObject } from '../lines.ts';
import { fileNumbers, LOG_VERSION, type LogEntry, logFile } from './format.ts';

const entrySchema = z.object({
  time: z.iso.datetime(),
  policy: z.string(),
  session: z.string(),
  agent: z.string(),
  caller: z.string(),
  tool: z.string(),
  action: z.string(),
  effect: z.enum(EFFECTS),
  by: z.object({ kind: z.string(), name: z.string() }),
  cwd: z.string(),
});

export interface Log {
  /** Newest first. */
  entries: LogEntry[];
  unreadable: UnreadableList;
}

function entryIn(bytes: Buffer | undefined): LogEntry | { cause: string } {
  const data = bytes && parseJson(bytes.toString());
  if (!isObject(data)) return { cause: whyNotObject(bytes) };
  if (typeof data.version === 'number' && data.version > LOG_VERSION) return { cause: 'a newer bylaw wrote the line' };
  return entrySchema.safeParse(data).data ?? { cause: 'the line is not an entry of the log' };
}

export function readLog(folder: string): Log {
  const entries: LogEntry[] = [];
  const unreadable: UnreadableList = { count: 0, first: [] };
  for (const number of existsSync(folder) ? fileNumbers(folder) : []) {
    const file = logFile(folder, number);
    try {
      if (!statSync(file).isFile()) throw new Error('it is not a file');
      readLines(file, (bytes, line) => {
        const entry = entryIn(bytes);
        if ('cause' in entry) addUnreadable(unreadable, { file, line, ...entry });
        else entries.push(entry);
      });
    } catch (error) {
      // A guard may just have removed the oldest file.
      if (errorCode(error) !== 'ENOENT') addUnreadable(unreadable, { file, cause: causeOf(error) });
    }
  }
  return { entries: entries.reverse().sort((left, right) => compareText(right.time, left.time)), unreadable };
}

export interface LogFilter {
  /** In milliseconds since the epoch. */
  since?: number;
  agent?: string;
  rule?: string;
}

export function filterLog(entries: readonly LogEntry[], { since, agent, rule }: LogFilter): LogEntry[] {
  return entries.filter(
    (entry) =>
      (since === undefined || Date.parse(entry.time) >= since) &&
      (agent === undefined || entry.agent === agent || entry.caller === agent) &&
      (rule === undefined || entry.by.name === rule),
  );
}

/** What one rule of one policy did, with one effect. */
export interface RuleCount extends Pick<LogEntry, 'policy' | 'by' | 'effect'> {
  count: number;
  agents: { agent: string; count: number }[];
  /** The time of the newest entry. */
  last: string;
}

/** For entries that are newest first. */
export function summarize(entries: readonly LogEntry[]): RuleCount[] {
  const counts: RuleCount[] = [];
  for (const group of groupBy(entries, ({ policy, by, effect }) => JSON.stringify([policy, by, effect])).values()) {
    const [newest] = group;
    if (newest === undefined) continue;
    const { policy, by, effect, time } = newest;
    const agents = [...groupBy(group, ({ agent }) => agent)].map(([agent, own]) => ({ agent, count: own.length }));
    counts.push({ policy, by, effect, count: group.length, agents: mostFirst(agents), last: time });
  }
  return mostFirst(counts);
}
