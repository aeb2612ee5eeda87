import type { CommandRule, JudgeLine, LineCoverage } from '../../model/shell-line.ts';
import { ANY_WORDS, type PatternWord, parsePattern } from '../../model/tool-rules/command-pattern.ts';
import { type Command, type Form, type Reading, readCommands } from './commands.ts';
import { inspectProblem } from './inspect/inspect.ts';
import { excerpt } from './limits.ts';
import { matchesLoosely, matchesStrictly } from './match.ts';
import type { Parser } from './parser.ts';

type Rule = { kind: 'any' } | { kind: 'inspect' } | { kind: 'command'; words: readonly PatternWord[] };

/** `parser` is called only when a line needs it. Each rule of a call asks about the same line, so the last one is kept. */
export function lineJudge(parser: () => Parser): JudgeLine {
  let last: { line: string; reading: Reading } | undefined;
  const read = (line: string): Reading => {
    if (last?.line !== line) last = { line, reading: readCommands(line, parser) };
    return last.reading;
  };
  return (line, tools, except) => judge(line, tools, except, read);
}

function judge(
  line: string,
  tools: readonly CommandRule[],
  except: readonly CommandRule[],
  read: (line: string) => Reading,
): LineCoverage {
  if (tools.length === 0 || except.some((rule) => rule.kind === 'any')) return { kind: 'open' };
  const whole = tools.findIndex((rule) => rule.kind === 'any');
  if (whole >= 0 && except.length === 0) return { kind: 'covered', command: excerpt(line), rule: whole };

  const [toolRules, exceptRules] = [tools.map(compile), except.map(compile)];
  const { commands, advice } = read(line);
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
  return rule.kind === 'command' ? { kind: 'command', words: patternWords(rule.pattern) } : rule;
}

/** Most patterns need no unquoting, and compiling the regexes of `parsePattern` would cost a guard most of a millisecond. */
function patternWords(pattern: string): readonly PatternWord[] {
  if (!/^[\w./*-]+(?: [\w./*-]+)*$/.test(pattern)) return parsePattern(pattern).words;
  return pattern.split(' ').map((word) => (word === ANY_WORDS ? word : word.split('*')));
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
