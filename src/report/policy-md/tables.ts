// The tables of POLICY.md. Each fact is on one row, so that a small change to the policy is a small diff.

import { blockerFinder, blockersText } from '../../analysis/access.ts';
import { callerNames, forkedSkills, startGates } from '../../analysis/matrix.ts';
import { splitToolList } from '../../clients/claude/facts/tools.ts';
import type { LayerPlan, RuleLayers } from '../../clients/layers.ts';
import type { Target } from '../../clients/targets.ts';
import { triggerText } from '../../forge/hooks.ts';
import { heldBy, ruleWords } from '../../model/callers.ts';
import type { Model } from '../../model/model.ts';
import { callerNamed } from '../../model/names.ts';
import type { Check, Rules } from '../../model/rules.ts';
import type { Project } from '../../policy/project.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { getOwn, groupBy } from '../../util/data.ts';
import { markdownCode, markdownTable, markdownText } from '../../util/escape.ts';
import { count, listSome } from '../../util/words.ts';
import { conditionsText, failureText, selectorText } from '../checks.ts';
import { handlerText, whenHookApplies } from '../hooks.ts';

const DEFAULT_HOLDERS = { main: 'main', all: 'everyone', none: 'nobody' };

function codes(items: readonly string[] = []): string {
  return items.map(markdownCode).join(', ');
}

function texts(items: readonly string[]): string {
  return items.map(markdownText).join(', ') || '–';
}

/** Undefined without rows, so that the template leaves the section out. */
export function table(header: string[], rows: string[][]): string | undefined {
  return rows.length > 0 ? markdownTable(header, rows) : undefined;
}

/** An agent's row leaves out what everyone holds, and main's row names only what it lacks. */
export function callersTable({ project: { policy }, rules }: Model): string {
  const all = Object.keys(rules.capabilities);
  const common = new Set(all.filter((name) => getOwn(policy.capabilities, name)?.holders === 'all'));
  const blockersOf = blockerFinder(rules);

  function holdsCell(caller: string): string {
    const held = new Set(heldBy(rules, caller));
    const listed: string[] = caller === 'main' && all.length > 0 ? ['every capability'] : [];
    for (const name of held) {
      if (common.has(name)) continue;
      const blockers = blockersOf(caller, name);
      if (blockers !== undefined) listed.push(`${name} (never works: ${blockersText(blockers)})`);
      else if (caller !== 'main') listed.push(name);
    }
    const lacked = (caller === 'main' ? all : [...common]).filter((name) => !held.has(name));
    return lacked.length > 0 ? `${texts(listed)}; **not** ${texts(lacked)}` : texts(listed);
  }

  const rows = callerNames(rules).map((name) => [markdownText(name), holdsCell(name), texts(startGates(rules, name))]);
  return markdownTable(['Caller', 'Holds', 'Gates to start it'], rows);
}

export function capabilitiesTable({ capabilities }: Rules, policy: Policy): string | undefined {
  const rows = Object.entries(capabilities).map(([name, capability]) => [
    markdownText(name),
    DEFAULT_HOLDERS[getOwn(policy.capabilities, name)?.holders ?? 'main'],
    selectorText(capability, markdownCode),
    capability.effect,
    markdownText(capability.gate ?? '–'),
    markdownText(capability.reason ?? ''),
  ]);
  return table(['Capability', 'Default holder', 'Covers', 'Without it', 'Gate', 'Reason'], rows);
}

export function gatesTable({ gates }: Rules): string | undefined {
  const rows = Object.entries(gates).map(([name, { match, unless, reason = '' }]) => {
    const words =
      unless && `one of ${codes(unless.anyWord)}${unless.noWord?.length ? ` and none of ${codes(unless.noWord)}` : ''}`;
    return [markdownText(name), codes(match) || '–', words ?? '–', markdownText(reason)];
  });
  return table(['Gate', 'The prompt matches one of', 'Or it has', 'Reason'], rows);
}

function occasionCell(check: Check): string {
  if (check.when === 'stop') return 'at a stop';
  return (check.when === 'after' ? 'after ' : '') + selectorText(check, markdownCode);
}

export function checksTable({ checks }: Rules, project: Project): string | undefined {
  const rows = Object.entries(checks).map(([name, check]) => [
    markdownText(name),
    occasionCell(check),
    texts(check.agents ?? ['everyone']),
    conditionsText(project, [name, check], markdownCode),
    failureText(check),
  ]);
  return table(['Check', 'When', 'By', 'Passes only if', 'Otherwise'], rows);
}

export function nativeTable({ native = {} }: Rules): string | undefined {
  const rows = Object.entries(native)
    .filter(([, { tools, disallowed }]) => tools !== undefined || disallowed.length > 0)
    .map(([name, { tools, disallowed }]) => [
      markdownText(name),
      tools === undefined ? 'all' : codes(tools) || 'none',
      codes(disallowed) || '–',
    ]);
  return table(['Agent', 'Is offered', 'But not'], rows);
}

export function labelsTable({ forge }: Policy): string | undefined {
  const rows = Object.entries(forge?.transitions ?? {}).flatMap(([name, transition]) =>
    (transition.cases ?? [{ ...transition, line: undefined }]).map(({ line, label, comment }) => [
      markdownText(name),
      triggerText(transition, markdownCode) + (line === undefined ? '' : ` with the line ${markdownCode(line)}`),
      texts(transition.agents === undefined ? ['anyone who may'] : splitToolList(transition.agents)),
      label === undefined ? '–' : markdownCode(label),
      comment === undefined ? '–' : markdownCode(comment),
    ]),
  );
  return table(['Transition', 'After', 'By', 'Sets', 'Comments'], rows);
}

export function copiedAgentsTable({ rules, definitions }: Model): string | undefined {
  const rows = definitions
    .filter(({ kind, isCopy }) => kind === 'agent' && isCopy)
    .map(({ name, file }) => [markdownText(name), markdownCode(file), markdownText(callerNamed(rules, name))]);
  return table(['Agent', 'File', 'Judged as'], rows);
}

export function skillsTable({ rules, definitions }: Model): string | undefined {
  const byName = groupBy(
    definitions.filter(({ kind }) => kind !== 'agent'),
    ({ name }) => name,
  );
  const rows = forkedSkills(rules).map(({ skill, agent }) => {
    const [first] = byName.get(skill) ?? [];
    return [
      markdownText(`/${skill}`) + (first?.isCopy ? ` (copied ${markdownCode(first.file)})` : ''),
      markdownText(agent),
    ];
  });
  return table(['Skill', 'Runs as'], rows);
}

export function hooksTable({ project, hooks }: Model): string | undefined {
  const rows = hooks.map((hook) => [
    markdownCode(hook.file),
    markdownText(whenHookApplies(hook) ?? 'always'),
    markdownText(hook.event),
    hook.matcher ? markdownCode(hook.matcher) : 'all',
    markdownCode(handlerText(project, hook)),
  ]);
  return table(['In', 'Applies', 'Event', 'Matcher', 'Runs'], rows);
}

function layersCell({ strippedField }: LayerPlan, layers: RuleLayers | undefined): string {
  if (layers === undefined) return '–';
  const names = ['guard'];
  if (layers.hookedAgents.length > 0) names.push('frontmatter hook');
  if (layers.stripped.length > 0)
    names.push(`${count(layers.stripped.length, 'name')} in ${markdownCode(strippedField)}`);
  const denied = layers.denials.map(({ entry }) => markdownCode(entry));
  if (denied.length > 0) names.push(`${listSome(denied)} in \`permissions.deny\``);
  return names.join(', ');
}

/** A row for each rule, and a column for each target. */
export function layersTable(plans: readonly [Target, LayerPlan][]): string | undefined {
  const byRule = groupBy(
    plans.flatMap(([target, plan]) => plan.rules.map((layers) => ({ target, layers }))),
    ({ layers }) => ruleWords(layers.rule).join(' '),
  );
  const rows = [...byRule].map(([title, found]) => [
    markdownText(title),
    ...plans.map(([target, plan]) => layersCell(plan, found.find((entry) => entry.target === target)?.layers)),
  ]);
  return table(['Rule', ...plans.map(([target]) => target)], rows);
}
