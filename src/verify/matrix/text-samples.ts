// Makes up short texts for patterns. They are guesses: the caller keeps only those that the rules agree with.
import { sample, stringMatching } from 'fast-check';
import { ANY_WORDS, parsePattern } from '../../model/tool-rules/command-pattern.ts';
import { unique } from '../../util/data.ts';
import { shellQuote } from '../../util/escape.ts';

/** What stands in for a star. */
export const FILLER = 'bylaw-probe';

/** Anchors, word boundaries and lookarounds, which the generator does not take. Escapes and classes are stepped over. */
const ASSERTION = /\\[bB]|(\\.|\[(?:\\.|[^\]\\])*\])|[$^]|\(\?<?[=!](?:\\.|[^()\\]|\([^()]*\))*\)/gs;

/** Texts that match, shortest first, and the same on every run. */
export function regexSamples(pattern: string): string[] {
  const plain = pattern.replace(ASSERTION, (_match, kept?: string) => kept ?? '');
  let guesses: string[];
  try {
    guesses = sample(stringMatching(new RegExp(`^(?:${plain})$`), { size: 'xsmall' }), { seed: 1, numRuns: 100 });
  } catch {
    // A back reference, or other syntax that the generator lacks.
    return [];
  }
  const regex = new RegExp(pattern);
  const oddness = (text: string): number => text.length + 10 * text.replace(/[\w ]/g, '').length;
  return unique(guesses.filter((text) => regex.test(text))).sort((left, right) => oddness(left) - oddness(right));
}

/** A path for the glob in `Edit(glob)` or `Read(glob)`, as a probe spells it. */
export function pathSample(glob: string, configDir: string): string {
  return glob
    .replace(/^\/\//, '/')
    .replace(/^\$CONFIG(?=\/|$)/, configDir)
    .replace(/\/$/, '/**')
    .replace(/\\(.)|\*\*\/|\*+|\?|\{([^,}]*)[^}]*\}|\[([^\]])[^\]]*\]/gs, (match, escaped, first, member) => {
      if (match === '**/') return '';
      if (member === '!' || member === '^' || match === '?') return '_';
      return escaped ?? first?.replace(/\*+/g, FILLER) ?? member ?? FILLER;
    });
}

/** A command for the pattern in `Bash(pattern)`. */
export function commandSample(pattern: string): string {
  const words = parsePattern(pattern).words.flatMap((word, index) => {
    if (word === ANY_WORDS) return index === 0 ? [FILLER] : [];
    return [word.join('') || FILLER];
  });
  return words.map((word) => (/^[\w./:=+@-]+$/.test(word) ? word : shellQuote(word))).join(' ');
}
