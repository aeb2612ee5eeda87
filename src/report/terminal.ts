// Text for a terminal: colours, control characters and columns.

import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { Effect } from '../model/effects.ts';
import { escapeDirectionMarks } from '../util/escape.ts';

export type Paint = Record<'red' | 'green' | 'yellow' | 'cyan' | 'bold' | 'dim', (text: string) => string>;

export const NO_PAINT: Paint = picocolors.createColors(false);

/** Colours for a terminal, and plain text for a pipe or under NO_COLOR. picocolors' own check colours CI logs. */
export function paintFor(stream: { isTTY?: boolean }): Paint {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const isOn = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb');
  return picocolors.createColors(isOn);
}

const COLOURS: Record<Effect | 'allow', keyof Paint> = { allow: 'green', warn: 'cyan', ask: 'yellow', deny: 'red' };

export function paintOutcome(outcome: Effect | 'allow', paint: Paint): string {
  return paint[COLOURS[outcome]](outcome);
}

/** Someone's text for a terminal, which would obey control characters in it. Keeps tabs and line breaks. */
export function printable(text: string): string {
  return escapeDirectionMarks(text).replace(/(?![\t\n])\p{Cc}/gu, (character) =>
    character < ' ' ? String.fromCharCode(0x2400 + character.charCodeAt(0)) : '\ufffd',
  );
}

function widthOf(cell: string): number {
  return [...stripVTControlCharacters(cell)].length;
}

/** Rows as aligned columns for a terminal. Cells may be coloured. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, widthOf(cell));
  }
  const pad = (cell: string, column: number): string => cell + ' '.repeat((widths[column] ?? 0) - widthOf(cell));
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}
