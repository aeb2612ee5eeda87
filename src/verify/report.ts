import { type Paint, printable } from '../report/colour.ts';
import type { JsonObject } from '../text/data.ts';
import { shorten } from '../text/words.ts';
import { describeProbe } from './probe.ts';
import type { Result } from './result.ts';

const MOST_FAILURES = 30;

function headline(result: Result): string {
  const { expected, observed, rule } = result;
  const cell = rule === undefined ? '' : `[${rule.kind} ${rule.name}] `;
  let outcome = `expected ${expected}, got ${observed ?? 'no verdict'}`;
  if (observed === expected) outcome = `got ${expected} as expected, but a layer is broken`;
  return `${cell}${describeProbe(result)}: ${outcome}`;
}

function formatFailure(file: string, result: Result, paint: Paint): string {
  const { position, observed, messages } = result;
  const place = printable(`${file}:${position.line}:${position.column}`);
  const said = messages.length === 0 && observed === 'allow' ? ['No guard objected.'] : messages;
  const lines = said.flatMap((message) => shorten(message, 600).split('\n')).map((line) => `  ${printable(line)}`);
  return [`${paint.bold(place)}: ${paint.red('failed')}: ${printable(headline(result))}`, ...lines].join('\n');
}

/** One paragraph for each failure. */
export function formatFailures(file: string, results: readonly Result[], paint: Paint): string[] {
  const failed = results.filter(({ status }) => status === 'failed');
  const shown = failed.slice(0, MOST_FAILURES).map((result) => formatFailure(file, result, paint));
  return failed.length > shown.length
    ? [...shown, `${failed.length - shown.length} more failed; --json lists all.`]
    : shown;
}

export function resultJson(file: string, { position, ...result }: Result): JsonObject {
  return { file, line: position.line, column: position.column, ...result };
}
