import type { CommandArgument, HereDoc, Word, WordPart } from 'unbash';
import { type Arg, HOLE, startsWild } from './arg.ts';
import { expandBraces, type Piece } from './braces.ts';
import type { Budget } from './limits.ts';

/** The arguments that a word becomes, after brace expansion and quote removal. */
export function toArgs(word: CommandArgument, budget: Budget): Arg[] {
  if (word.type === 'Assignment') {
    const value = word.value.type === 'Word' ? wordPieces(word.value) : [EXPANSION];
    return [toArg([{ kind: 'quoted', text: `${word.name}=` }, ...value], word.text)];
  }
  return expandBraces(wordPieces(word), budget)
    .filter((pieces) => pieces.length > 0)
    .map((pieces) => toArg(pieces, word.text));
}

/** The value of a word in a place where bash expands neither braces nor globs. */
export function wordText(word: Word): string {
  return joined(wordPieces(word));
}

export function hereDocText({ body, delimiter, operator }: HereDoc): string {
  let text = body.text;
  if (body.parts) text = body.parts.map((part) => (part.type === 'Literal' ? part.value : HOLE)).join('');
  else if (!delimiter?.quoted) text = text.replace(/\\(?:\n|([$`\\]))/g, '$1');
  return operator === '<<-' ? text.replace(/(^|\n)\t+/g, '$1') : text;
}

const EXPANSION: Piece = { kind: 'expansion', text: HOLE };
const SPLITTING: Piece = { kind: 'splitting', text: HOLE };

function joined(pieces: Piece[]): string {
  return pieces.map((piece) => piece.text).join('');
}

function toArg(pieces: Piece[], source: string): Arg {
  const text = joined(pieces);
  const firstUnknown = pieces.findIndex((piece) => piece.kind !== 'bare' && piece.kind !== 'quoted');
  if (firstUnknown < 0) return { text, source, kind: 'literal', several: false, wild: false };
  const splits = pieces.some((piece) => piece.kind === 'splitting');
  return {
    text,
    source,
    kind: text.includes(HOLE) ? 'expanded' : 'glob',
    several: splits || pieces.some((piece) => piece.kind === 'glob'),
    wild: splits || startsWild(joined(pieces.slice(0, firstUnknown))),
  };
}

function wordPieces(word: Word): Piece[] {
  return word.parts ? word.parts.flatMap(unquotedPieces) : barePieces(word.text);
}

function barePieces(text: string): Piece[] {
  const tokens: string[] = text.match(/\\.?|[{},*?[\]]|[^\\{},*?[\]]+/gs) ?? [];
  const lastBracket = tokens.lastIndexOf(']');
  return tokens.flatMap((token, at): Piece[] => {
    if (token === '\\\n') return [];
    if (token.startsWith('\\')) return [{ kind: 'quoted', text: token.slice(-1) }];
    const isGlob = token === '*' || token === '?' || (token === '[' && at < lastBracket);
    return [{ kind: isGlob ? 'glob' : 'bare', text: token }];
  });
}

function unquotedPieces(part: WordPart): Piece[] {
  switch (part.type) {
    case 'Literal':
      return barePieces(part.text);
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [{ kind: 'quoted', text: part.value }];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.length > 0 ? part.parts.map(quotedPiece) : [{ kind: 'quoted', text: '' }];
    case 'Glob':
      if (!part.parts) return [{ kind: 'glob', text: part.text }];
      return [{ kind: 'glob', text: '[' }, ...part.parts.flatMap(unquotedPieces), { kind: 'bare', text: ']' }];
    case 'BraceExpansion':
      if (!part.parts) return barePieces(part.text);
      return [{ kind: 'bare', text: '{' }, ...part.parts.flatMap(unquotedPieces), { kind: 'bare', text: '}' }];
    case 'ProcessSubstitution':
      return [{ kind: 'quoted', text: '/dev/fd/' }, EXPANSION];
    default:
      return [part.text === '$?' || part.text === '$#' ? EXPANSION : SPLITTING];
  }
}

function quotedPiece(part: WordPart): Piece {
  if (part.type === 'Literal') return { kind: 'quoted', text: part.value };
  const isParameter = part.type === 'SimpleExpansion' || part.type === 'ParameterExpansion';
  // "$@" and "${list[@]}" are several words in spite of their quotes.
  return isParameter && part.text.includes('@') ? SPLITTING : EXPANSION;
}
