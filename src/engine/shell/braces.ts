import { HOLE } from './arg.ts';
import { type Budget, LIMITS, spend, tooComplex, Unreadable } from './limits.ts';

/** A piece of a word. `bare` is unquoted text, in which each `{`, `,` and `}` is a piece of its own. */
export type Piece = { kind: 'bare' | 'quoted' | 'glob' | 'expansion' | 'splitting'; text: string };

type Group = { open: number; close: number; choices: Piece[][] };

const SEQUENCE = /^(?:([-+]?\d+)\.\.([-+]?\d+)|([a-zA-Z])\.\.([a-zA-Z]))(\.\.[-+]?\d+)?$/;
const MAX_SEQUENCE_LENGTH = 64;

/** Bash's brace expansion. It works on pieces, since quoting decides which braces and commas count. */
export function expandBraces(pieces: Piece[], budget: Budget): Piece[][] {
  const opened = pieces.filter((piece) => isBare(piece, '{')).length;
  if (opened > LIMITS.braces) throw tooComplex();
  const group = opened > 0 ? firstGroup(pieces) : undefined;
  if (!group) return [pieces];
  if (pieces.some((piece) => piece.kind === 'bare' && piece.text.includes('$'))) throw unreadableBraces();
  const head = pieces.slice(0, group.open);
  const tails = expandBraces(pieces.slice(group.close + 1), budget);
  return group.choices
    .flatMap((choice) => expandBraces(choice, budget))
    .flatMap((middle) =>
      tails.map((tail) => {
        const word = [...head, ...middle, ...tail];
        spend(
          budget,
          word.reduce((sum, piece) => sum + piece.text.length + 1, 1),
        );
        return word;
      }),
    );
}

function isBare(piece: Piece | undefined, text: string): boolean {
  return piece?.kind === 'bare' && piece.text === text;
}

function firstGroup(pieces: Piece[]): Group | undefined {
  for (let open = 0; open < pieces.length; open++) {
    if (!isBare(pieces[open], '{') || (open === 0 && isBare(pieces[1], '}'))) continue;
    const group = sequenceAt(pieces, open) ?? listAt(pieces, open);
    if (group) return group;
  }
  return undefined;
}

/** As in bash, a `}` before the first comma is plain text: `{a}b,c}` is `a}b` and `c`. */
function listAt(pieces: Piece[], open: number): Group | undefined {
  const choices: Piece[][] = [];
  let start = open + 1;
  let level = 0;
  let dots = false;
  for (let at = start; at < pieces.length; at++) {
    const piece = pieces[at];
    if (piece?.kind !== 'bare') continue;
    if (piece.text === '{') level++;
    else if (level > 0) level -= piece.text === '}' ? 1 : 0;
    else if (piece.text === '}' && choices.length > 0) {
      return { open, close: at, choices: [...choices, pieces.slice(start, at)] };
    } else if (piece.text === ',') {
      choices.push(pieces.slice(start, at));
      start = at + 1;
    } else if (piece.text === '}' && dots) {
      // Bash tries this as a sequence, and what it does with commas around a failed one varies by version.
      if (pieces.some((other) => other.text.includes(','))) throw unreadableBraces();
      return undefined;
    } else dots ||= piece.text.includes('..');
  }
  return undefined;
}

function sequenceAt(pieces: Piece[], open: number): Group | undefined {
  const body = pieces[open + 1];
  const match = body?.kind === 'bare' && isBare(pieces[open + 2], '}') ? SEQUENCE.exec(body.text) : null;
  if (!match) return undefined;
  const [text, first = '', last = '', firstLetter, lastLetter, step] = match;
  const [from, to] =
    firstLetter && lastLetter ? [firstLetter.charCodeAt(0), lastLetter.charCodeAt(0)] : [Number(first), Number(last)];
  // Between Z and a lie a backslash and a backquote, which bash then reads as syntax.
  if (firstLetter && from < 97 !== to < 97) throw unreadableBraces();
  const length = Math.abs(to - from) + 1;
  if (step || !(length <= MAX_SEQUENCE_LENGTH) || /(?:^|\.)-?0\d/.test(text)) {
    return { open, close: open + 2, choices: [[{ kind: 'splitting', text: HOLE }]] };
  }
  const choices = Array.from({ length }, (_, index): Piece[] => {
    const value = from + index * Math.sign(to - from);
    return [{ kind: 'quoted', text: firstLetter ? String.fromCharCode(value) : String(value) }];
  });
  return { open, close: open + 2, choices };
}

function unreadableBraces(): Unreadable {
  return new Unreadable('The result of a brace expansion cannot be known. Write its words out, or quote the braces.');
}
