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

/** The lines in which the author speaks: not quotations, code or HTML comments. */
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
