// Tells from the text alone that a rule cannot cover a line, which spares a guard from loading the reader.
// A property test compares this with the reader.
import type { CommandRule } from '../model/shell-line.ts';
import { FILE_PROGRAMS } from './shell/program-lists.ts';

/** Without these characters, every program that a line runs is spelled out in it. A regex would cost more to compile. */
const HIDING = '\\$`{(*?[';

/** The line in lower case and without quotes, unless it may hide a name. */
export function spelledOut(line: string): string | undefined {
  if (line.includes('xargs') || [...HIDING].some((character) => line.includes(character))) return undefined;
  return line.replaceAll('"', '').replaceAll("'", '').toLowerCase();
}

export function mayRun(spelled: string, rule: CommandRule): boolean {
  if (rule.kind !== 'command') return true;
  const program = /^[\w-]+(?= |$)/.exec(rule.pattern)?.[0];
  return program === undefined || spelled.includes(program.toLowerCase());
}

export function mayNameFile(spelled: string): boolean {
  if (spelled.includes('<') || spelled.includes('>')) return true;
  // find names files only with -delete.
  const programs = [...FILE_PROGRAMS.split(' '), '-delete'];
  // Each part of a word counts, for `/bin/cat` and `cat.exe`.
  return spelled
    .split(/[^\w.-]+/)
    .some((word) => programs.includes(word) || programs.includes(word.split('.', 1)[0] ?? ''));
}
