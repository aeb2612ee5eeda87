import { render } from '#assets';
import { forkedSkills, type MatrixRow, matrixOf } from '../../analysis/matrix.ts';
import { splitToolList } from '../../clients/claude/facts/tools.ts';
import type { Model } from '../../model/model.ts';
import type { CallSelector, Rules } from '../../model/rules.ts';
import { notice } from '../../output/file.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { hookGroupsOf } from '../../policy/walk.ts';
import { markdownCode, markdownTable, markdownText } from '../../util/escape.ts';
import { layersTable } from './layers.ts';
import { limitsOf } from './limits.ts';
import { picture } from './picture.ts';

declare module '#assets' {
  interface Templates {
    'POLICY.md': {
      notice: string;
      name: string;
      scope: string;
      targets: string;
      matrix: string | undefined;
      native: string | undefined;
      capabilities: string | undefined;
      picture: string | undefined;
      gates: string | undefined;
      skills: string | undefined;
      checks: string | undefined;
      labels: string | undefined;
      layers: string | undefined;
      ownHooks: string | undefined;
      limits: string[];
    };
  }
}

/** Past this many capabilities a row lists what is held, since the columns would not fit a page. */
const MAX_COLUMNS = 14;

const CELLS = { allow: '**yes**', ask: 'ask', deny: '–' };

function codes(items: readonly string[] = []): string {
  return items.map(markdownCode).join(', ');
}

function texts(items: readonly string[]): string {
  return items.map(markdownText).join(', ') || '–';
}

function table(header: string[], rows: string[][]): string | undefined {
  return rows.length > 0 ? markdownTable(header, rows) : undefined;
}

function matrixTable(rules: Rules, matrix: MatrixRow[]): string {
  const names = Object.keys(rules.capabilities);
  const isWide = names.length > MAX_COLUMNS;
  const rows = matrix.map(({ name, capabilities, gates }) => [
    markdownText(name),
    ...(isWide
      ? [texts(names.filter((held) => capabilities[held] === 'allow'))]
      : Object.values(capabilities).map((cell) => CELLS[cell])),
    texts(gates),
  ]);
  return markdownTable(['Caller', ...(isWide ? ['Holds'] : names.map(markdownText)), 'Gates to start it'], rows);
}

function scopeText({ tools, except = [], input = {} }: CallSelector): string {
  const conditions = Object.entries(input).map(
    ([field, pattern]) => `${markdownCode(field)} matches ${markdownCode(pattern)}`,
  );
  return [
    codes(tools.map(({ text }) => text)),
    ...(except.length > 0 ? [`except ${codes(except.map(({ text }) => text))}`] : []),
    ...(conditions.length > 0 ? [`when ${conditions.join(' and ')}`] : []),
  ].join(' ');
}

function capabilitiesTable({ capabilities }: Rules): string | undefined {
  const rows = Object.entries(capabilities).map(([name, capability]) => [
    markdownText(name),
    scopeText(capability),
    capability.effect,
    markdownText(capability.gate ?? '–'),
    markdownText(capability.reason ?? ''),
  ]);
  return table(['Capability', 'Covers', 'Without it', 'Gate', 'Reason'], rows);
}

function gatesTable({ gates }: Rules): string | undefined {
  const rows = Object.entries(gates).map(([name, { match, unless, reason = '' }]) => {
    const words =
      unless && `one of ${codes(unless.anyWord)}${unless.noWord?.length ? ` and none of ${codes(unless.noWord)}` : ''}`;
    return [markdownText(name), codes(match) || '–', words ?? '–', markdownText(reason)];
  });
  return table(['Gate', 'The prompt matches one of', 'Or it has', 'Reason'], rows);
}

function checksTable({ checks }: Rules, policy: Policy): string | undefined {
  const rows = Object.entries(checks).map(([name, check]) => {
    const run = policy.checks[name]?.run;
    const conditions = [
      check.branch && `the branch matches ${markdownCode(check.branch)}`,
      check.notBranch && `the branch does not match ${markdownCode(check.notBranch)}`,
      run && `${markdownCode(run)} exits with 0`,
    ];
    return [
      markdownText(name),
      scopeText(check),
      texts(check.agents ?? ['everyone']),
      conditions.filter(Boolean).join(' and '),
      check.effect,
    ];
  });
  return table(['Check', 'Calls', 'By', 'Go on only if', 'Otherwise'], rows);
}

function nativeTable({ native = {} }: Rules): string | undefined {
  const rows = Object.entries(native)
    .filter(([, { tools, disallowed }]) => tools !== undefined || disallowed.length > 0)
    .map(([name, { tools, disallowed }]) => [
      markdownText(name),
      tools === undefined ? 'all' : codes(tools) || 'none',
      codes(disallowed) || '–',
    ]);
  return table(['Agent', 'Is offered', 'But not'], rows);
}

function labelsTable({ forge }: Policy): string | undefined {
  const rows = Object.entries(forge?.transitions ?? {}).flatMap(([name, transition]) =>
    (transition.cases ?? [{ ...transition, line: undefined }]).map(({ line, label, comment }) => [
      markdownText(name),
      markdownCode(transition.after) + (line === undefined ? '' : ` with the line ${markdownCode(line)}`),
      texts(transition.agents === undefined ? ['anyone who may'] : splitToolList(transition.agents)),
      label === undefined ? '–' : markdownCode(label),
      comment === undefined ? '–' : markdownCode(comment),
    ]),
  );
  return table(['Transition', 'After', 'By', 'Sets', 'Comments'], rows);
}

function ownHooksTable(policy: Policy): string | undefined {
  const rows = hookGroupsOf(policy).flatMap(({ event, path, value }) =>
    value.hooks.map(({ script, command, url, tool, type }) => [
      markdownText(path[0] === 'hooks' ? 'settings' : String(path[1])),
      event,
      value.matcher ? markdownCode(value.matcher) : 'all',
      markdownCode(script ?? command ?? url ?? tool ?? `a ${type} hook`),
    ]),
  );
  return table(['In', 'Event', 'Matcher', 'Runs'], rows);
}

/** POLICY.md: who may do what, for the reviewer of the pull request. */
export function policyReport(model: Model): string {
  const { project, rules } = model;
  const { policy } = project;
  const matrix = matrixOf(rules);
  const skills = forkedSkills(rules).map(({ skill, agent }) => [markdownText(`/${skill}`), markdownText(agent)]);
  return render('POLICY.md', {
    notice: notice(project).replaceAll('>', ''),
    name: markdownText(policy.name),
    scope: policy.scope,
    targets: policy.targets.join(', '),
    matrix: matrixTable(rules, matrix),
    native: nativeTable(rules),
    capabilities: capabilitiesTable(rules),
    picture: picture(rules, matrix),
    gates: gatesTable(rules),
    skills: table(['Skill', 'Runs as'], skills),
    checks: checksTable(rules, policy),
    labels: labelsTable(policy),
    layers: layersTable(model),
    ownHooks: ownHooksTable(policy),
    limits: limitsOf(model).map(markdownText),
  });
}
