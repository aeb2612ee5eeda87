/** One word for a POSIX shell, whatever the text contains. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Like `shellQuote`, but leaves a word that needs no quotes as it is. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : shellQuote(text);
}

/** For use between a shell's double quotes. */
export function escapeInDoubleQuotes(text: string): string {
  return text.replace(/["$`\\]/g, '\\$&');
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Invisible, and they reorder the text around them, so that a reviewer reads something else than what it says. */
const DIRECTION_MARKS = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Spells each direction mark as `\u202e`, which in JSON is still the same text. */
export function escapeDirectionMarks(text: string): string {
  return text.replace(DIRECTION_MARKS, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Not a regex literal, for which V8 would look up `\p{Cc}` at the start of every guard. */
const BREAKING = '[\\p{Cc}\\u2028\\u2029]';

/** For a comment or a message, where a line break or a control character would end the line or hide text. */
export function oneLine(text: string): string {
  const pieces = escapeDirectionMarks(text)
    .split(new RegExp(BREAKING, 'u'))
    .map((piece) => piece.trim());
  return pieces.filter((piece) => piece !== '').join(' ');
}

/** Text that Markdown shows as it is, on one line. An `@` would notify someone from a pull request comment. */
export function markdownText(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/@(?=\w)/g, '@&#8203;')
    .replace(/^([#+-]|\d+[.)])/, (mark) => `${mark.slice(0, -1)}\\${mark.slice(-1)}`);
}

/** A code span, whatever backticks the text contains. In a skill, "!" before a backtick would start a command. */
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
