import { userConfigDir } from '../engine/machine/home.ts';
import { logFolder } from '../history/log/format.ts';
import { filterLog, readLog, summarize } from '../history/log/read.ts';
import { formatEntries, formatNoEntries, formatSummary } from '../report/history/log.ts';
import { formatUnreadable } from '../report/history/parts.ts';
import { type CommonOptions, type ExitStatus, print, printError, printJson, stdoutPaint } from './io.ts';
import { parseSince } from './since.ts';

export interface LogOptions extends CommonOptions {
  since?: string;
  agent?: string;
  rule?: string;
  summary?: boolean;
}

export function run({ since, agent, rule, summary, json }: LogOptions): ExitStatus {
  const filter = { since: parseSince(since), agent, rule };
  const folder = logFolder(userConfigDir());
  const { entries: all, unreadable } = readLog(folder);
  const entries = filterLog(all, filter);
  if (json) {
    const counts = summary ? summarize(entries) : undefined;
    printJson({ entries, summary: counts, unreadable: unreadable.count, problems: unreadable.first });
    return 0;
  }
  if (entries.length === 0) print(formatNoEntries(folder, all, filter));
  else if (summary) print(formatSummary(summarize(entries), stdoutPaint()));
  else print(formatEntries(entries, stdoutPaint(), process.stdout.columns));
  if (unreadable.count > 0) printError(formatUnreadable(unreadable));
  return 0;
}
