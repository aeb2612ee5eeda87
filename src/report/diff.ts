import { type Change, DIRECTIONS, type Direction } from '../analysis/diff/change.ts';
import { markdownCode, markdownText, oneLine } from '../util/escape.ts';
import type { Paint } from './terminal.ts';

const TITLES: Record<Direction, string> = { widening: 'Widenings', narrowing: 'Narrowings', other: 'Other changes' };

/** GitHub refuses a comment over 65,536 characters. */
const MAX_IN_COMMENT = 100;

function sections(changes: readonly Change[]): { direction: Direction; title: string; messages: string[] }[] {
  return DIRECTIONS.map((direction) => {
    const messages = changes.filter((change) => change.direction === direction).map(({ message }) => oneLine(message));
    return { direction, title: `${TITLES[direction]} (${messages.length})`, messages };
  }).filter(({ messages }) => messages.length > 0);
}

export function formatChanges(changes: readonly Change[], ref: string, paint: Paint): string {
  if (changes.length === 0) return `Since ${ref}: no change in effect.`;
  const marks = { widening: paint.red('+'), narrowing: paint.green('-'), other: paint.dim('~') };
  return sections(changes)
    .map(({ direction, title, messages }) =>
      [paint.bold(title), ...messages.map((message) => `  ${marks[direction]} ${message}`)].join('\n'),
    )
    .join('\n\n');
}

export function changesComment(changes: readonly Change[], ref: string): string {
  const parts = sections(changes).map(({ title, messages }) => {
    const rest = messages.length > MAX_IN_COMMENT ? [`and ${messages.length - MAX_IN_COMMENT} more`] : [];
    return `### ${title}\n\n${[...messages.slice(0, MAX_IN_COMMENT), ...rest].map((message) => `- ${markdownText(message)}`).join('\n')}`;
  });
  return [
    `## Policy changes since ${markdownCode(ref)}`,
    ...(parts.length > 0 ? parts : ['There is no change in effect.']),
  ].join('\n\n');
}
