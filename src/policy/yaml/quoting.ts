// Inside [ ] and { }, YAML ends an unquoted value at characters that globs, regexes and sentences often contain.
import { type Document, isCollection, visit } from 'yaml';
import type { Diagnostic, Problem } from '../../diagnostics/types.ts';

const HINT = 'Inside [ ] or { }, put a value that contains a comma, a bracket, a brace or " #" in single quotes.';

function hasOpenParenthesis(text: string): boolean {
  return text.lastIndexOf('(') > text.lastIndexOf(')');
}

/** The unquoted value behind the syntax error at `errorOffset`, if there is one. */
export function unquotedValue(text: string, document: Document.Parsed, errorOffset: number): Problem | undefined {
  let found: Problem | undefined;
  visit(document, {
    Scalar(_key, { type, range }, path): symbol | undefined {
      if (type !== 'PLAIN' || !range || range[0] > errorOffset) return undefined;
      const flow = path.filter(isCollection).find((collection) => collection.flow);
      if (!flow?.range || flow.range[2] < errorOffset) return undefined;
      const [start, end] = range;
      const next = text.slice(end, end + 100).trimStart()[0] ?? '';
      const isCut = /[[{]/.test(next) || (/[,#]/.test(next) && hasOpenParenthesis(text.slice(start, end)));
      if (!isCut) return undefined;
      const message = `YAML ends this value at the "${next}", since it is not in quotes.`;
      found = { code: 'yaml-syntax', path: [], range: [start, end], message, hint: HINT };
      return visit.BREAK;
    },
  });
  return found;
}

/** A value that is split at a comma is valid YAML, so the error is about one of its pieces. */
export function withQuotingHint(found: Diagnostic): Diagnostic {
  const { severity, code, sourceLine, column, length } = found;
  if (severity !== 'error') return found;
  const start = column - 1;
  const text = sourceLine.slice(start, start + length);
  if (/^['"]/.test(text)) return found;
  const next = sourceLine[start + length];
  const isAfterComma = /, ?$/.test(sourceLine.slice(Math.max(0, start - 2), start));
  const isFirstPiece = next === ',' && hasOpenParenthesis(text);
  const isLastPiece = isAfterComma && text.endsWith(')') && !text.includes('(');
  const isKeyWithoutValue = code === 'unknown-key' && isAfterComma && next !== ':';
  return isFirstPiece || isLastPiece || isKeyWithoutValue ? { ...found, hint: HINT } : found;
}
