// What can still be said of a line that cannot be read as bash, PowerShell included.
import { ANY_WORDS, type PatternWord } from '../../model/tool-rules/command-pattern.ts';
import { getOwn } from '../../util/data.ts';
import { matchesParts } from '../../util/stars.ts';
import { type Arg, literalArg, programName, UNKNOWN_TEXT, unquote } from './arg.ts';
import type { Command } from './commands.ts';
import { fitsFlags } from './match.ts';
import { filesAt, type NamedFile } from './named-files.ts';
import { afterCd, movedTo, type Place, START } from './places.ts';
import { unwrap } from './wrappers.ts';

/** Every text in the line that could be a word, whatever its quotes and backslashes mean. */
export function roughWords(line: string): string[] {
  const bare = line.replace(/\\\r?\n|['"]/g, '');
  const texts = [bare.replaceAll('\\', ''), bare.replace(/\\[_nt]/g, ' '), bare.replaceAll('\\', '/')];
  const words = texts.flatMap((text) => [...text.split(/[\s\0;|&()<>`]+/), ...text.split(/[\s\0;|&()<>`{}[\],=$]+/)]);
  return [...new Set(words)];
}

/** Whether each literal word of the pattern is among the words, in any order. */
export function hasLiteralWords(pattern: readonly PatternWord[], words: readonly string[]): boolean {
  return pattern.every((wanted, at) => {
    if (wanted === ANY_WORDS) return true;
    if (at > 0 && /^-[A-Za-z]{2,}$/.test(wanted.join('*'))) {
      return [...wanted.join('').slice(1)].every((letter) => words.some((word) => fitsFlags([`-${letter}`], word)));
    }
    if (at > 0) return words.some((word) => fitsFlags(wanted, word));
    const name = wanted.join('*').split('/').at(-1)?.toLowerCase().split('*') ?? [];
    return words.some((word) => matchesParts(wanted, word) || matchesParts(name, programName(literalArg(word))));
  });
}

/** PowerShell's commands on files, as the programs that do the same. */
const CMDLETS: Readonly<Record<string, string>> = {
  'get-content': 'cat',
  gc: 'cat',
  type: 'cat',
  'select-string': 'grep',
  sls: 'grep',
  'set-content': 'tee',
  'add-content': 'tee',
  'clear-content': 'tee',
  'out-file': 'tee',
  'new-item': 'tee',
  'remove-item': 'rm',
  del: 'rm',
  'copy-item': 'cp',
  'move-item': 'mv',
  'set-location': 'cd',
};

function cmdletWords(name: string, args: Arg[]): Arg[] {
  const isValue = (at: number): boolean =>
    /^-(?:value|encoding|itemtype|tail|totalcount)$/i.test(args[at - 1]?.text ?? '');
  const operands = args.filter(({ text }, at) => !text.startsWith('-') && !isValue(at));
  // What follows the path of Set-Content is its text.
  return [literalArg(name), ...operands.slice(0, name === 'tee' ? 1 : undefined)];
}

/** A guess at the commands, for the files that they name: the words between two operators. */
export function roughCommands(line: string, isPowerShell: boolean): Command[] {
  const commands: Command[] = [];
  let places: readonly Place[] = [START];
  for (const [text] of line.matchAll(/(?:'[^'\n]*'|"[^"\n]*"|>&|[^;|&\n(){}])+/g)) {
    const tokens: string[] = text.match(/\d?>+&?|<+|(?:'[^']*'|"[^"]*"|[^\s<>])+/g) ?? [];
    const redirected: NamedFile[] = [];
    const words: Arg[] = [];
    for (const [at, token] of tokens.entries()) {
      const before = tokens[at - 1] ?? '';
      const spelled = isPowerShell ? unquote(token).replaceAll('\\', '/') : unquote(token);
      const arg = { ...literalArg(spelled.replace(/^\$.*/s, UNKNOWN_TEXT), token), maySplit: spelled.includes('*') };
      if (before === '<' || before.endsWith('>')) redirected.push({ arg, access: before === '<' ? 'read' : 'edit' });
      else if (!/^\d?[<>]/.test(token) && !/^\d?[<>]/.test(before)) words.push(arg);
    }
    const cmdlet = isPowerShell ? getOwn(CMDLETS, words[0]?.text.toLowerCase() ?? '') : undefined;
    const args = cmdlet ? cmdletWords(cmdlet, words.slice(1)) : words;
    commands.push({ text, forms: [{ args, exceptable: false }], places, redirected: filesAt(places, redirected) });
    places = afterCd(places, args) ?? places;
  }
  return commands;
}

/** A guess at the commands of these programs, wherever in the line they start, also inside quotes. */
export function roughStarts(line: string, programs: readonly string[]): Command[] {
  // `{}` is what xargs and find replace.
  const bare = line.replace(/['"]/g, '').replaceAll('`', '\n').replaceAll('{}', '$_');
  return roughCommands(bare, false).flatMap((command) => {
    const words = command.forms[0]?.args ?? [];
    const at = words.findIndex((word) => programs.includes(programName(word)));
    const program = words[at];
    if (!program) return [];
    const args = words.slice(at);
    // Git's own options stand before its subcommand.
    const peeled = programName(program) === 'git' ? unwrap(args, { kind: 'unseen' }, []) : undefined;
    const { inner = args, folders = [] } = peeled ?? {};
    return [
      { ...command, forms: [{ args: inner, exceptable: false }], places: folders.reduce(movedTo, command.places) },
    ];
  });
}
