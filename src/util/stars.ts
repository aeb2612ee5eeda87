// Patterns in which `*` stands for any text, and no other character is special.
import { escapeRegex } from './escape.ts';

/** The source of a regex that matches the same names. */
export function starsToRegex(glob: string): string {
  return glob.split(/\*+/).map(escapeRegex).join('.*');
}

/** For a pattern that is split at its stars already: `a*b` is `['a', 'b']`. */
export function matchesParts(parts: readonly string[], name: string): boolean {
  const first = parts[0] ?? '';
  if (parts.length === 1) return name === first;
  if (!name.startsWith(first)) return false;
  let end = first.length;
  for (const part of parts.slice(1, -1)) {
    const found = name.indexOf(part, end);
    if (found === -1) return false;
    end = found + part.length;
  }
  const last = parts.at(-1) ?? '';
  return name.length - last.length >= end && name.endsWith(last);
}

export function matchesStars(glob: string, name: string): boolean {
  return glob.includes('*') ? matchesParts(glob.split('*'), name) : glob === name;
}

/** Whether two globs may match one name. Errs towards yes. */
export function mayOverlap(left: string, right: string): boolean {
  const [leftStart = '', rightStart = ''] = [left, right].map((glob) => glob.replace(/\*.*/s, ''));
  return (
    (left.includes('*') && rightStart.startsWith(leftStart)) ||
    (right.includes('*') && leftStart.startsWith(rightStart)) ||
    left === right
  );
}
