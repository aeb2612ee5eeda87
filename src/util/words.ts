/** "a", "a and b", "a, b and c". */
export function listWords(words: readonly string[], conjunction: 'and' | 'or' = 'and'): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} ${conjunction} ${words.at(-1)}`;
}

/** Like `listWords`, but ends a long list with "and 12 more". */
export function listSome(words: readonly string[], max = 8): string {
  return listWords(words.length > max + 1 ? [...words.slice(0, max), `${words.length - max} more`] : words);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function shorten(text: string, max: number): string {
  return text.length > max ? `${text.slice(0, max - 1)}…` : text;
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : Number(left > right);
}

/** For versions such as 2.1.358. */
export function isAtLeast(version: string, oldest: string): boolean {
  return version.localeCompare(oldest, 'en', { numeric: true }) >= 0;
}

export function toLf(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}
