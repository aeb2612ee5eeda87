import { looseName } from '../../clients/claude/facts/agents.ts';
import { TOOL_FIELDS } from '../../clients/claude/facts/tools.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { mayOverlap } from '../../model/strip.ts';
import type { ToolRule } from '../../model/tool-rules/index.ts';
import { includesRule, matchesAllCalls, matchesSomeCalls, toolsOf } from '../../model/tool-rules/index.ts';
import { parseToolRule } from '../../model/tool-rules/parse.ts';
import { type At, entriesAt } from '../../policy/walk.ts';
import { getOwn, unique } from '../../util/data.ts';
import { nearMiss, suggest } from '../../util/suggest.ts';
import type { LintContext } from './context.ts';
import { regexProblems } from './regex.ts';
import { toolNameProblems } from './tool-names.ts';

interface ScopeEntry {
  tools: string | string[];
  except?: string | string[];
  input?: Record<string, string>;
}

/** Agents and skills may be defined elsewhere, so only a near miss is worth a word. */
function misspeltName(
  { agents, policy }: LintContext,
  path: PolicyPath,
  kind: 'agent' | 'skill',
  name: string,
): Problem[] {
  const known = kind === 'agent' ? [...agents] : Object.keys(policy.skills);
  const isKnown = known.some((other) => (kind === 'agent' ? looseName(other) === looseName(name) : other === name));
  const near = isKnown || name.includes('*') ? undefined : nearMiss(name, known);
  if (near === undefined) return [];
  return [problem('rule-matches-nothing', path, `The policy has no ${kind} "${name}".`, `Did you mean "${near}"?`)];
}

function readRules(context: LintContext, entries: At<string>[], problems: Problem[]): At<ToolRule>[] {
  return entries.flatMap(({ path, value }) => {
    const rule = parseToolRule(value);
    if (rule.kind === 'bad') {
      problems.push(problem(value.startsWith('group:') ? 'unknown-tool' : 'bad-rule', path, rule.message, rule.hint));
      return [];
    }
    const faults = rule.kind === 'tool' ? toolNameProblems(context, path, value) : [];
    problems.push(
      ...faults,
      ...(rule.kind === 'agent' || rule.kind === 'skill' ? misspeltName(context, path, rule.kind, rule.name) : []),
    );
    return faults.length > 0 ? [] : [{ path, value: rule }];
  });
}

export function inputFieldProblems(path: PolicyPath, input: object, tools: string[]): Problem[] {
  const fieldLists = tools.map((tool) => getOwn(TOOL_FIELDS, tool));
  const fields = unique(fieldLists.flatMap((list) => list ?? []));
  if (tools.length === 0 || fieldLists.includes(undefined)) return [];
  return Object.keys(input)
    .filter((field) => !fields.includes(field))
    .map((field) =>
      keyProblem(
        'rule-matches-nothing',
        [...path, field],
        `No such call has an input "${field}".`,
        suggest(field, fields),
      ),
    );
}

/** The `tools`, `except` and `input` of a capability or check. */
export function scopeProblems(context: LintContext, path: PolicyPath, scope: ScopeEntry): Problem[] {
  const problems: Problem[] = [];
  const entries = entriesAt([...path, 'tools'], scope.tools);
  if (entries.length === 0)
    problems.push(problem('bad-rule', [...path, 'tools'], '"tools" is empty.', 'Name the calls to cover.'));
  const tools = readRules(context, entries, problems);
  const areToolsWhole = tools.length === entries.length;
  const covered = unique(tools.flatMap(({ value }) => toolsOf(value)));

  const except = readRules(context, entriesAt([...path, 'except'], scope.except), problems);
  for (const { path: at, value } of except) {
    if (!areToolsWhole || toolsOf(value).some((glob) => covered.some((other) => mayOverlap(glob, other)))) continue;
    problems.push(
      problem(
        'rule-matches-nothing',
        at,
        `"${value.text}" excepts nothing that "tools" covers.`,
        'Remove it, or widen "tools".',
      ),
    );
  }
  const excepted = except.map(({ value }) => value);
  for (const { path: at, value } of tools.filter((rule) => includesRule(excepted, rule.value))) {
    problems.push(
      problem('rule-matches-nothing', at, `"except" takes back all of "${value.text}".`, 'Narrow "except".'),
    );
  }
  const bash = tools.find(({ value }) => matchesAllCalls(value, 'Bash'));
  if (bash !== undefined && !tools.some(({ value }) => matchesSomeCalls(value, 'Monitor'))) {
    const message = 'Monitor and PowerShell run commands too, and this does not cover them.';
    problems.push(problem('partial-shell', bash.path, message, 'Write group:shell instead.'));
  }
  const { input = {} } = scope;
  return [
    ...problems,
    ...Object.entries(input).flatMap(([field, pattern]) => regexProblems([...path, 'input', field], pattern)),
    ...inputFieldProblems([...path, 'input'], input, areToolsWhole ? covered : []),
  ];
}
