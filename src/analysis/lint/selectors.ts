// The `tools`, `except` and `input` of a rule, and the regexes of a policy.

import { looseName } from '../../clients/claude/facts/agents.ts';
import { TOOL_FIELDS } from '../../clients/claude/facts/tools.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { indirectTools } from '../../model/indirect-calls.ts';
import { regexOf } from '../../model/regex.ts';
import { type KnownServers, resolveRule } from '../../model/servers.ts';
import { isMcpRead } from '../../model/tool-rules/group.ts';
import {
  coveredTools,
  includesRule,
  matchesAllCalls,
  matchesSomeCalls,
  type ToolRule,
  toolsOf,
} from '../../model/tool-rules/index.ts';
import { parseToolRule } from '../../model/tool-rules/parse.ts';
import { LOCK_FILE } from '../../policy/servers-lock.ts';
import { type At, entriesAt } from '../../policy/walk.ts';
import { errorMessage, getOwn, unique } from '../../util/data.ts';
import { mayOverlap } from '../../util/stars.ts';
import { nearMiss, suggest } from '../../util/suggest.ts';
import type { LintContext } from './index.ts';
import { toolNameProblems } from './tools.ts';

export function regexProblems(path: PolicyPath, pattern: string | undefined): Problem[] {
  if (pattern === undefined) return [];
  if (pattern.includes('\b')) {
    const hint = 'In double quotes YAML reads \\b as a backspace. Put the pattern in single quotes.';
    return [problem('bad-regex', path, 'The pattern contains a backspace character.', hint)];
  }
  if (/^[‘’“”].*[‘’“”]$/s.test(pattern)) {
    return [
      problem('bad-regex', path, 'These curly quotes would be part of the pattern.', "Type plain ' quotes instead."),
    ];
  }
  if (/^\/(\^.*\/[a-z]*|.*\$\/[a-z]*|.+\/g?ig?)$/s.test(pattern)) {
    const hint = 'Write it without slashes or flags, and start it with (?i) to ignore case.';
    return [problem('bad-regex', path, 'These slashes would be part of the pattern.', hint)];
  }
  try {
    regexOf(pattern).test('');
  } catch (error) {
    const hint = pattern.includes('(?i')
      ? 'The only flag is (?i), at the very start.'
      : "Regexes are JavaScript's, without slashes.";
    return [
      problem('bad-regex', path, `Not a valid regex: ${errorMessage(error).split(': ').at(-1)?.toLowerCase()}.`, hint),
    ];
  }
  // Valid in JavaScript, but as plain letters, so the rule would silently miss.
  const foreign = /(?<!\\)(?:\\\\)*(\\[AZz]|\\[pP]\{)|(\[:[a-z]+:\])/.exec(pattern);
  if (foreign === null) return [];
  const message = `"${foreign[1] ?? foreign[2]}" is not special in a JavaScript regex without flags.`;
  return [problem('bad-regex', path, message, 'Use ^, $, \\d, \\s, \\w or a range such as [a-z].')];
}

export function branchPatternProblems(path: PolicyPath, pattern: string | undefined): Problem[] {
  const problems = regexProblems(path, pattern);
  if (problems.length > 0 || !/^\/|^[\w/.^$-]+,? /.test(pattern ?? '')) return problems;
  return [
    problem(
      'bad-regex',
      path,
      'No branch starts with / or contains a space.',
      "Write one regex, such as '^(main|master)$'.",
    ),
  ];
}

interface SelectorEntry {
  tools: string | string[];
  except?: string | string[];
  input?: Record<string, string>;
}

/** Agents and skills may be defined elsewhere, so only a near miss is reported. */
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

const SYNC_HINT = 'Run "bylaw servers sync". If a server gives no hints, name its reading tools instead.';

/** A lock that cannot be read is reported already. */
function emptyGroupProblems({ project }: LintContext, path: PolicyPath): Problem[] {
  if (project.lock === undefined) return [];
  return [
    problem('rule-matches-nothing', path, `group:mcp-read is empty: ${LOCK_FILE} marks no tool read-only.`, SYNC_HINT),
  ];
}

/** Adds to `problems`, and gives the rules that have none. */
export function readRules(context: LintContext, entries: At<string>[], problems: Problem[]): At<ToolRule>[] {
  const rules: At<ToolRule>[] = [];
  for (const { path, value } of entries) {
    const rule = parseToolRule(value);
    if (rule.kind === 'bad') {
      problems.push(problem(value.startsWith('group:') ? 'unknown-tool' : 'bad-rule', path, rule.message, rule.hint));
      continue;
    }
    if (rule.kind === 'agent' || rule.kind === 'skill')
      problems.push(...misspeltName(context, path, rule.kind, rule.name));
    const unknown = rule.kind === 'tool' ? toolNameProblems(context, path, value) : [];
    problems.push(...unknown);
    const resolved = resolveRule(context.servers, rule);
    if (isMcpRead(resolved) && toolsOf(resolved).length === 0) problems.push(...emptyGroupProblems(context, path));
    else if (unknown.length === 0) rules.push({ path, value: resolved });
  }
  return rules;
}

export function inputFieldProblems(
  path: PolicyPath,
  input: object,
  tools: string[],
  servers: KnownServers = new Map(),
): Problem[] {
  if (Object.keys(input).length === 0) return [];
  const locked = new Map([...servers.values()].flat().map(({ name, locked }) => [name, locked?.fields]));
  // A tool that declares no field may take any.
  const fieldLists = tools.map((tool) => (locked.get(tool)?.length ? locked.get(tool) : getOwn(TOOL_FIELDS, tool)));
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

/** The `tools`, `except` and `input` of a capability or check. `key` is where the policy has the `tools`. */
export function selectorProblems(
  context: LintContext,
  path: PolicyPath,
  selector: SelectorEntry,
  key = 'tools',
): Problem[] {
  const problems: Problem[] = [];
  const entries = entriesAt([...path, key], selector.tools);
  if (entries.length === 0)
    problems.push(problem('bad-rule', [...path, key], `"${key}" is empty.`, 'Name the calls to cover.'));
  const tools = readRules(context, entries, problems);
  const areToolsValid = tools.length === entries.length;
  const covered = unique(tools.flatMap(({ value }) => toolsOf(value)));

  const reached = [
    ...tools.flatMap(({ value }) => coveredTools(value.kind === 'commandOnPath' ? value.path : value)),
    ...indirectTools({ tools: tools.map(({ value }) => value) }),
  ];
  const except = readRules(context, entriesAt([...path, 'except'], selector.except), problems);
  for (const { path: at, value } of except) {
    if (!areToolsValid || toolsOf(value).some((glob) => reached.some((other) => mayOverlap(glob, other)))) continue;
    problems.push(
      problem(
        'rule-matches-nothing',
        at,
        `"${value.text}" excepts nothing that "${key}" covers.`,
        isMcpRead(value) ? SYNC_HINT : `Remove it, or widen "${key}".`,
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
  if (key === 'tools' && bash !== undefined && !tools.some(({ value }) => matchesSomeCalls(value, 'Monitor'))) {
    const message = 'Monitor and PowerShell run commands too, and this does not cover them.';
    problems.push(problem('partial-shell', bash.path, message, 'Write group:shell instead.'));
  }
  const { input = {} } = selector;
  return [
    ...problems,
    ...Object.entries(input).flatMap(([field, pattern]) => regexProblems([...path, 'input', field], pattern)),
    ...inputFieldProblems([...path, 'input'], input, areToolsValid ? covered : [], context.servers),
  ];
}
