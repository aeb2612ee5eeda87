// From the words of the syntax tree to arguments: quote removal and brace expansion.
import type { CommandArgument, HereDoc, Word, WordPart } from 'unbash';
import { type Arg, literalArg, mayStartOption, UNKNOWN_TEXT } from './arg.ts';
import { printsNumber } from './arithmetic.ts';
import { type Budget, LIMITS, spend, tooComplex, UnreadableError } from './limits.ts';
import { pathText } from './places.ts';
import { NO_VARIABLES, type Value, type Variables } from './scope.ts';

/** A piece of a word. `bare` is unquoted text, in which each `{`, `,` and `}` is a piece of its own. */
type Piece = {
  kind: 'bare' | 'quoted' | 'glob' | 'number' | 'commit' | 'expansion' | 'splitting';
  text: string;
  /** For a commit, which otherwise may be any number of words. */
  isQuoted?: boolean;
  glob?: string;
};

/** The arguments that a word becomes, after brace expansion and quote removal. */
export function toArgs(word: CommandArgument, budget: Budget, variables: Variables): Arg[] {
  if (word.type === 'Assignment') {
    const value = word.value.type === 'Word' ? wordPieces(word.value, variables) : [EXPANSION];
    return [toArg([{ kind: 'quoted', text: `${word.name}=` }, ...value], word.text)];
  }
  const pieces = wordPieces(word, variables);
  if (variables.size > 0) spend(budget, Math.max(0, joined(pieces).length - word.text.length));
  return expandBraces(pieces, budget)
    .flatMap(splitAtSpaces)
    .filter((pieces) => pieces.length > 0)
    .map((pieces) => toArg(pieces, word.text));
}

/** The value of a word in a place where bash expands neither braces nor globs. */
export function wordText(word: Word): string {
  return joined(wordPieces(word, NO_VARIABLES));
}

const MAX_VALUE_LENGTH = 4096;

/** What `name=word` assigns, if it is worth keeping. */
export function assignedValue(word: Word, variables: Variables): Value | undefined {
  const pieces = wordPieces(word, variables);
  const text = pathText({ text: joined(pieces), source: word.text });
  const isNumber = /^\d+$/.test(text) || (pieces.length === 1 && pieces[0]?.kind === 'number');
  // `$PWD` keeps its value after a later `cd`, and `.` would not.
  if (text.length > MAX_VALUE_LENGTH || /^"?\$[{(]?(?:PWD|pwd)/.test(word.text)) return undefined;
  return { text, isNumber, isCommit: pieces.length === 1 && pieces[0]?.kind === 'commit' };
}

/** Bash splits the value of an unquoted variable into words. */
function splitAtSpaces(pieces: Piece[]): Piece[][] {
  const words: Piece[][] = [[]];
  for (const piece of pieces) {
    const texts =
      piece.kind === 'splitting' && piece.text !== UNKNOWN_TEXT ? piece.text.split(/[ \t\n]+/) : [piece.text];
    for (const [at, text] of texts.entries()) {
      if (at > 0) words.push([]);
      if (text !== '' || texts.length === 1) words.at(-1)?.push({ ...piece, text });
    }
  }
  return words;
}

export function hereDocText({ body, delimiter, operator }: HereDoc): string {
  let text = body.text;
  if (body.parts) text = body.parts.map((part) => (part.type === 'Literal' ? part.value : UNKNOWN_TEXT)).join('');
  else if (!delimiter?.quoted) text = text.replace(/\\(?:\n|([$`\\]))/g, '$1');
  return operator === '<<-' ? text.replace(/(^|\n)\t+/g, '$1') : text;
}

const EXPANSION: Piece = { kind: 'expansion', text: UNKNOWN_TEXT };
const NUMBER: Piece = { kind: 'number', text: UNKNOWN_TEXT };
const SPLITTING: Piece = { kind: 'splitting', text: UNKNOWN_TEXT };

function joined(pieces: Piece[]): string {
  return pieces.map((piece) => piece.text).join('');
}

function isKnown({ kind }: Piece): boolean {
  return kind === 'bare' || kind === 'quoted';
}

function mayBeOption(pieces: Piece[]): boolean {
  if (!pieces.some(({ kind }) => kind === 'commit')) {
    const firstUnknown = pieces.findIndex((piece) => !isKnown(piece));
    return mayStartOption(joined(pieces.slice(0, firstUnknown)));
  }
  // Git may print nothing, or several lines, so a word may also start at the text after a commit.
  return !pieces.every((piece) => piece.kind === 'commit' || (isKnown(piece) && !piece.text.startsWith('-')));
}

function toArg(pieces: Piece[], source: string): Arg {
  const text = joined(pieces);
  if (pieces.every(isKnown)) return literalArg(text, source);
  const splits = pieces.some((piece) => piece.kind === 'splitting');
  return {
    text,
    source,
    kind: splits || text.includes(UNKNOWN_TEXT) ? 'expanded' : 'glob',
    maySplit: splits || pieces.some(({ kind, isQuoted }) => kind === 'glob' || (kind === 'commit' && !isQuoted)),
    mayBeOption: splits || mayBeOption(pieces),
    glob: pieces.some(({ glob }) => glob) ? pieces.map((piece) => piece.glob ?? piece.text).join('') : undefined,
    hasOnlyNumbers: pieces.every((piece) => isKnown(piece) || piece.kind === 'number'),
  };
}

function wordPieces({ parts, text }: Word, variables: Variables): Piece[] {
  if (!parts) return barePieces(text);
  // Braces or a line continuation can lengthen a name, as in `$a{b,c}`, and to zsh `$a:h` changes the value.
  const isUnclear =
    variables.size > 0 && (/\$\w+(?::[A-Za-z&]|\\\n)/.test(text) || (text.includes('{') && /\$\w+[{,}]/.test(text)));
  return parts.flatMap((part) => unquotedPieces(part, isUnclear ? NO_VARIABLES : variables));
}

function printsCommit(substitution: string): boolean {
  return (
    substitution.startsWith('$(git ') &&
    /^\$\(git (?:merge-base|rev-parse)(?: \w[\w./~^-]*)+(?: 2>\/dev\/null)?\)$/.test(substitution)
  );
}

/** The pieces of an expansion of which something is known. */
function knownPieces(part: WordPart, variables: Variables, isQuoted: boolean): Piece[] | undefined {
  if (part.type === 'ArithmeticExpansion' || (part.type === 'CommandExpansion' && printsNumber(part.text)))
    return [NUMBER];
  const commit: Piece = { kind: 'commit', text: UNKNOWN_TEXT, isQuoted };
  if (part.type === 'CommandExpansion' && printsCommit(part.text)) return [commit];
  if (part.text === '$(mktemp)' || part.text === '$(mktemp -d)')
    return [{ kind: 'quoted', text: '/tmp/' }, isQuoted ? EXPANSION : SPLITTING];
  if (part.type !== 'SimpleExpansion' && part.type !== 'ParameterExpansion') return undefined;
  const value = variables.get(part.text.startsWith('${') ? part.text.slice(2, -1) : part.text.slice(1));
  if (!value) return undefined;
  const { text, isNumber, isCommit, glob } = value;
  if (isCommit) return [commit];
  if (glob !== undefined) return [{ ...(isQuoted ? EXPANSION : SPLITTING), glob }];
  if (isNumber && text === UNKNOWN_TEXT) return [NUMBER];
  // zsh neither splits nor globs such a value, so it is never taken as literal.
  if (!isQuoted && /[\0\s*?[(\\]|^$/.test(text))
    return [{ kind: 'splitting', text: text.trim() ? text : UNKNOWN_TEXT }];
  return text.split(/(\0)/).map((piece) => (piece === UNKNOWN_TEXT ? EXPANSION : { kind: 'quoted', text: piece }));
}

function barePieces(text: string): Piece[] {
  if (![...'\\{},*?[]'].some((character) => text.includes(character))) return text ? [{ kind: 'bare', text }] : [];
  const tokens: string[] = text.match(/\\.?|[{},*?[\]]|[^\\{},*?[\]]+/gs) ?? [];
  const lastBracket = tokens.lastIndexOf(']');
  const pieces: Piece[] = [];
  for (const [at, token] of tokens.entries()) {
    if (token === '\\\n') continue;
    const isGlob = token === '*' || token === '?' || (token === '[' && at < lastBracket);
    if (token.startsWith('\\')) pieces.push({ kind: 'quoted', text: token.slice(-1) });
    else pieces.push({ kind: isGlob ? 'glob' : 'bare', text: token });
  }
  return pieces;
}

function unquotedPieces(part: WordPart, variables: Variables): Piece[] {
  const inside = (parts: readonly WordPart[]): Piece[] => parts.flatMap((inner) => unquotedPieces(inner, variables));
  switch (part.type) {
    case 'Literal':
      return barePieces(part.text);
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return [{ kind: 'quoted', text: part.value }];
    case 'DoubleQuoted':
    case 'LocaleString':
      return part.parts.length > 0
        ? part.parts.flatMap((inner) => quotedPieces(inner, variables))
        : [{ kind: 'quoted', text: '' }];
    case 'Glob':
      if (!part.parts) return [{ kind: 'glob', text: part.text }];
      return [{ kind: 'glob', text: '[' }, ...inside(part.parts), { kind: 'bare', text: ']' }];
    case 'BraceExpansion':
      if (!part.parts) return barePieces(part.text);
      return [{ kind: 'bare', text: '{' }, ...inside(part.parts), { kind: 'bare', text: '}' }];
    case 'ProcessSubstitution':
      return [{ kind: 'quoted', text: '/dev/fd/' }, EXPANSION];
    default:
      return knownPieces(part, variables, false) ?? [part.text === '$?' || part.text === '$#' ? EXPANSION : SPLITTING];
  }
}

function quotedPieces(part: WordPart, variables: Variables): Piece[] {
  if (part.type === 'Literal') return [{ kind: 'quoted', text: part.value }];
  const isParameter = part.type === 'SimpleExpansion' || part.type === 'ParameterExpansion';
  // "$@" and "${list[@]}" are several words in spite of their quotes.
  return knownPieces(part, variables, true) ?? [isParameter && part.text.includes('@') ? SPLITTING : EXPANSION];
}

type Group = { open: number; close: number; choices: Piece[][] };

const SEQUENCE = /^(?:([-+]?\d+)\.\.([-+]?\d+)|([a-zA-Z])\.\.([a-zA-Z]))(\.\.[-+]?\d+)?$/;
const MAX_SEQUENCE_LENGTH = 64;

/** Bash's brace expansion. It works on pieces, since quoting decides which braces and commas count. */
function expandBraces(pieces: Piece[], budget: Budget): Piece[][] {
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
        const size = word.reduce((sum, piece) => sum + piece.text.length + 1, 1);
        spend(budget, size);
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
  const isLowerCase = (code: number): boolean => code >= 'a'.charCodeAt(0);
  if (firstLetter && isLowerCase(from) !== isLowerCase(to)) throw unreadableBraces();
  const length = Math.abs(to - from) + 1;
  if (step || !(length <= MAX_SEQUENCE_LENGTH) || /(?:^|\.)-?0\d/.test(text)) {
    return { open, close: open + 2, choices: [[SPLITTING]] };
  }
  const choices = Array.from({ length }, (_, index): Piece[] => {
    const value = from + index * Math.sign(to - from);
    return [{ kind: 'quoted', text: firstLetter ? String.fromCharCode(value) : String(value) }];
  });
  return { open, close: open + 2, choices };
}

function unreadableBraces(): UnreadableError {
  return new UnreadableError(
    'The result of a brace expansion cannot be known. Write its words out, or quote the braces.',
  );
}
