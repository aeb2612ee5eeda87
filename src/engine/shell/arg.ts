/** Marks the place of text that is known only when the line runs. No real argument holds a NUL. */
export const HOLE = '\0';

/** One word of a command, as far as it can be known without running the line. */
export type Arg = {
  /** The value without quotes. A glob keeps its wildcards; an expansion leaves a `HOLE`. */
  text: string;
  /** The word as it was typed, for messages. */
  source: string;
  kind: 'literal' | 'glob' | 'expanded';
  /** It may become any number of words. */
  several: boolean;
  /** It may turn out to be, or to bring along, any option. */
  wild: boolean;
};

export function literalArg(text: string): Arg {
  return { text, source: text, kind: 'literal', several: false, wild: false };
}

/** Whether a word that starts with `known`, and goes on with anything, could be any option. */
export function startsWild(known: string): boolean {
  return known === '' || (known.startsWith('-') && !/^--[^=]+=/.test(known));
}

const SYSTEM_FOLDER = /^(?:\/usr|\/usr\/local|\/opt\/homebrew)?\/bin\//;

/** The program that a first word may stand for. macOS and Windows find programs in any letter case. */
export function programName(arg: Arg): string {
  return arg.text
    .slice(arg.text.lastIndexOf('/') + 1)
    .toLowerCase()
    .replace(/\.exe$/, '');
}

/** The first word without a system folder. Any other folder stays, so a local `./ls` is not `ls`. */
export function trustedName(arg: Arg): string {
  const name = arg.text.replace(SYSTEM_FOLDER, '');
  return name.includes('/') ? arg.text : name;
}

/** Whether a list of names, separated by single spaces, holds this one. Lists stay strings to keep start-up short. */
export function listed(list: string | undefined, name: string): boolean {
  return list !== undefined && !name.includes(' ') && ` ${list} `.includes(` ${name} `);
}

/** Looks up a name from the line, which may well be `constructor`. */
export function entry<Value>(table: Readonly<Record<string, Value>>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
