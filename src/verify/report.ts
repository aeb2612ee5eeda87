import { type Paint, printable } from '../report/colour.ts';
import { groupBy, type JsonObject, unique } from '../util/data.ts';
import { listSome, shorten } from '../util/words.ts';
import { describeProbe } from './probe.ts';
import type { Result } from './result.ts';

const MAX_FAILURES = 30;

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

function cellOf({ rule, agent, input, via, position }: Result): string {
  const way = rule?.kind === 'gate' ? [input.subagent_type, input.skill, via] : [];
  return JSON.stringify([position.line, position.column, agent, ...way]);
}

/** One paragraph for each test or cell that failed. In a cell, a wrong verdict tells more than a broken layer. */
export function formatFailures(file: string, results: readonly Result[], paint: Paint): string[] {
  const failed = results.filter(({ status }) => status === 'failed');
  const firsts = [...groupBy(failed, cellOf).values()].flatMap(
    (alike) => alike.find(({ expected, observed }) => expected !== observed) ?? alike.slice(0, 1),
  );
  const shown = firsts.slice(0, MAX_FAILURES).map((result) => formatFailure(file, result, paint));
  return failed.length > shown.length
    ? [...shown, `${failed.length - shown.length} more failed; --json lists all.`]
    : shown;
}

/** One paragraph, with a line for each reason. */
export function formatUntried(results: readonly Result[], paint: Paint): string[] {
  const untried = results.filter(({ status }) => status === 'untried');
  const lines = [...groupBy(untried, ({ messages }) => messages.join(' '))].map(([reason, alike]) => {
    const calls = unique(alike.map(describeProbe));
    return printable(`  ${reason}\n    ${listSome(calls, 2)}`);
  });
  return lines.length === 0 ? [] : [[paint.yellow('Untried (* in a cell):'), ...lines].join('\n')];
}

export function resultJson(
  file: string,
  target: string,
  { position, obstacle: _reported, ...result }: Result,
): JsonObject {
  return { target, file, line: position.line, column: position.column, ...result };
}
