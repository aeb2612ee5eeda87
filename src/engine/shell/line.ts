import type { CommandRule, JudgeLine, LineCoverage } from '../../model/shell-line.ts';
import { type PatternWord, parsePattern } from '../../model/tool-rules/command-pattern.ts';
import { type Command, type Form, readCommands } from './commands.ts';
import { inspectProblem } from './inspect/inspect.ts';
import { excerpt } from './limits.ts';
import { matchesLoosely, matchesStrictly } from './match.ts';
import type { Parser } from './parser.ts';

type Rule = { kind: 'any' } | { kind: 'inspect' } | { kind: 'command'; words: readonly PatternWord[] };

/** `parser` is asked for only when a line needs it. */
export function lineJudge(parser: () => Parser): JudgeLine {
  return (line, tools, except) => judge(line, tools, except, parser);
}

function judge(
  line: string,
  tools: readonly CommandRule[],
  except: readonly CommandRule[],
  parser: () => Parser,
): LineCoverage {
  if (tools.length === 0 || except.some((rule) => rule.kind === 'any')) return { kind: 'open' };
  const whole = tools.findIndex((rule) => rule.kind === 'any');
  if (whole >= 0 && except.length === 0) return { kind: 'covered', command: excerpt(line), rule: whole };

  const [toolRules, exceptRules] = [tools.map(compile), except.map(compile)];
  const { commands, advice } = readCommands(line, parser);
  const matched = new Map<Command | undefined, number>();
  for (const command of commands) {
    const own = toolRules.findIndex((rule) => covers(rule, command));
    // What `find -exec` starts is part of what a rule on `find` covers.
    const rule = own >= 0 ? own : matched.get(command.parent);
    if (rule === undefined) continue;
    matched.set(command, rule);
    if (isExcepted(command, exceptRules)) continue;
    const detail = whyNotExcepted(command, exceptRules);
    return { kind: 'covered', command: excerpt(command.text), rule, ...(detail && { detail }) };
  }
  return advice === undefined ? { kind: 'open' } : { kind: 'unknown', advice };
}

function compile(rule: CommandRule): Rule {
  return rule.kind === 'command' ? { kind: 'command', words: parsePattern(rule.pattern).words } : rule;
}

function covers(rule: Rule, command: Command): boolean {
  if (rule.kind === 'command') return command.forms.some(({ args }) => matchesLoosely(rule.words, args));
  return rule.kind === 'any' || onlyReads(command.forms.at(-1));
}

function onlyReads(form: Form | undefined): boolean {
  return form !== undefined && inspectProblem(form.args) === undefined;
}

function isExcepted({ objection, opaque, carrier, forms }: Command, except: readonly Rule[]): boolean {
  if (objection || except.length === 0) return false;
  if (carrier || forms.length === 0) return true;
  return except.some((rule) =>
    rule.kind === 'command'
      ? forms.some(({ args, exceptable }) => exceptable && matchesStrictly(rule.words, args))
      : !opaque && onlyReads(forms.at(-1)),
  );
}

function whyNotExcepted({ objection, opaque, forms }: Command, except: readonly Rule[]): string | undefined {
  if (except.length === 0) return undefined;
  const innermost = forms.at(-1);
  const inspects = innermost && except.some((rule) => rule.kind === 'inspect');
  return objection ?? opaque ?? (inspects ? inspectProblem(innermost.args) : undefined);
}
