// Matches the words of one command against a pattern.
import { ANY_WORDS, type PatternWord, parsePattern } from '../../model/tool-rules/command-pattern.ts';
import { getOwn } from '../../util/data.ts';
import { matchesParts } from '../../util/stars.ts';
import { type Arg, inList, literalArg, programKey, programName, trustedName, UNKNOWN_TEXT } from './arg.ts';
import { optionsIn } from './options.ts';
import { OPERANDS } from './program-lists.ts';

const PLAIN_PATTERN = /^[\w./*-]+(?: [\w./*-]+)*$/;

/** Most patterns need no unquoting, and compiling the regexes of `parsePattern` would cost a guard most of a millisecond. */
export function patternWords(pattern: string): readonly PatternWord[] {
  if (!PLAIN_PATTERN.test(pattern)) return parsePattern(pattern).words;
  return pattern.split(' ').map((word) => (word === ANY_WORDS ? word : word.split('*')));
}

/** Programs whose long options start with one dash, so that `-name` is not a cluster of short ones. */
const WITHOUT_CLUSTERS = 'find go java javac gcc g++ clang terraform tofu openssl ffmpeg xcodebuild';

const CLUSTER = /^-[A-Za-z0-9]+$/;

/** The match for `except`: word by word as typed, and an expanded word only against a lone `*`. */
export function matchesStrictly(pattern: readonly PatternWord[], args: readonly Arg[]): boolean {
  const [program, ...rest] = args;
  if (!program) return false;
  const fits = (texts: readonly string[], arg: Arg): boolean =>
    arg.kind !== 'expanded' && matchesParts(texts, arg.text);
  return [program.text, trustedName(program)].some((text) => fitsWords(pattern, [{ ...program, text }, ...rest], fits));
}

/** The match for `tools`: whatever the program's folder, its options before a subcommand, and its clusters of flags. */
export function matchesLoosely(pattern: readonly PatternWord[], args: readonly Arg[]): boolean {
  const [program] = args;
  const [first] = pattern;
  if (!program || !first) return false;
  const name = programName(program);
  const path = program.text.startsWith('./') ? program.text.slice(2) : program.text;
  const spellings = [program.text, path, `./${path}`, path.slice(path.lastIndexOf('/') + 1), name];
  const candidates = first === ANY_WORDS ? [program.text, name] : spellings.filter((text) => matchesParts(first, text));
  if (candidates.length === 0) return false;
  const { typed, split } = readOptions(name, args, pattern);
  return [...new Set(candidates)].some((spelling) => {
    const fitsAsTyped = (words: string[]): boolean => fitsWords(pattern, words, matchesParts);
    if (orders(pattern, [spelling, ...typed]).some(fitsAsTyped)) return true;
    if (inList(WITHOUT_CLUSTERS, name) || !pattern.some(isFlags)) return false;
    return orders(pattern, [spelling, ...split]).some(
      (words) =>
        fitsAsTyped(words.flatMap(splitCluster)) ||
        fitsWords(mergePatternFlags(pattern), mergeClusters(words), fitsFlags),
    );
  });
}

/** For a command whose name comes from an expansion: whether the pattern has more than a name, and the rest matches. */
export function matchesOtherWords(pattern: readonly PatternWord[], args: readonly Arg[]): boolean {
  const [first, ...rest] = pattern;
  if (!first || rest.every((word) => word === ANY_WORDS)) return false;
  return matchesLoosely(pattern, [literalArg(first === ANY_WORDS ? '' : first.join('')), ...args.slice(1)]);
}

/** Keeps a word that starts with a dash from matching an option. */
function asValue(text: string): string {
  return text.startsWith('-') ? UNKNOWN_TEXT + text : text;
}

/**
 * The words after the name, with the values of options marked as such. In `split`, `-cname` is also two words.
 * Of a program that is not listed it is only known that nothing after `--` is a cluster: `npm test -- -f` hands -f on.
 */
function readOptions(
  name: string,
  args: readonly Arg[],
  pattern: readonly PatternWord[],
): { typed: string[]; split: string[] } {
  const syntax = getOwn(OPERANDS, programKey(name, args[1]?.text));
  const namesDashes = pattern.some((word) => word[0] === '--');
  const [typed, split]: [string[], string[]] = [[], []];
  let next: 'word' | 'value' | 'operand' = 'word';
  for (const arg of args.slice(1)) {
    const { text } = arg;
    if (next !== 'word') {
      typed.push(syntax && !namesDashes ? asValue(text) : text);
      split.push(asValue(text));
      if (next === 'value') next = 'word';
      continue;
    }
    typed.push(text);
    const last = syntax && text.startsWith('-') ? optionsIn(arg, syntax).at(-1) : undefined;
    const attached = text.startsWith('--') ? undefined : last?.value?.text;
    if (attached) split.push(text.slice(0, -attached.length), asValue(attached));
    else split.push(text);
    if (text === '--') next = 'operand';
    else if (last && !last.value && inList(syntax?.valued, last.name)) next = 'value';
  }
  return { typed, split };
}

/** The words as they are, and with the options before each of the pattern's subcommands left out or moved behind them. */
function orders(pattern: readonly PatternWord[], words: string[]): string[][] {
  const subcommands = words.slice(0, 1);
  const options: string[] = [];
  let at = 1;
  for (const wanted of pattern.slice(1)) {
    if (wanted === ANY_WORDS || wanted[0]?.startsWith('-')) break;
    let mayBeValue = false;
    for (let word = words[at]; word !== undefined && !matchesParts(wanted, word); word = words[++at]) {
      const isOption = word.startsWith('-') || word.startsWith('+');
      if (!isOption && !mayBeValue) return [words];
      // Git's own options are known, and peeled off like a wrapper.
      if (at === 1 && words[0] === 'git') return [words];
      mayBeValue = isOption && word !== '--' && !word.includes('=');
      options.push(word);
    }
    subcommands.push(...words.slice(at, ++at));
  }
  if (options.length === 0) return [words];
  const rest = words.slice(at);
  return [words, [...subcommands, ...rest], [...subcommands, ...options, ...rest]];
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

function isFlags(word: PatternWord | undefined): word is readonly [string] {
  return word !== undefined && word !== ANY_WORDS && word.length === 1 && CLUSTER.test(word[0] ?? '');
}

export function fitsFlags(texts: readonly string[], word: string): boolean {
  if (!isFlags(texts)) return matchesParts(texts, word);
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
