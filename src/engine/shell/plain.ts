// Reads a line of only words and pipes, as most are. Loading the parser would be half of what their guard costs.
// A property test checks that this and the parser give the same result.
import { type Arg, inList, literalArg, mayStartOption, unquote } from './arg.ts';

const MAX_LENGTH = 1000;

/** Text in which no character but a bare `*` means anything to a shell. In double quotes, `\|` is those two characters. */
const WORD = /(?:[\w./:,@%+=~^*-]|'[^'\n]*'|"(?:[^"$`\\]|\\[^"$`\\\n])*")+/.source;
/** A name, its arguments, any of the two redirections that write nothing, and then an operator or the end. */
const COMMAND = new RegExp(`(([\\w./-]+(?: ${WORD})*)(?: 2>/dev/null| 2>&1)*)(?: ?(?:&&|\\|\\|?|;) ?(?!$)|$)`, 'y');

/** After these, bash reads the rest of the command by other rules. */
const SYNTAX =
  'if then elif else fi for select while until do done case esac in function time coproc ' +
  'alias declare export let local readonly typeset eval';

/** Words of the commands that change the folder or the branch. */
const MOVING = 'cd pushd popd switch checkout worktree eval';

function mayMove(args: readonly Arg[]): boolean {
  if (args.some(({ text }) => inList(MOVING, text))) return true;
  return args.some(({ text }) => text === 'branch') && args.some(({ text }) => /^-(?:\w*[mM]|-move)/.test(text));
}

/** Whether all that follows a command runs only if it succeeded, and in the same shell. */
function isChained(line: string, start: number, end: number): boolean {
  const isPiped = line.slice(0, start).trimEnd().endsWith('|') || line.slice(end).trimStart().startsWith('|');
  return !isPiped && !line.includes(';') && !line.includes('||');
}

function plainArg(source: string): Arg {
  const text = unquote(source);
  const beforeStar = source.includes('*') ? /^(?:[^'"*]|'[^']*'|"[^"]*")*(?=\*)/.exec(source)?.[0] : undefined;
  if (beforeStar === undefined) return literalArg(text, source);
  const mayBeOption = mayStartOption(unquote(beforeStar));
  return { text, source, kind: 'glob', maySplit: true, mayBeOption, hasOnlyNumbers: false };
}

/** The commands of a plain line, or undefined for any other line. */
export function plainCommands(line: string): { text: string; args: Arg[] }[] | undefined {
  if (line.length > MAX_LENGTH) return undefined;
  const commands: { text: string; args: Arg[] }[] = [];
  for (COMMAND.lastIndex = 0; COMMAND.lastIndex < line.length; ) {
    const start = COMMAND.lastIndex;
    const [, text, words = ''] = COMMAND.exec(line) ?? [];
    const sources = words === unquote(words) ? words.split(' ') : (words.match(new RegExp(WORD, 'g')) ?? []);
    if (text === undefined || inList(SYNTAX, sources[0] ?? '')) return undefined;
    const args = sources.map(plainArg);
    if (mayMove(args) && !isChained(line, start, start + text.length)) return undefined;
    commands.push({ text, args });
  }
  return commands;
}
