// Matches the commands of a line against rules.
import type { CommandRule, JudgeLine, LineCoverage } from '../../model/shell-line.ts';
import { ANY_WORDS, type PatternWord, parsePattern } from '../../model/tool-rules/command-pattern.ts';
import { type Arg, inList, programName, trustedName } from './arg.ts';
import { type Command, type Form, type ParsedLine, type Parser, readCommands } from './commands.ts';
import { whyNotReadOnly } from './inspect.ts';
import { excerpt } from './limits.ts';

type Rule = { kind: 'any' } | { kind: 'inspect' } | { kind: 'command'; words: readonly PatternWord[] };

/** `parser` is called only when a line needs it. Each rule of a call asks about the same line, so the last one is kept. */
export function lineJudge(parser: () => Parser): JudgeLine {
  let last: { line: string; parsed: ParsedLine } | undefined;
  const read = (line: string): ParsedLine => {
    if (last?.line !== line) last = { line, parsed: readCommands(line, parser) };
    return last.parsed;
  };
  return (line, tools, except) => judge(line, tools, except, read);
}

function judge(
  line: string,
  tools: readonly CommandRule[],
  except: readonly CommandRule[],
  read: (line: string) => ParsedLine,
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

const PLAIN_PATTERN = /^[\w./*-]+(?: [\w./*-]+)*$/;

/** Most patterns need no unquoting, and compiling the regexes of `parsePattern` would cost a guard most of a millisecond. */
function patternWords(pattern: string): readonly PatternWord[] {
  if (!PLAIN_PATTERN.test(pattern)) return parsePattern(pattern).words;
  return pattern.split(' ').map((word) => (word === ANY_WORDS ? word : word.split('*')));
}

function covers(rule: Rule, command: Command): boolean {
  if (rule.kind === 'command') return command.forms.some(({ args }) => matchesLoosely(rule.words, args));
  return rule.kind === 'any' || onlyReads(command.forms.at(-1));
}

function onlyReads(form: Form | undefined): boolean {
  return form !== undefined && whyNotReadOnly(form.args) === undefined;
}

function isExcepted({ unsafeReason, opaqueReason, onlyRunsScripts, forms }: Command, except: readonly Rule[]): boolean {
  if (unsafeReason || except.length === 0) return false;
  if (onlyRunsScripts || forms.length === 0) return true;
  return except.some((rule) =>
    rule.kind === 'command'
      ? forms.some(({ args, exceptable }) => exceptable && matchesStrictly(rule.words, args))
      : !opaqueReason && onlyReads(forms.at(-1)),
  );
}

function whyNotExcepted({ unsafeReason, opaqueReason, forms }: Command, except: readonly Rule[]): string | undefined {
  if (except.length === 0) return undefined;
  const innermost = forms.at(-1);
  const inspects = innermost && except.some((rule) => rule.kind === 'inspect');
  return unsafeReason ?? opaqueReason ?? (inspects ? whyNotReadOnly(innermost.args) : undefined);
}

/** Programs whose long options start with one dash, so that `-name` is not a cluster of short ones. */
const WITHOUT_CLUSTERS = 'find go java javac gcc g++ clang terraform tofu openssl ffmpeg xcodebuild';

const CLUSTER = /^-[A-Za-z0-9]+$/;

/** The match for `except`: word by word as typed, and an expanded word only against a lone `*`. */
function matchesStrictly(pattern: readonly PatternWord[], args: readonly Arg[]): boolean {
  const [program, ...rest] = args;
  if (!program) return false;
  const fits = (texts: readonly string[], arg: Arg): boolean => arg.kind !== 'expanded' && fitsGlob(texts, arg.text);
  return [program.text, trustedName(program)].some((text) => fitsWords(pattern, [{ ...program, text }, ...rest], fits));
}

/** The words of a command, without its wrappers, if it surely is the one that the pattern names. */
export function surelyMatchedArgs(pattern: string, { forms }: Command): Arg[] | undefined {
  return forms.find(({ args }) => matchesStrictly(patternWords(pattern), args))?.args;
}

/** The match for `tools`: whatever the program's folder, and however its short flags are clustered. */
function matchesLoosely(pattern: readonly PatternWord[], args: readonly Arg[]): boolean {
  const [program, ...others] = args;
  const [first] = pattern;
  if (!program || !first) return false;
  const name = programName(program);
  const path = program.text.startsWith('./') ? program.text.slice(2) : program.text;
  const spellings = [program.text, path, `./${path}`, path.slice(path.lastIndexOf('/') + 1), name];
  const candidates = first === ANY_WORDS ? [program.text, name] : spellings.filter((text) => fitsGlob(first, text));
  if (candidates.length === 0) return false;
  const rest = others.map((arg) => arg.text);
  return [...new Set(candidates)].some((spelling) => {
    const words = [spelling, ...rest];
    if (fitsWords(pattern, words, fitsGlob)) return true;
    if (inList(WITHOUT_CLUSTERS, name) || !pattern.some(isFlags)) return false;
    return (
      fitsWords(pattern, words.flatMap(splitCluster), fitsGlob) ||
      fitsWords(mergePatternFlags(pattern), mergeClusters(words), fitsFlags)
    );
  });
}

/** Goes back only to the latest lone `*`, so the time is the number of words times the pattern's length. */
function fitsWords<Word>(
  pattern: readonly PatternWord[],
  words: readonly Word[],
  fits: (texts: readonly string[], word: Word) => boolean,
): boolean {
  let next = 0;
  let at = 0;
  let star: { next: number; at: number } | undefined;
  for (let word = words[0]; word !== undefined; word = words[at]) {
    const wanted = pattern[next];
    if (wanted === ANY_WORDS) star = { next: ++next, at };
    else if (wanted && fits(wanted, word)) [next, at] = [next + 1, at + 1];
    else if (star) [next, at] = [star.next, ++star.at];
    else return false;
  }
  return pattern.slice(next).every((wanted) => wanted === ANY_WORDS);
}

function fitsGlob(texts: readonly string[], word: string): boolean {
  const first = texts[0] ?? '';
  if (texts.length === 1) return word === first;
  if (!word.startsWith(first)) return false;
  let at = first.length;
  for (const text of texts.slice(1, -1)) {
    const found = word.indexOf(text, at);
    if (found < 0) return false;
    at = found + text.length;
  }
  const last = texts.at(-1) ?? '';
  return word.length - last.length >= at && word.endsWith(last);
}

function isFlags(word: PatternWord | undefined): word is readonly [string] {
  return word !== undefined && word !== ANY_WORDS && word.length === 1 && CLUSTER.test(word[0] ?? '');
}

function fitsFlags(texts: readonly string[], word: string): boolean {
  if (!isFlags(texts)) return fitsGlob(texts, word);
  return CLUSTER.test(word) && [...texts[0]].every((letter) => word.includes(letter));
}

function splitCluster(word: string): string[] {
  return CLUSTER.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word];
}

function mergeClusters(words: readonly string[]): string[] {
  const merged: string[] = [];
  let inCluster = false;
  for (const word of words) {
    const isCluster = CLUSTER.test(word);
    merged.push(inCluster && isCluster ? `${merged.pop()}${word.slice(1)}` : word);
    inCluster = isCluster;
  }
  return merged;
}

function mergePatternFlags(pattern: readonly PatternWord[]): PatternWord[] {
  const merged: PatternWord[] = [];
  for (const word of pattern) {
    const last = merged.at(-1);
    if (isFlags(last) && isFlags(word)) merged[merged.length - 1] = [last[0] + word[0].slice(1)];
    else merged.push(word);
  }
  return merged;
}
