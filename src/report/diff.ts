import { DIRECTIONS, type Direction, type PlacedChange } from '../analysis/diff/change.ts';
import { markdownCode, markdownText, oneLine } from '../util/escape.ts';
import { shorten } from '../util/words.ts';
import type { Annotation } from './annotations.ts';
import type { Paint } from './terminal.ts';

const TITLES: Record<Direction, string> = { widening: 'Widenings', narrowing: 'Narrowings', other: 'Other changes' };

/** GitHub refuses a comment over 65,536 characters, and there are three sections. */
const MAX_SECTION_LENGTH = 20_000;
const MAX_MESSAGE_LENGTH = 2000;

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

function commentLines(entries: readonly PlacedChange[]): string[] {
  const lines: string[] = [];
  let length = 0;
  for (const entry of entries) {
    const line = `- ${markdownText(shorten(entry.message, MAX_MESSAGE_LENGTH))}${placeText(entry, markdownCode)}`;
    length += line.length + 1;
    if (length > MAX_SECTION_LENGTH) return [...lines, `- and ${entries.length - lines.length} more`];
    lines.push(line);
  }
  return lines;
}

export function changesComment(changes: readonly PlacedChange[], ref: string): string {
  const parts = sections(changes).map(({ title, entries }) => `### ${title}\n\n${commentLines(entries).join('\n')}`);
  return [
    `## Policy changes since ${markdownCode(ref)}`,
    ...(parts.length > 0 ? parts : ['There is no change in effect.']),
  ].join('\n\n');
}

/** A change that has no line is put on the policy. */
export function wideningAnnotation(entry: PlacedChange, severity: Annotation['severity'], policy: string): Annotation {
  const { message, file = policy, line } = entry;
  return { severity, title: 'widening', message: message + placeText(entry, (place) => `[${place}]`), file, line };
}
