// `bylaw explain` without a tool: the matrix, and one caller.
import { blockersText } from '../../analysis/access.ts';
import { chainsFrom, chainText, escalationOf } from '../../analysis/escalation.ts';
import { forkedSkills, type MatrixRow, matrixOf, matrixRowOf } from '../../analysis/matrix.ts';
import { toolListsOf } from '../../model/callers.ts';
import type { Call } from '../../model/event.ts';
import type { Model } from '../../model/model.ts';
import type { CallSelector } from '../../model/rules.ts';
import { hiddenReads, needsSandbox } from '../../model/sandbox.ts';
import { grantPath } from '../../policy/walk.ts';
import { getOwn, unique } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { formatTable, type Paint, paintOutcome, printable } from '../terminal.ts';
import { copiesDefining, stopReasons } from './reasons.ts';

function isLifted({ allow = [] }: MatrixRow, capability: string): boolean {
  return allow.some(({ lifts }) => lifts.includes(capability));
}

function cell(row: MatrixRow, capability: string, paint: Paint): string {
  const { capabilities, blocked } = row;
  if (Object.hasOwn(blocked, capability)) return paint.red('blocked');
  const effect = getOwn(capabilities, capability);
  if (effect === 'allow') return paint.green('yes');
  if (isLifted(row, capability)) return paint.yellow('some');
  return effect === undefined || effect === 'deny' ? paint.dim('no') : paintOutcome(effect, paint);
}

/** The shorter side goes across, so that the matrix fits a terminal. */
export function formatMatrix({ rules }: Model, paint: Paint): string {
  const matrix = matrixOf(rules);
  const capabilities = Object.keys(rules.capabilities);
  const header = ['', ...capabilities, '(gates)', '(checks)'];
  const rows = matrix.map((row) => [
    row.name,
    ...capabilities.map((capability) => cell(row, capability, paint)),
    row.gates.join(',') || '-',
    row.checks.join(',') || '-',
  ]);
  const upright = [header, ...rows];
  const [top = [], ...rest] =
    rows.length < header.length ? header.map((_, column) => upright.map((row) => row[column] ?? '')) : upright;
  let legend = '"others" is every agent that is not listed. For more: bylaw explain AGENT [TOOL [ARGUMENT]]';
  if (matrix.some(({ blocked }) => Object.keys(blocked).length > 0)) {
    legend = `"blocked" is a capability that the caller holds and can never use.\n${legend}`;
  }
  if (matrix.some((row) => capabilities.some((capability) => isLifted(row, capability)))) {
    legend = `"some" is a capability that the caller lacks, and of which its "allow" opens some calls.\n${legend}`;
  }
  return `${formatTable([top.map(paint.bold), ...rest])}\n\n${paint.dim(legend)}`;
}

export interface CallerReport extends MatrixRow {
  /** Its native allowlist, if it has one. */
  tools?: string[];
  disallowedTools: string[];
  /** The skills that start it. */
  skills: string[];
  canStart: string[];
  /** What it lacks and can reach by starting agents, each with the agents on the way. */
  canReach: { capabilities: string[]; through: string[]; text: string }[];
  /** The copied files that define or replace it. */
  copies: string[];
  /** What each check at a stop asks of it. */
  stopChecks: string[];
  /** The rules whose files the sandbox hides, if the caller needs the sandbox. */
  sandboxHides?: string[];
}

export function callerReport(model: Model, who: Pick<Call, 'caller' | 'agentType'>): CallerReport {
  const { rules } = model;
  const { caller } = who;
  const { tools, disallowed = [], stripped = [] } = toolListsOf(rules, caller) ?? {};
  const escalation = escalationOf(rules);
  const forks = forkedSkills(rules).filter((fork) => fork.caller === caller);
  return {
    ...matrixRowOf(rules, caller),
    tools,
    disallowedTools: unique([...disallowed, ...stripped]),
    skills: forks.map(({ skill }) => skill),
    canStart: escalation.canStart(caller),
    canReach: chainsFrom(escalation, caller).map((chain) => ({
      capabilities: chain.gains,
      through: chain.routes.map(({ agent }) => agent),
      text: chainText(chain, chain.gains.length),
    })),
    copies: copiesDefining(model, who).map(({ text }) => text),
    stopChecks: stopReasons(model, caller).map(({ text }) => text),
    sandboxHides: needsSandbox(rules, caller) ? hiddenReads(rules).map(({ text }) => text) : undefined,
  };
}

/** Short enough for a column of a table. */
function selectorSummary({ tools, except = [], input }: CallSelector): string {
  const list = (rules: CallSelector['tools']): string =>
    listSome(
      rules.map(({ text }) => text),
      2,
    );
  return `${list(tools)}${except.length > 0 ? `, except ${list(except)}` : ''}${input ? ', for some input' : ''}`;
}

export function formatCaller(model: Model, report: CallerReport, paint: Paint): string {
  const { name, blocked, tools, disallowedTools, gates, checks, skills, canStart, canReach, copies, stopChecks } =
    report;
  const capabilities = Object.entries(model.rules.capabilities).map(([capability, selector]) => {
    const { file, line } = model.project.locate(grantPath(model.project.policy, name, capability), true);
    const blockers = getOwn(blocked, capability);
    const note = blockers === undefined ? '' : ` (never works: ${blockersText(blockers)})`;
    return [
      cell(report, capability, paint),
      capability,
      paint.dim(printable(`${file}:${line}`)),
      printable(selectorSummary(selector) + note),
    ];
  });
  const { allow = [], sandboxHides } = report;
  const facts = [
    ...allow.map(({ rule, lifts }) => [
      'Allowed:',
      lifts.length > 0 ? `${rule}, although it lacks ${listSome(lifts)}` : rule,
    ]),
    ['Sandbox hides:', sandboxHides && listSome(['credentials', ...sandboxHides], 8)],
    ['Offered only:', tools && (tools.join(', ') || 'no tools')],
    ['Not offered:', listSome(disallowedTools, 12)],
    ['Gates to start it:', name === 'main' ? undefined : gates.join(', ') || 'none'],
    ['Started by:', listSome(skills.map((skill) => `/${skill}`))],
    ['Can start:', listSome(canStart) || 'no agent'],
    ...canReach.map(({ text }) => ['Can reach:', text]),
    ['Checks:', checks.join(', ')],
    ...stopChecks.map((text) => ['Note:', text]),
    ...copies.map((text) => ['Note:', text]),
  ];
  const shown = facts.filter(([, value]) => value).map((row) => row.map((text = '') => printable(text)));
  return [paint.bold(name), formatTable(capabilities), formatTable(shown)].filter((part) => part !== '').join('\n\n');
}
