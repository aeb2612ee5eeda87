import { stripVTControlCharacters } from 'node:util';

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
