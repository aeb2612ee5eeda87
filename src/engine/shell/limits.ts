import { UNKNOWN_TEXT } from './arg.ts';

export const LIMITS = {
  /** Characters in a line. */
  length: 250_000,
  /** Characters read in all, counting nested scripts and the results of brace expansion. */
  work: 1_000_000,
  /** Substitutions, `sh -c`, `eval` and `find -exec` inside one another; also wrappers in a row. */
  nesting: 16,
  /** Occurrences of `$(`, `<(`, `>(` and `<<`, quoted or not. The parser takes seconds over a line made of them. */
  openers: 5000,
  /** Levels of the syntax tree. */
  depth: 200,
  /** Opening braces in one word. */
  braces: 32,
  /** Names in all the paths that a path rule or branch check must look up. Each costs calls to the file system. */
  pathNames: 20_000,
} as const;

/** Stops the reading of a line. Its message is the advice of an `unknown` verdict. */
export class UnreadableError extends Error {
  override readonly name = 'UnreadableError';
}

/** Any other error, such as a stack overflow in the parser, must not let the line through either. */
export function adviceFor(error: unknown): string {
  // Not instanceof: shell.cjs and parser.cjs each have a copy of the class.
  return (error instanceof Error && error.name === 'UnreadableError' ? error : tooComplex()).message;
}

export function tooComplex(): UnreadableError {
  return new UnreadableError(
    'The line is nested too deeply, or expands too far, to be judged. Split it into simpler commands.',
  );
}

/** What is left of `LIMITS.work` for one line. */
export type Budget = { left: number };

export function spend(budget: Budget, characters: number): void {
  budget.left -= characters;
  if (budget.left < 0) throw tooComplex();
}

/** The state inside one more substitution or script. */
export function deeper<State extends { nesting: number }>(state: State): State {
  if (state.nesting >= LIMITS.nesting) throw tooComplex();
  return { ...state, nesting: state.nesting + 1 };
}

/** Shortens a piece of the line for use in a message. */
export function excerpt(text: string): string {
  const head = text.slice(0, 200).replaceAll(UNKNOWN_TEXT, '…').replace(/\s+/g, ' ').trim();
  return text.length > 200 ? `${head}…` : head;
}
