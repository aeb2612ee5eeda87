// Whether a call of a shell tool is in the set that a capability or check selects. engine/shell reads the line.
import type { Call, Environment } from '../model/event.ts';
import type { CallSelector, Rules } from '../model/rules.ts';
import type { CommandRule, FileUse, Site } from '../model/shell-line.ts';
import { commandRuleOf, matchesAllCalls } from '../model/tool-rules/index.ts';
import { type ConditionContext, conditionOf } from './conditions.ts';
import type { Coverage } from './coverage.ts';
import { fileRuleOf } from './file-coverage.ts';
import { sandboxTest } from './sandbox.ts';
import { mayNameFile, mayRun, spelledOut } from './shell-shortcut.ts';

function commandRules(context: ConditionContext): { index: number; rule: CommandRule }[] {
  const { list, selector, call } = context;
  const found: { index: number; rule: CommandRule }[] = [];
  for (const [index, entry] of (selector[list] ?? []).entries()) {
    const rule: CommandRule | undefined = matchesAllCalls(entry, call.tool) ? { kind: 'any' } : commandRuleOf(entry);
    const condition = conditionOf(entry, context);
    if (rule?.kind === 'command' && condition) found.push({ index, rule: { ...rule, condition } });
    else if (rule !== undefined) found.push({ index, rule });
  }
  return found;
}

function exceptedPaths({ except = [] }: CallSelector, { access }: FileUse): string {
  const texts = except.filter((rule) => rule.kind === 'path' && rule.access === access).map(({ text }) => text);
  return texts.length === 0 ? '' : `; the rule leaves out ${texts.slice(0, 3).join(', ')}`;
}

/** `onSite` is told each place where a covered command acts. */
export function shellCoverage(
  { shell }: Rules,
  selector: CallSelector,
  call: Call,
  environment: Environment,
  onSite?: (site: Site) => void,
): Coverage | undefined {
  const { tool, input } = call;
  const tools = commandRules({ list: 'tools', selector, call, environment });
  const except = commandRules({ list: 'except', selector, call, environment }).map(({ rule }) => rule);
  const fileRule = fileRuleOf(selector, call, environment);
  if ((tools.length === 0 && !fileRule) || except.some(({ kind }) => kind === 'any')) return undefined;
  const whole = tools.find(({ rule }) => rule.kind === 'any');
  const { command } = input;
  // Monitor can watch a WebSocket instead of a command, which no rule on commands matches or excepts.
  if (command === undefined || (whole !== undefined && except.length === 0)) {
    return whole && { kind: 'call', rule: whole.index, call };
  }
  if (typeof command !== 'string') {
    return { kind: 'unknown', rule: (whole ?? tools[0])?.index ?? 0, advice: 'The command is not text.' };
  }
  const covering = tools.map(({ rule }) => rule);
  const spelled = tool === 'PowerShell' ? undefined : spelledOut(command);
  if (spelled !== undefined && !covering.some((rule) => mayRun(spelled, rule)) && !(fileRule && mayNameFile(spelled)))
    return undefined;

  const isOwnSandbox = sandboxTest(selector, call, environment);
  const options = { settings: shell, isPowerShell: tool === 'PowerShell', fileRule, onSite, isOwnSandbox };
  const line = environment.judgeLine(command, covering, except, options);
  if (line.kind === 'open') return undefined;
  const rule = tools[line.rule]?.index ?? 0;
  if (line.kind === 'unknown') return { kind: 'unknown', rule, advice: line.advice };
  if (!line.file) return { kind: 'command', rule, command: line.command, detail: line.detail };
  return {
    kind: 'command',
    rule: line.rule,
    command: line.command,
    detail: `${line.detail}${exceptedPaths(selector, line.file)}`,
  };
}
