import { isError } from '../diagnostics/catalogue.ts';
import type { Diagnostic } from '../diagnostics/types.ts';
import { count, shorten } from '../util/words.ts';
import { type Paint, printable } from './terminal.ts';

const MAX_EXCERPT_WIDTH = 160;
const MAX_SHOWN = 200;

function excerpt({ sourceLine, column, length }: Diagnostic): { text: string; marks: string } {
  const start = column > MAX_EXCERPT_WIDTH - 40 ? column - 40 : 0;
  const text = (start > 0 ? '…' : '') + shorten(sourceLine.slice(start), MAX_EXCERPT_WIDTH);
  const before = text.slice(0, column - 1 - start + Number(start > 0));
  return {
    text,
    marks:
      printable(before).replace(/[^\t]/gu, ' ') +
      '^'.repeat(Math.max(1, Math.min(length, text.length - before.length))),
  };
}

export function formatDiagnostic(diagnostic: Diagnostic, paint: Paint, withExcerpt = true): string {
  const { file, line, column, severity, code, message, hint } = diagnostic;
  const colour = severity === 'error' ? paint.red : paint.yellow;
  const { text, marks } = excerpt(diagnostic);
  const gutter = ' '.repeat(String(line).length);
  const source = [`  ${paint.dim(`${line} |`)} ${printable(text)}`, `  ${paint.dim(`${gutter} |`)} ${colour(marks)}`];
  return [
    `${paint.bold(`${printable(file)}:${line}:${column}`)}: ${colour(`${severity}[${code}]`)}: ${printable(shorten(message, 500))}`,
    ...(withExcerpt ? source : []),
    `  ${paint.cyan('hint:')} ${printable(shorten(hint, 500))}`,
  ].join('\n');
}

export function formatDiagnostics(diagnostics: readonly Diagnostic[], paint: Paint): string {
  const errors = diagnostics.filter(isError);
  const warnings = diagnostics.length - errors.length;
  // When there are too many to show, errors come first.
  const shown = (diagnostics.length > MAX_SHOWN && errors.length > 0 ? errors : diagnostics).slice(0, MAX_SHOWN);
  const totals = [
    ...(errors.length > 0 ? [count(errors.length, 'error')] : []),
    ...(warnings > 0 ? [count(warnings, 'warning')] : []),
  ];
  const rest = shown.length < diagnostics.length ? ` ${shown.length} are shown, and --json lists all.` : '';
  return [...shown.map((diagnostic) => formatDiagnostic(diagnostic, paint)), `${totals.join(', ')}.${rest}`].join(
    '\n\n',
  );
}
