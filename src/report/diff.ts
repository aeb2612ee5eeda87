import { DIRECTIONS, type Direction, type PlacedChange } from '../analysis/diff/change.ts';
import { markdownCode, markdownText, oneLine } from '../util/escape.ts';
import type { Paint } from './terminal.ts';

const TITLES: Record<Direction, string> = { widening: 'Widenings', narrowing: 'Narrowings', other: 'Other changes' };

/** GitHub refuses a comment over 65,536 characters. */
const MAX_IN_COMMENT = 100;

function sections(
  changes: readonly PlacedChange[],
): { direction: Direction; title: string; entries: PlacedChange[] }[] {
  return DIRECTIONS.map((direction) => {
    const entries = changes.filter((change) => change.direction === direction);
    return { direction, title: `${TITLES[direction]} (${entries.length})`, entries };
  }).filter(({ entries }) => entries.length > 0);
}

/** What follows the message. */
function placeText({ file, line }: PlacedChange, style: (place: string) => string): string {
  return file === undefined ? '' : ` ${style(oneLine(`${file}:${line}`))}`;
}

export function formatChanges(changes: readonly PlacedChange[], ref: string, paint: Paint): string {
  if (changes.length === 0) return `Since ${ref}: no change in effect.`;
  const marks = { widening: paint.red('+'), narrowing: paint.green('-'), other: paint.dim('~') };
  const textOf = (entry: PlacedChange): string =>
    oneLine(entry.message) + placeText(entry, (place) => paint.dim(`[${place}]`));
  return sections(changes)
    .map(({ direction, title, entries }) =>
      [paint.bold(title), ...entries.map((entry) => `  ${marks[direction]} ${textOf(entry)}`)].join('\n'),
    )
    .join('\n\n');
}

export function changesComment(changes: readonly PlacedChange[], ref: string): string {
  const parts = sections(changes).map(({ title, entries }) => {
    const lines = entries
      .slice(0, MAX_IN_COMMENT)
      .map((entry) => markdownText(oneLine(entry.message)) + placeText(entry, markdownCode));
    if (entries.length > MAX_IN_COMMENT) lines.push(`and ${entries.length - MAX_IN_COMMENT} more`);
    return `### ${title}\n\n${lines.map((line) => `- ${line}`).join('\n')}`;
  });
  return [
    `## Policy changes since ${markdownCode(ref)}`,
    ...(parts.length > 0 ? parts : ['There is no change in effect.']),
  ].join('\n\n');
}
