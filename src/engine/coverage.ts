import { looseName } from '../clients/claude/facts/agents.ts';
import { SHELL_TOOLS, WRITE_TOOLS } from '../clients/claude/facts/tools.ts';
import { agentTypes, namedSkill, sentSkillName, startOf } from '../model/names.ts';
import type { CommandRule } from '../model/shell-line.ts';
import { matchesAllCalls, matchesSomeCalls } from '../model/tool-rules/index.ts';
import type { Call, CallSelector, Environment, Rules, ToolRule } from '../model/types.ts';
import { getOwn, isObject } from '../util/data.ts';
import { matchesStars, oneLine } from '../util/escape.ts';
import { shorten } from '../util/words.ts';
import { isSurelyPath, mayBePath, pathOf, searchedCall } from './paths.ts';

export interface Coverage {
  /** The index of the entry of `tools` that covers the call. */
  rule: number;
  /** What the call would do, to follow "may not". */
  action: string;
  /** Set when the call is covered only because it cannot be judged: says how to rewrite it. */
  advice?: string;
}

type Side = 'tools' | 'except';

function hostOf(url: unknown): string | undefined {
  return typeof url === 'string' && URL.canParse(url) ? new URL(url).hostname.replace(/\.+$/, '') : undefined;
}

function mayStartAgent(rules: Rules, { tool, input }: Call): boolean {
  if (tool === 'SendMessage') return (input.to ?? input.recipient) !== 'main';
  const skill = namedSkill(rules, input.skill);
  // Under a plugin skill's bare name, the client prefers a skill of the user's, which may fork.
  const isSurelyOurs = rules.prefixes.some((prefix) => sentSkillName(String(input.skill)).startsWith(prefix));
  return skill === undefined || !isSurelyOurs || getOwn(rules.skills, skill)?.agent !== undefined;
}

function startsAgent(rules: Rules, name: string, call: Call): boolean {
  const start = startOf(rules, call);
  if (start === undefined) return false;
  const names = start.caller === 'others' ? [start.name] : [start.name, ...agentTypes(rules, start.caller)];
  return names.some((candidate) => matchesStars(looseName(name), looseName(candidate)));
}

function usesSkill(rules: Rules, name: string, { input }: Call): boolean {
  const skill = namedSkill(rules, input.skill);
  if (skill !== undefined && (skill === namedSkill(rules, name) || matchesStars(name, skill))) return true;
  return typeof input.skill === 'string' && matchesStars(name, sentSkillName(input.skill));
}

/** `tools` matches what a call might be, and `except` only what it surely is. */
function matches(rules: Rules, rule: ToolRule, side: Side, call: Call, environment: Environment): boolean {
  if (!matchesSomeCalls(rule, call.tool)) return false;
  if (matchesAllCalls(rule, call.tool)) return true;
  switch (rule.kind) {
    case 'group':
      return mayStartAgent(rules, call);
    case 'path':
      return side === 'tools' ? mayBePath(rule, call, environment) : isSurelyPath(rule, call, environment);
    case 'agent':
      return startsAgent(rules, rule.name, call);
    case 'skill':
      return usesSkill(rules, rule.name, call);
    case 'domain': {
      const host = hostOf(call.input.url);
      return host === undefined ? side === 'tools' : matchesStars(rule.host, host);
    }
    default:
      return false;
  }
}

function valuesOf({ tool, input }: Call, field: string): unknown[] {
  if (field !== 'content' || !WRITE_TOOLS.includes(tool)) return [getOwn(input, field)].flat();
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [];
  return [input.content, input.new_string, input.new_source, ...edits.filter(isObject).map((edit) => edit.new_string)];
}

function inputMatches({ input = {} }: CallSelector, call: Call): boolean {
  return Object.entries(input).every(([field, pattern]) =>
    valuesOf(call, field).some(
      (value) =>
        value !== undefined && new RegExp(pattern).test(typeof value === 'string' ? value : JSON.stringify(value)),
    ),
  );
}

function quoted(text: string): string {
  return `\`${oneLine(shorten(text, 200))}\``;
}

function commandRules(list: ToolRule[], tool: string): { index: number; rule: CommandRule }[] {
  return list.flatMap((rule, index): { index: number; rule: CommandRule }[] => {
    if (matchesAllCalls(rule, tool)) return [{ index, rule: { kind: 'any' } }];
    return rule.kind === 'inspect' || rule.kind === 'command' ? [{ index, rule }] : [];
  });
}

function shellCoverage(scope: CallSelector, { tool, input }: Call, environment: Environment): Coverage | undefined {
  const tools = commandRules(scope.tools, tool);
  const except = commandRules(scope.except ?? [], tool).map(({ rule }) => rule);
  const [first] = tools;
  if (first === undefined || except.some(({ kind }) => kind === 'any')) return undefined;
  const whole = tools.find(({ rule }) => rule.kind === 'any');
  // Monitor can watch a WebSocket instead of a command, which no rule on commands matches or excepts.
  if (input.command === undefined || (whole !== undefined && except.length === 0)) {
    return whole && { rule: whole.index, action: `use ${tool}` };
  }
  const unknown = (advice: string): Coverage => ({ rule: (whole ?? first).index, action: 'run this line', advice });
  if (tool === 'PowerShell') return unknown('PowerShell text cannot be judged. Use the Bash tool instead.');
  if (typeof input.command !== 'string') return unknown('The command is not text.');

  const line = environment.judgeLine(
    input.command,
    tools.map(({ rule }) => rule),
    except,
  );
  if (line.kind === 'open') return undefined;
  if (line.kind === 'unknown') return unknown(line.advice);
  const detail = line.detail === undefined ? '' : ` (${oneLine(shorten(line.detail, 300))})`;
  return { rule: (tools[line.rule] ?? first).index, action: `run ${quoted(line.command)}${detail}` };
}

function actionOf(rules: Rules, call: Call, environment: Environment): string {
  const { tool, input } = call;
  const start = startOf(rules, call);
  if (start !== undefined) return `start ${oneLine(shorten(start.name, 100))}`;
  if (tool === 'Skill' && typeof input.skill === 'string') return `use the skill ${quoted(input.skill)}`;
  const object = tool === 'WebFetch' ? hostOf(input.url) : pathOf(call, environment);
  return object === undefined ? `use ${tool}` : `use ${tool} on ${quoted(object)}`;
}

function toolCoverage(rules: Rules, scope: CallSelector, call: Call, environment: Environment): Coverage | undefined {
  const rule = scope.tools.findIndex((candidate) => matches(rules, candidate, 'tools', call, environment));
  if (rule === -1 || scope.except?.some((candidate) => matches(rules, candidate, 'except', call, environment)))
    return undefined;
  return { rule, action: actionOf(rules, call, environment) };
}

/** How a set of calls covers this one, or undefined if it does not. */
export function coverageOf(
  rules: Rules,
  scope: CallSelector,
  call: Call,
  environment: Environment,
): Coverage | undefined {
  if (!scope.tools.some((rule) => matchesSomeCalls(rule, call.tool)) || !inputMatches(scope, call)) return undefined;
  if (SHELL_TOOLS.includes(call.tool)) return shellCoverage(scope, call, environment);
  const narrowed = searchedCall(call, environment);
  return (
    toolCoverage(rules, scope, call, environment) ?? (narrowed && toolCoverage(rules, scope, narrowed, environment))
  );
}
