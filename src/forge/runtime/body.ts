// The Markdown body of a call: the line that chooses a case, and the comment that may quote it.

import { getOwn } from '../../util/data.ts';
import type { Case } from '../schema.ts';

const FENCE = /^((?:[ \t]|[-*+][ \t]|\d{1,9}[.)][ \t]){0,40})(`{3,}(?![^`]*`)|~{3,})/;
const HTML_BLOCK = /^ {0,3}<(pre|code|blockquote)[\s>]/i;
const QUOTED_OR_INDENTED = /^( {0,3}(>|\t)| {4})/;
const QUOTE_MARKS = /^(?:[ \t]|[-*+][ \t]|\d{1,9}[.)][ \t]){0,40}>[> \t]*/;
const LIST_ITEM = /^ {0,3}([-*+]|\d{1,9}[.)])(\s|$)/;
const BLANK_HEADING_RULE_OR_COMMENT = /^\s*$|^ {0,3}(#{1,6}(\s|$)|([-*_])[ \t]*(\3[ \t]*){2,}$|<!--)/;

type Closer = (line: string) => boolean;

/** If the line opens a block of code, of quotation or of hidden text: the test for its last line. */
function closerFor(line: string): Closer | undefined {
  const [, indent, fence] = FENCE.exec(line) ?? [];
  if (indent !== undefined && fence !== undefined) {
    const closing = new RegExp(`^[ \\t]{0,${indent.length + 3}}${fence[0]}{${fence.length},}\\s*$`);
    return (later) => closing.test(later);
  }
  const tag = HTML_BLOCK.exec(line)?.[1]?.toLowerCase();
  if (tag !== undefined) {
    const closes: Closer = (later) => later.toLowerCase().includes(`</${tag}>`);
    return closes(line) ? undefined : closes;
  }
  const bare = withoutCodeSpans(line);
  if (bare.lastIndexOf('<!--') <= bare.lastIndexOf('-->')) return undefined;
  // A comment that starts inside a paragraph cannot outlast it.
  const isInline = !bare.trimStart().startsWith('<!--');
  return (later) => later.includes('-->') || (isInline && later.trim() === '');
}

export function withoutCodeSpans(line: string): string {
  return line.replace(/`[^`]*`/g, ' ');
}

function isParagraphText(line: string): boolean {
  return ![BLANK_HEADING_RULE_OR_COMMENT, FENCE, HTML_BLOCK].some((start) => start.test(line));
}

/** The author's own lines: not quotations, code or HTML comments. */
export function ownLines(markdown: string): string[] {
  const lines: string[] = [];
  let closes: Closer | undefined;
  let isInQuotedParagraph = false;
  for (const line of markdown.replace(/^\ufeff/, '').split(/\r\n?|\n/)) {
    if (closes !== undefined) {
      if (closes(line)) closes = undefined;
    } else if (QUOTE_MARKS.test(line)) {
      isInQuotedParagraph = isParagraphText(line.replace(QUOTE_MARKS, ''));
    } else {
      // A quoted paragraph runs on without its `>`, until a blank line or another block.
      isInQuotedParagraph &&= isParagraphText(line) && !LIST_ITEM.test(line);
      if (isInQuotedParagraph) continue;
      closes = closerFor(line);
      const isOwn = !QUOTED_OR_INDENTED.test(line) && !FENCE.test(line) && !HTML_BLOCK.test(line);
      if (isOwn) lines.push(line.replace(/<!--.*?(-->|$)/g, ''));
    }
  }
  return lines;
}

/** A line without heading marks, emphasis and extra spaces. A bullet stays, and so does the `_` in `NOT_OK`. */
export function plainLine(line: string): string {
  return line
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^\* /, '- ')
    .replaceAll('*', '')
    .replace(/(?<![\p{L}\p{N}_])_+|(?<!_)_+(?![\p{L}\p{N}_])/gu, '')
    .replace(/^#+ ?| #+$/g, '')
    .replace(/ +/g, ' ')
    .trim()
    .normalize();
}

/** In lower case, with a space after each, so that `startsWith` compares whole words. */
function words(line: string): string {
  return `${(line.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(' ')} `;
}

/** The cases that a line starts like, ignoring letter case and punctuation. Only the longest match counts. */
function similarCases(cases: readonly Case[], line: string): Case[] {
  if (/^\s*[`"'“~]/.test(plainLine(line))) return [];
  const lineWords = words(line);
  const similar = cases.filter((entry) => words(entry.line) !== ' ' && lineWords.startsWith(words(entry.line)));
  const longest = Math.max(...similar.map((entry) => words(entry.line).length));
  return similar.filter((entry) => words(entry.line).length === longest);
}

/** The case whose line comes last in the body. There is none if a near miss of another case follows it. */
export function chosenCase(cases: readonly Case[], body: string): Case | undefined {
  const byLine = new Map(cases.map((entry) => [plainLine(entry.line), entry]));
  let chosen: Case | undefined;
  for (const line of ownLines(body)) {
    const isRetracted = similarCases(cases, line).some((entry) => entry !== chosen);
    chosen = byLine.get(plainLine(line)) ?? (isRetracted ? undefined : chosen);
  }
  return chosen;
}

/** Whether a line starts as a case does. Its author probably meant to choose it. */
export function hasNearMiss(cases: readonly Case[], body: string): boolean {
  return ownLines(body).some((line) => similarCases(cases, line).length > 0);
}

/** A case's line as the generated prompt shows it. */
export function headingFor({ line }: Case): string {
  return `### ${plainLine(line)}`;
}

export const PLACEHOLDERS = ['issue', 'pull', 'url', 'body'] as const;

export type CommentValues = Record<(typeof PLACEHOLDERS)[number], string>;

const PLACEHOLDER = /\{\{([^{}]*)\}\}/g;

export function placeholdersIn(template: string): string[] {
  return Array.from(template.matchAll(PLACEHOLDER), ([, name = '']) => name.trim());
}

/** In one pass, so that `{{url}}` inside a body stays as it was written. */
export function fillComment(template: string, values: CommentValues): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => getOwn(values, name.trim()) ?? whole);
}
