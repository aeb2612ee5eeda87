import type { Environment } from '../model/event.ts';
import { matchesWithoutDeadline } from '../model/regex.ts';
import type { Gate } from '../model/rules.ts';
import { escapeRegex } from '../util/escape.ts';

const WORD_CHARACTER = '[\\p{L}\\p{M}\\p{N}_]';

/** The word and its forms with s, es, d, ed and ing, also with a dropped e or a doubled consonant. */
function formsOf(word: string): string {
  const text = word.trim().normalize();
  const spell = (part: string): string => part.split(/\s+/).map(escapeRegex).join('\\s+');
  const consonant = /[b-df-hj-np-tv-z]$/i.exec(text)?.[0];
  const forms = `${spell(text)}(?:s|es|d|ed|ing${consonant === undefined ? '' : `|${consonant}ed|${consonant}ing`})?`;
  return /e$/i.test(text) ? `${forms}|${spell(text.slice(0, -1))}ing` : forms;
}

function hasWord(prompt: string, words: readonly string[] = []): boolean {
  if (words.length === 0) return false;
  const whole = `(?<!${WORD_CHARACTER})(?:${words.map(formsOf).join('|')})(?!${WORD_CHARACTER})`;
  return new RegExp(whole, 'iu').test(prompt.normalize());
}

export function passesGate(
  { match, unless }: Gate,
  prompt: string,
  matches: Environment['matchesPattern'] = matchesWithoutDeadline,
): boolean {
  if (match.some((pattern) => matches(pattern, prompt))) return true;
  return hasWord(prompt, unless?.anyWord) && !hasWord(prompt, unless?.noWord);
}
