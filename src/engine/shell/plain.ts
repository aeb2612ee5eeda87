// Most lines are only words and pipes, and loading the parser would be half of what their guard costs.
// Any line that is not wholly of this small form goes to the parser. A property test holds the two to one result.
import { type Arg, listed } from './arg.ts';

const MAX_PLAIN_LINE_LENGTH = 1000;

/** Text in which no character means anything to a shell, bare or in quotes. */
const WORD = /(?:[\w./:,@%+=-]|'[^'\n]*'|"[^"$`\\!\n]*")+/.source;
/** A name, its arguments, any of the two redirections that write nothing, and then an operator or the end. */
const COMMAND = new RegExp(`(([\\w./-]+(?: ${WORD})*)(?: 2>/dev/null| 2>&1)*)(?: ?(?:&&|\\|\\|?|;) ?(?!$)|$)`, 'y');

/** After these, bash reads the rest of the command by other rules. */
const SYNTAX = `if then elif else fi for select while until do done case esac in function time coproc
  alias declare export let local readonly typeset eval`.replace(/\s+/g, ' ');

function literal(source: string): Arg {
  return { text: source.replace(/'([^']*)'|"([^"]*)"/g, '$1$2'), source, kind: 'literal', several: false, wild: false };
}

/** The commands of a plain line, or undefined for any other line. */
export function plainCommands(line: string): { text: string; args: Arg[] }[] | undefined {
  if (line.length > MAX_PLAIN_LINE_LENGTH) return undefined;
  const commands: { text: string; args: Arg[] }[] = [];
  for (COMMAND.lastIndex = 0; COMMAND.lastIndex < line.length; ) {
    const [, text, words = ''] = COMMAND.exec(line) ?? [];
    const sources = words.match(new RegExp(WORD, 'g')) ?? [];
    if (text === undefined || listed(SYNTAX, sources[0] ?? '')) return undefined;
    commands.push({ text, args: sources.map(literal) });
  }
  return commands;
}
