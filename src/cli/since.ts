import { UserError } from '../diagnostics/user-error.ts';
import { getOwn } from '../util/data.ts';

const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

/** `Date` would take February 30 for a day in March. */
function isRealDay(day: string): boolean {
  return new Date(day).toJSON()?.startsWith(day) === true;
}

function timeOf(text: string): number {
  const [, amount, unit = ''] = /^(\d+) ?([a-z])$/.exec(text) ?? [];
  const seconds = getOwn(UNIT_SECONDS, unit);
  if (seconds !== undefined) return Date.now() - Number(amount) * seconds * 1000;
  const [, day, clock = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(text) ?? [];
  return day !== undefined && isRealDay(day) ? Date.parse(`${day}T${clock}`) : Number.NaN;
}

/** The value of `--since`, in milliseconds since the epoch. A date with no zone is local. */
export function parseSince(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const time = timeOf(text.trim());
  if (!Number.isNaN(time)) return time;
  throw new UserError(
    `--since "${text}" is neither a length of time nor a date.`,
    'Write a number with s, m, h, d or w, such as 2d, or a date, such as 2026-03-01 or "2026-03-01 14:30".',
  );
}
