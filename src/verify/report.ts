// The tables, failures and JSON that `test` and `verify` print.
import { startOf } from '../model/names.ts';
import type { Annotation } from '../report/annotations.ts';
import { formatTable, NO_PAINT, type Paint, printable } from '../report/terminal.ts';
import { groupBy, type JsonObject, unique } from '../util/data.ts';
import { listSome, shorten } from '../util/words.ts';
import { describeProbe, type Result, simulate } from './probe.ts';
import type { VerifyTarget } from './target.ts';

/** More columns than this would wrap in a terminal, so the table is repeated for the rest. */
const MAX_COLUMNS = 8;

/** What Claude Code did with the `shown` calls. Any other call of the cell can still fail it. */
function cell(results: readonly Result[], shown: readonly Result[], paint: Paint): string {
  if (results.some(({ status }) => status === 'failed')) return paint.bold(paint.red('FAILED'));
  const seen = unique(shown.map(({ observed }) => observed))
    .filter((outcome) => outcome !== undefined)
    .sort();
  if (seen.length === 0) return paint.yellow('untried');
  const text = seen.map((outcome) => (outcome === 'allow' ? paint.green(outcome) : outcome)).join('/');
  return results.some(({ status }) => status === 'untried') ? text + paint.yellow('*') : text;
}

function ruleTables(results: readonly Result[], paint: Paint): string[] {
  const agents = unique(results.map(({ agent }) => agent));
  const rules = [...groupBy(results, ({ rule }) => `${rule?.kind === 'check' ? 'check ' : ''}${rule?.name}`)];
  const rows = rules.map(([name, ofRule]) => ({ name, byAgent: groupBy(ofRule, ({ agent }) => agent) }));
  const tables: string[] = [];
  for (let first = 0; first < agents.length; first += MAX_COLUMNS) {
    const columns = agents.slice(first, first + MAX_COLUMNS);
    const body = rows.map(({ name, byAgent }) => [
      printable(name),
      ...columns.map((agent) => {
        const ofCell = byAgent.get(agent) ?? [];
        return cell(
          ofCell,
          ofCell.filter(({ nearMiss }) => !nearMiss),
          paint,
        );
      }),
    ]);
    tables.push(formatTable([['', ...columns].map((name) => paint.bold(printable(name))), ...body]));
  }
  return tables;
}

function gateTables(target: VerifyTarget, results: readonly Result[], paint: Paint): string[] {
  const rowOf = (result: Result): string => {
    const { rule, tool, input, via } = result;
    const agent = startOf(target.rules, simulate(target, result)[0])?.caller;
    const bySkill = via === 'slash' ? `/${input.skill}` : `Skill ${input.skill}`;
    return [rule?.name, agent, tool === 'Agent' ? 'Agent tool' : bySkill].join('\n');
  };
  const body = [...groupBy(results, rowOf)].map(([row, ofRow]) => {
    const sides = [ofRow.filter(({ nearMiss }) => !nearMiss), ofRow.filter(({ nearMiss }) => nearMiss)];
    return [...row.split('\n').map(printable), ...sides.map((side) => cell(side, side, paint))];
  });
  const header = ['gate', 'agent', 'way in', 'failing prompt', 'passing prompt'].map(paint.bold);
  return body.length === 0 ? [] : [formatTable([header, ...body])];
}

function sandboxTables(results: readonly Result[], paint: Paint): string[] {
  const body = results.map((result) => [printable(result.rule?.name ?? ''), cell([result], [result], paint)]);
  return body.length === 0 ? [] : [formatTable([['in the sandbox', ''].map(paint.bold), ...body])];
}

/** The tables of capabilities and checks, then those of gates and of the sandbox. */
export function formatMatrix(target: VerifyTarget, results: readonly Result[], paint: Paint): string[] {
  const gates = results.filter(({ rule }) => rule?.kind === 'gate');
  const others = results.filter(({ rule }) => rule?.kind === 'capability' || rule?.kind === 'check');
  const sandbox = results.filter(({ rule }) => rule?.kind === 'sandbox');
  return [...ruleTables(others, paint), ...gateTables(target, gates, paint), ...sandboxTables(sandbox, paint)];
}

const MAX_FAILURES = 30;

function headline(result: Result): string {
  const { expected, observed, rule } = result;
  const cell = rule === undefined ? '' : `[${rule.kind} ${rule.name}] `;
  let outcome = `expected ${expected}, got ${observed ?? 'no verdict'}`;
  if (observed === expected) outcome = `got ${expected} as expected, but a layer is broken`;
  return `${cell}${describeProbe(result)}: ${outcome}`;
}

function formatFailure(result: Result, paint: Paint): string {
  const { position, observed, messages } = result;
  const place = printable(`${position.file}:${position.line}:${position.column}`);
  const said = messages.length === 0 && observed === 'allow' ? ['No guard objected.'] : messages;
  const lines = said.flatMap((message) => shorten(message, 600).split('\n')).map((line) => `  ${printable(line)}`);
  return [`${paint.bold(place)}: ${paint.red('failed')}: ${printable(headline(result))}`, ...lines].join('\n');
}

function cellOf({ rule, agent, input, via, position }: Result): string {
  const way = rule?.kind === 'gate' ? [input.subagent_type, input.skill, via] : [];
  return JSON.stringify([position.file, position.line, position.column, agent, ...way]);
}

export function failureAnnotations(results: readonly Result[]): Annotation[] {
  return results
    .filter(({ status }) => status === 'failed')
    .map((result) => {
      const { file, line, column } = result.position;
      return { severity: 'error', title: 'test failed', message: formatFailure(result, NO_PAINT), file, line, column };
    });
}

/** One paragraph for each test or cell that failed. In a cell, a wrong verdict is shown before a broken layer. */
export function formatFailures(results: readonly Result[], paint: Paint): string[] {
  const failed = results.filter(({ status }) => status === 'failed');
  const firsts = [...groupBy(failed, cellOf).values()].flatMap(
    (alike) => alike.find(({ expected, observed }) => expected !== observed) ?? alike.slice(0, 1),
  );
  const shown = firsts.slice(0, MAX_FAILURES).map((result) => formatFailure(result, paint));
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

export function resultJson(target: string, { position, skipReason: _reported, ...result }: Result): JsonObject {
  return { target, file: position.file, line: position.line, column: position.column, ...result };
}
