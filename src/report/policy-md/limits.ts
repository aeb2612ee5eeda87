import { type Route, routeFinder } from '../../analysis/escalation.ts';
import { clientsOf } from '../../clients/index.ts';
import { holds } from '../../model/callers.ts';
import type { Model } from '../../model/model.ts';
import type { CallSelector, Rules } from '../../model/rules.ts';
import type { ToolRule } from '../../model/tool-rules/index.ts';
import { matchesAllCalls } from '../../model/tool-rules/index.ts';
import { getOwn, groupBy, unique } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';

function namesWhere(scopes: Record<string, CallSelector>, test: (rule: ToolRule) => boolean): string[] {
  return Object.entries(scopes).flatMap(([name, { tools }]) => (tools.some(test) ? [name] : []));
}

function writesWithoutShell({ capabilities }: Rules): string[] {
  const takes = (tools: ToolRule[], tool: string): boolean => tools.some((rule) => matchesAllCalls(rule, tool));
  return Object.entries(capabilities).flatMap(([name, { tools }]) => {
    const taken = ['Write', 'Edit', 'Bash'].map((tool) => takes(tools, tool));
    return (taken[0] || taken[1]) && taken.includes(false) ? [name] : [];
  });
}

function about(names: readonly string[], sentence: string): string[] {
  return names.length > 0 ? [`${listSome(names)}: ${sentence}`] : [];
}

function escalations(rules: Rules): string[] {
  const routesFrom = routeFinder(rules);
  const heldAtEnds = new Map<Route[], string[]>();
  function gainsOf(caller: string): string {
    const routes = routesFrom(caller);
    const held =
      heldAtEnds.get(routes) ?? unique(routes.flatMap(({ agent }) => getOwn(rules.callers, agent)?.holds ?? []));
    heldAtEnds.set(routes, held);
    return listSome(held.filter((capability) => !holds(rules, caller, capability)));
  }
  return [...groupBy(Object.keys(rules.callers), gainsOf)]
    .filter(([gains]) => gains !== '')
    .map(([gains, callers]) => `${listSome(callers)} can reach ${gains} by starting another agent.`);
}

/** What this policy might be taken to stop, and does not. Plain sentences. */
export function limitsOf(model: Model): string[] {
  const { rules } = model;
  const { capabilities, checks, gates } = rules;
  const isGuarded = Object.keys({ ...capabilities, ...checks }).length > 0;
  const isFileRule = (rule: ToolRule): boolean =>
    rule.kind === 'path' || (rule.kind === 'group' && rule.group === 'write');
  return [
    ...(isGuarded ? [] : ['The policy has no capability or check, so no guard is generated.']),
    ...escalations(rules),
    ...(Object.keys(gates).length > 0
      ? [
          'Workflow, SendMessage and skills defined elsewhere are not gated. Only a capability on group:spawn restricts them.',
          'A gate reads the prompt. It does not check that the issue or plan exists.',
        ]
      : []),
    ...about(
      namesWhere(capabilities, ({ kind }) => kind === 'command'),
      'a list of denied commands stops mistakes, and is no sandbox. A script can still do the same.',
    ),
    ...about(
      namesWhere(capabilities, ({ kind }) => kind === 'path'),
      'path rules do not see inside a shell command, or which files a search of a folder reads.',
    ),
    ...about(writesWithoutShell(rules), 'a caller that keeps its shell, or another writing tool, can still write.'),
    ...about(
      namesWhere(checks, isFileRule).map((name) => `check ${name}`),
      'a file that a shell command writes is not checked.',
    ),
    ...(isGuarded
      ? ['With disableAllHooks in any settings file, only disallowedTools holds. "bylaw drift" reports that.']
      : []),
    ...(isGuarded && rules.scope === 'project'
      ? [
          'A client started in a subfolder skips the settings.json of the project, and one that does not trust the project skips frontmatter hooks.',
        ]
      : []),
    ...clientsOf(model).flatMap(([target, client]) =>
      unique(client.limits(model).map(({ message }) => `${target}: ${message}`)),
    ),
  ];
}
