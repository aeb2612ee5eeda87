// These run for every guarded command, and avoid regexes, each of which takes a new process about 0.1 ms to compile.

/** Marks the place of text that is known only when the line runs. No real argument contains a NUL. */
export const UNKNOWN_TEXT = '\0';

/** One word of a command, as far as it can be known without running the line. */
export type Arg = {
  /** The value without quotes. A glob keeps its wildcards; an expansion leaves a `UNKNOWN_TEXT`. */
  text: string;
  /** The word as it was typed, for messages. */
  source: string;
  kind: 'literal' | 'glob' | 'expanded';
  /** It may become any number of words. */
  maySplit: boolean;
  /** It may be any option, or split into words of which one is. */
  mayBeOption: boolean;
  /** Each unknown part is a number. */
  hasOnlyNumbers?: boolean;
  /** It is one of the files of this glob, as the variable of `for f in *.ts` is, or the `{}` of `find`. */
  glob?: string;
};

export function literalArg(text: string, source = text): Arg {
  return { text, source, kind: 'literal', maySplit: false, mayBeOption: false };
}

/** Removes the quotes from a word that has no escape and no expansion. */
export function unquote(word: string): string {
  return word.includes("'") || word.includes('"') ? word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2') : word;
}

/** Whether a word that starts with `known`, and goes on with anything, could be any option. */
export function mayStartOption(known: string): boolean {
  return known === '' || (known.startsWith('-') && !/^--[^=]+=/.test(known));
}

const SYSTEM_FOLDERS = ['/bin/', '/usr/bin/', '/usr/local/bin/', '/opt/homebrew/bin/'];

/** The program that a first word may stand for. macOS and Windows find programs in any letter case. */
export function programName(arg: Arg): string {
  const name = arg.text.slice(arg.text.lastIndexOf('/') + 1).toLowerCase();
  return name.length > 4 && inList('.exe .cmd .bat', name.slice(-4)) ? name.slice(0, -4) : name;
}

/** A command's key in the table of what programs do to their operands. Only git has an entry for each subcommand. */
export function programKey(name: string, subcommand: string | undefined): string {
  return name === 'git' ? `git ${subcommand}` : name;
}

/** The first word without a system folder. Any other folder stays, so a local `./ls` is not `ls`. */
export function trustedName(arg: Arg): string {
  const nameAt = arg.text.lastIndexOf('/') + 1;
  return SYSTEM_FOLDERS.includes(arg.text.slice(0, nameAt)) ? arg.text.slice(nameAt) : arg.text;
}

/** Whether a list of names, separated by single spaces, contains this one. Lists stay strings to keep start-up short. */
export function inList(list: string | undefined, name: string): boolean {
  return list !== undefined && !name.includes(' ') && ` ${list} `.includes(` ${name} `);
}
