// The form of an entry in programs.ts.
import type { OptionSyntax } from './options.ts';

export type Program = {
  /**
   * What it does to its operands. Without `use`, the entry only tells values from flags.
   * `valued` leaves out the options that `readOnly.valued` or a list of options that name a file already has.
   */
  files?: Operands;
  /** When it is in `group:inspect`. `always` means that no argument can make it write or execute. */
  readOnly?: 'always' | AllowList | DenyList;
  /** Options that, given alone, print its version and run nothing of the project's. */
  version?: string;
};

export type Operands = OptionSyntax & {
  /**
   * What happens to the operands. `remove` also changes what a folder contains.
   * `copy`, `move` and `link` write the last one, or a file inside it. `download` writes a file named after each URL.
   */
  use?: 'read' | 'edit' | 'remove' | 'copy' | 'move' | 'link' | 'download';
  /** The first operand is a pattern, a program or a mode, unless one of these options gives that. */
  firstUnless?: string;
  /** Options that make it edit its operands. */
  editing?: string;
  /** Options that make it read its operands. */
  reading?: string;
  /** Options that make it download its operands. */
  downloading?: string;
  /** Options whose value is the folder for downloads. */
  folder?: string;
  /** Options with which it touches no operand, unless one of the lists above says otherwise. */
  inert?: string;
  /** Options with which an edit also changes what a folder contains. */
  recursive?: string;
  /** Options whose value is a file that it reads, a glob of such files, or a file that it writes. */
  reads?: string;
  globs?: string;
  writes?: string;
  /** Options whose value names a file that it reads after an `@`. */
  readsAfterAt?: string;
  /** Options that take a value in only one of GNU and BSD. The files of both readings count. */
  maybeValued?: string;
  /** The second operand is its output. */
  writesSecond?: boolean;
};

/** A program that has writing options, of which every safe one is listed. Any other spelling is denied. */
export type AllowList = OptionSyntax & {
  /** The most operands that it only reads. */
  operands?: number;
  /** Options, one of which lifts that limit. */
  listing?: string;
  /** A regex that every operand must match. */
  operand?: string;
  /** Its options, for a program whose long ones have a single dash. */
  singleDash?: string;
  /** The language of the program text that it is given. */
  language?: 'sed' | 'awk';
};

/** A program with too many options to list. `flags` and `valued` only tell values and a real `--` apart. */
export type DenyList = OptionSyntax & {
  /** The options that write or execute; their abbreviations are denied too. */
  deny: string;
  /** It reads no option after `--`. Not every program stops there: `git blame -- --output=x a` writes x. */
  endsAtDashes?: boolean;
};
