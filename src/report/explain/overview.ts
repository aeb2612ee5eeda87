import { routeFinder } from '../../analysis/escalation.ts';
import { forkedSkills, type MatrixRow, matrixOf, matrixRowOf } from '../../analysis/matrix.ts';
import type { Model } from '../../model/model.ts';
import type { CallSelector } from '../../model/rules.ts';
import { getOwn, unique } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import type { Paint } from '../colour.ts';
import { formatTable } from '../table.ts';
import { holdingPath } from './reasons.ts';

function cell(standing: MatrixRow['capabilities'][string], paint: Paint): string {
  if (standing === 'allow') return paint.green('yes');
  return standing === 'ask' ? paint.yellow('ask') : paint.dim('no');
}

/** The shorter side goes across, so that the matrix fits a terminal. */
export function formatMatrix({ rules }: Model, paint: Paint): string {
  const matrix = matrixOf(rules);
  const header = ['', ...Object.keys(rules.capabilities), '(gates)', '(checks)'];
  const rows = matrix.map(({ name, capabilities, gates, checks }) => [
    name,
    ...Object.values(capabilities).map((standing) => cell(standing, paint)),
    gates.join(',') || '-',
    checks.join(',') || '-',
  ]);
  const upright = [header, ...rows];
  const [top = [], ...rest] =
    rows.length < header.length ? header.map((_, column) => upright.map((row) => row[column] ?? '')) : upright;
  const legend = '"others" is every agent that is not listed. For more: bylaw explain AGENT [TOOL [ARGUMENT]]';
  return `${formatTable([top.map(paint.bold), ...rest])}\n\n${paint.dim(legend)}`;
}

export interface CallerReport extends MatrixRow {
  /** Its native allowlist, if it has one. */
  tools?: string[];
  disallowedTools: string[];
  /** The skills that start it. */
  skills: string[];
  canStart: string[];
}

export function callerReport({ rules }: Model, caller: string): CallerReport {
  const { tools, disallowed = [], stripped = [] } = getOwn(rules.native ?? {}, caller) ?? {};
  return {
    ...matrixRowOf(rules, caller),
    tools,
    disallowedTools: unique([...disallowed, ...stripped]),
    skills: forkedSkills(rules).flatMap((fork) => (fork.caller === caller ? [fork.skill] : [])),
    canStart: unique(routeFinder(rules)(caller).map(({ agent }) => agent)),
  };
}

function scopeText({ tools, except = [], input }: CallSelector): string {
  const list = (rules: CallSelector['tools']): string =>
    listSome(
      rules.map(({ text }) => text),
      2,
    );
  return `${list(tools)}${except.length > 0 ? `, except ${list(except)}` : ''}${input ? ', for some input' : ''}`;
}

export function formatCaller(model: Model, report: CallerReport, file: string, paint: Paint): string {
  const { name, tools, disallowedTools, gates, checks, skills, canStart } = report;
  const capabilities = Object.entries(model.rules.capabilities).map(([capability, scope]) => {
    const { line } = model.project.locate(holdingPath(model.project.policy, name, capability), true);
    return [
      cell(report.capabilities[capability] ?? 'deny', paint),
      capability,
      paint.dim(`${file}:${line}`),
      scopeText(scope),
    ];
  });
  const facts = [
    ['Offered only', tools && (tools.join(', ') || 'no tools')],
    ['Not offered', listSome(disallowedTools, 12)],
    ['Gates to start it', name === 'main' ? undefined : gates.join(', ') || 'none'],
    ['Started by', listSome(skills.map((skill) => `/${skill}`))],
    ['Can start', listSome(canStart) || 'no agent'],
    ['Checks', checks.join(', ')],
  ].flatMap(([label, value]) => (value ? [[`${label}:`, value]] : []));
  return [paint.bold(name), ...(capabilities.length > 0 ? [formatTable(capabilities)] : []), formatTable(facts)].join(
    '\n\n',
  );
}
