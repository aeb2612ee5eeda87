import { startOf } from '../../model/names.ts';
import { type Paint, printable } from '../../report/colour.ts';
import { formatTable } from '../../report/table.ts';
import { groupBy, unique } from '../../util/data.ts';
import { imagine } from '../probe.ts';
import type { Result } from '../result.ts';
import type { Subject } from '../subject.ts';

/** More columns than this would wrap in a terminal, so the table is repeated for the rest. */
const MAX_COLUMNS = 8;

/** What the client did with the `shown` calls. Any other call of the cell can still fail it. */
function cell(results: readonly Result[], shown: readonly Result[], paint: Paint): string {
  if (results.some(({ status }) => status === 'failed')) return paint.bold(paint.red('FAILED'));
  const seen = unique(shown.flatMap(({ observed }) => observed ?? [])).sort();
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

function gateTables(subject: Subject, results: readonly Result[], paint: Paint): string[] {
  const rowOf = (result: Result): string => {
    const { rule, tool, input, via } = result;
    const agent = startOf(subject.rules, imagine(subject, result)[0])?.caller;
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

/** The tables of capabilities and checks, then that of gates. */
export function formatMatrix(subject: Subject, results: readonly Result[], paint: Paint): string[] {
  const gates = results.filter(({ rule }) => rule?.kind === 'gate');
  const others = results.filter(({ rule }) => rule !== undefined && rule.kind !== 'gate');
  return [...ruleTables(others, paint), ...gateTables(subject, gates, paint)];
}
