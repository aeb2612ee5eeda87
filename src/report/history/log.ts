import type { LogEntry } from '../../history/log/format.ts';
import type { LogFilter, RuleCount } from '../../history/log/read.ts';
import { unique } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { listSome, shorten } from '../../util/words.ts';
import { formatTable, type Paint, paintOutcome } from '../terminal.ts';
import { amount, amountOf, ruleText } from './parts.ts';

function localTime(time: string): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** The policy is named only when the log has several. */
function ruleNamer(all: readonly Pick<LogEntry, 'policy'>[]): (entry: Pick<LogEntry, 'policy' | 'by'>) => string {
  const hasSeveral = unique(all.map(({ policy }) => policy)).length > 1;
  return ({ policy, by }) => (hasSeveral ? `${oneLine(policy)}: ${ruleText(by)}` : ruleText(by));
}

/** Below this, a line wraps rather than say nothing of the call. */
const MIN_CALL_WIDTH = 40;

/** The time, the effect and the four gaps between the columns. */
const FIXED_WIDTH = 'YYYY-MM-DD hh:mm:ss'.length + 'deny'.length + 4 * 2;

/** One line an entry. `columns` is the width of the terminal, if it is one. */
export function formatEntries(entries: readonly LogEntry[], paint: Paint, columns?: number): string {
  const ruleOf = ruleNamer(entries);
  const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, text.length), 0);
  const taken = FIXED_WIDTH + widest(entries.map(({ agent }) => agent)) + widest(entries.map(ruleOf));
  const callWidth = columns ? Math.max(columns - taken, MIN_CALL_WIDTH) : Number.POSITIVE_INFINITY;
  return formatTable(
    entries.map((entry) => [
      paint.dim(localTime(entry.time)),
      paintOutcome(entry.effect, paint),
      oneLine(entry.agent),
      ruleOf(entry),
      shorten(oneLine(`${entry.tool} ${entry.action}`), callWidth),
    ]),
  );
}

export function formatSummary(counts: readonly RuleCount[], paint: Paint): string {
  const ruleOf = ruleNamer(counts);
  const rows = counts.map((row) => [
    amount(row.count).padStart('count'.length),
    paintOutcome(row.effect, paint),
    ruleOf(row),
    paint.dim(localTime(row.last)),
    row.agents.map(({ agent, count }) => `${oneLine(agent)} ${amount(count)}`).join(', '),
  ]);
  return formatTable([['count', 'effect', 'rule', 'last', 'agents'].map(paint.bold), ...rows]);
}

/** Names what the log does have, since a mistyped name also matches nothing. */
export function formatNoEntries(folder: string, all: readonly LogEntry[], { agent, rule, since }: LogFilter): string {
  const [newest] = all;
  if (newest === undefined) {
    return `The log in ${oneLine(folder)} has no entries. Guards add one when they deny a call, ask about it or warn.`;
  }
  const names = (values: string[]): string => oneLine(listSome(unique(values)));
  const lines = [`Nothing matches among the log's ${amountOf(all.length, 'entry', 'entries')}.`];
  if (since !== undefined) lines.push(`The newest is from ${localTime(newest.time)}.`);
  if (agent !== undefined) lines.push(`Its agents: ${names(all.map((entry) => entry.agent))}.`);
  if (rule !== undefined) lines.push(`Its rules: ${names(all.map(({ by }) => by.name))}.`);
  return lines.join('\n');
}
