import { type Arg, HOLE } from './arg.ts';
import { excerpt, Unreadable } from './limits.ts';

/** Where a command's standard input comes from. `unseen` is a pipe, or whatever the caller was given. */
export type Input = { kind: 'unseen' } | { kind: 'file' } | { kind: 'text'; text: string };

/** What a program that runs other commands does with its words. */
export type Step = {
  /** The same command with this program peeled off. */
  inner?: Arg[];
  /** Commands of their own that it starts. */
  commands?: Arg[][];
  /** Shell text that it runs. */
  scripts?: string[];
  /** The scripts go to a shell that need not be bash. */
  posix?: boolean;
  /** It does nothing but run its scripts. */
  carrier?: boolean;
  /** Why `except` does not look through it. */
  opaque?: string;
  /** Why `except` does not apply to it at all. */
  objection?: string;
};

/** The text that `runner` gets, which can be judged only if it is literal. */
export function literalScript(runner: string, args: readonly Arg[]): string {
  const text = args.map((arg) => arg.text).join(' ');
  if (args.every((arg) => arg.kind === 'literal') && !text.includes(HOLE)) return text;
  throw new Unreadable(
    `\`${excerpt(runner)}\` is given text that is known only when the line runs. ` +
      'Run the commands directly, or put them in single quotes and let them read their variables or arguments themselves.',
  );
}
