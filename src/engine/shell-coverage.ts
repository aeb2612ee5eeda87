// Whether a call of a shell tool is in the set that a capability or check selects. engine/shell reads the line.
import { basename, dirname } from 'node:path';
import type { Call, Environment } from '../model/event.ts';
import type { CallSelector, Rules } from '../model/rules.ts';
import type { CommandRule, FileUse, LineOptions, Site } from '../model/shell-line.ts';
import { commandRuleOf, matchesAllCalls, type ToolRule } from '../model/tool-rules/index.ts';
import { absolutePath, isSurelyPath, liesWithin, mayBePath } from '../model/tool-rules/path.ts';
import { memoize } from '../util/data.ts';
import type { Coverage } from './coverage.ts';
import { existingPaths, spelledPaths } from './globs.ts';
import { mayNameFile, mayRun, spelledOut } from './shell-shortcut.ts';

function commandRules(list: ToolRule[], tool: string): { index: number; rule: CommandRule }[] {
  const found: { index: number; rule: CommandRule }[] = [];
  for (const [index, entry] of list.entries()) {
    const rule: CommandRule | undefined = matchesAllCalls(entry, tool) ? { kind: 'any' } : commandRuleOf(entry);
    if (rule !== undefined) found.push({ index, rule });
  }
  return found;
}

export function exists(path: string, { namesIn }: Environment): boolean {
  return namesIn?.(dirname(path))?.includes(basename(path)) === true;
}

/** A folder that the line has yet to make is told from a file by its name. */
function mayBeFolder(path: string, environment: Environment): boolean {
  if (environment.namesIn?.(path) !== undefined) return true;
  return !exists(path, environment) && !basename(path).includes('.');
}

function pathsOf({ path, isGlob, ifExists, ifFolder }: FileUse, call: Call, environment: Environment): string[] {
  if (ifFolder !== undefined && !mayBeFolder(absolutePath(ifFolder, call, environment), environment)) return [];
  const full = absolutePath(path, call, environment);
  if (isGlob) return [...spelledPaths(full), ...existingPaths(full, environment)];
  return ifExists && !exists(full, environment) ? [] : [full];
}

/** Finds the entry of `tools` that covers a file. A path in `except` lifts only what a path in `tools` covers. */
function fileRuleOf({ tools, except = [] }: CallSelector, call: Call, machine: Environment): LineOptions['fileRule'] {
  if (!tools.some(({ kind }) => kind === 'path')) return undefined;
  // A line may name thousands of files, and each is compared with the same few folders.
  const environment = {
    ...machine,
    realPath: memoize(machine.realPath),
    checkoutOf: memoize(machine.checkoutOf),
    namesIn: machine.namesIn && memoize(machine.namesIn),
  };
  return (file) => {
    const isAbout = (rule: ToolRule): rule is ToolRule & { kind: 'path' } =>
      rule.kind === 'path' && rule.access === file.access;
    if (!tools.some(isAbout)) return undefined;
    for (const path of pathsOf(file, call, environment)) {
      const index = tools.findIndex(
        (rule) =>
          isAbout(rule) &&
          (mayBePath(rule, path, call, environment) || (file.isRecursive && liesWithin(rule, path, call, environment))),
      );
      if (index >= 0 && !except.some((rule) => isAbout(rule) && isSurelyPath(rule, path, call, environment)))
        return index;
    }
    return undefined;
  };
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
  const tools = commandRules(selector.tools, tool);
  const except = commandRules(selector.except ?? [], tool).map(({ rule }) => rule);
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

  const options = { settings: shell, isPowerShell: tool === 'PowerShell', fileRule, onSite };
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
