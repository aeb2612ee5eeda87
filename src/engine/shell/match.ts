import { ANY_WORDS, type PatternWord } from '../../model/tool-rules/command-pattern.ts';
import { type Arg, listed, programName, trustedName } from './arg.ts';

/** Programs whose long options start with one dash, so that `-name` is no cluster. */
const WITHOUT_CLUSTERS = 'find go java javac gcc g++ clang terraform tofu openssl ffmpeg xcodebuild';

const CLUSTER = /^-[A-Za-z0-9]+$/;

/** The match for `except`: word by word as typed, and an expanded word only against a lone `*`. */
export function matchesStrictly(pattern: readonly PatternWord[], args: readonly Arg[]): boolean {
  const [program, ...rest] = args;
  if (!program) return false;
  const fits = (texts: readonly string[], arg: Arg): boolean => arg.kind !== 'expanded' && fitsGlob(texts, arg.text);
  return [program.text, trustedName(program)].some((text) => fitsWords(pattern, [{ ...program, text }, ...rest], fits));
}

/** The match for `tools`: whatever the program's folder, and however its short flags are clustered. */
export function matchesLoosely(pattern: readonly PatternWord[], args: readonly Arg[]): boolean {
  const [program, ...others] = args;
  const [first] = pattern;
  if (!program || !first) return false;
  const name = programName(program);
  const path = program.text.replace(/^\.\//, '');
  const spellings = [program.text, path, `./${path}`, path.slice(path.lastIndexOf('/') + 1), name];
  const candidates = first === ANY_WORDS ? [program.text, name] : spellings.filter((text) => fitsGlob(first, text));
  const rest = others.map((arg) => arg.text);
  return [...new Set(candidates)].some((spelling) => {
    const words = [spelling, ...rest];
    if (fitsWords(pattern, words, fitsGlob)) return true;
    if (listed(WITHOUT_CLUSTERS, name) || !pattern.some(isFlags)) return false;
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
