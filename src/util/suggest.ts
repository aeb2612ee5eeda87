import { distance } from 'fastest-levenshtein';
import { listSome } from './words.ts';

function fold(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, '');
}

/** Typing errors between two names. Letters in the wrong order count as one. */
function typoDistance(typed: string, known: string): number {
  const [left, right] = [fold(typed), fold(known)];
  const edits = distance(left, right);
  return edits === 2 && [...left].sort().join('') === [...right].sort().join('') ? 1 : edits;
}

export function nearest(typed: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let fewest = Math.min(3, Math.max(1, Math.floor(typed.length / 3))) + 1;
  for (const name of known) {
    const edits = Math.abs(name.length - typed.length) > 8 ? fewest : typoDistance(typed, name);
    if (edits < fewest) [best, fewest] = [name, edits];
  }
  return best;
}

/** For names that need not be known: the known one that this is at most `maxTypos` typing errors away from. */
export function nearMiss(typed: string, known: Iterable<string>, maxTypos = 1): string | undefined {
  const name = nearest(typed, known);
  return name !== undefined && name !== typed && typoDistance(typed, name) <= maxTypos ? name : undefined;
}

/** "Did you mean ...?", else `otherwise`, else the choices. */
export function suggest(typed: string, known: readonly string[], otherwise?: string): string {
  const name = nearest(typed, known);
  if (name !== undefined) return `Did you mean "${name}"?`;
  return otherwise ?? (known.length > 0 ? `The choices are ${listSome(known, 14)}.` : 'None is defined.');
}
