// The regexes that a policy has under `input`, `match`, `branch` and `notBranch`.

/** Its message names the regex. */
export class PatternTimeout extends Error {}

/** Starts a regex that ignores case. JavaScript has no such inline flag. */
const IGNORE_CASE = '(?i)';

export function regexOf(pattern: string): RegExp {
  return pattern.startsWith(IGNORE_CASE) ? new RegExp(pattern.slice(IGNORE_CASE.length), 'i') : new RegExp(pattern);
}

/** For text that the policy itself supplies, where no deadline is needed. */
export function matchesWithoutDeadline(pattern: string, text: string): boolean {
  return regexOf(pattern).test(text);
}
