import { oneLine } from './escape.ts';

/** Text that Markdown shows as it is, on one line. An `@` would notify someone from a pull request comment. */
export function markdownText(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/@(?=\w)/g, '@&#8203;')
    .replace(/^([#+-]|\d+[.)])/, (mark) => `${mark.slice(0, -1)}\\${mark.slice(-1)}`);
}

/** A code span, whatever backticks the text holds. In a skill, "!" before a backtick would start a command. */
export function markdownCode(text: string): string {
  const line = oneLine(text);
  const fence = '`'.repeat(Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return fence.length > 1 || line === '' || line.endsWith('!')
    ? `${fence} ${line} ${fence}`
    : `${fence}${line}${fence}`;
}

/** Unpadded, so that a change to one row is a one-line diff. Cells are Markdown already. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}
