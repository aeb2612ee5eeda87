// Lists the commands of a line. Plain lines are read here, and all others by parser.ts.
import { type Arg, inList, literalArg, programName, trustedName, UNKNOWN_TEXT, unquote } from './arg.ts';
import { whyUnsafeBuiltin } from './effects.ts';
import { adviceFor, type Budget, deeper, excerpt, LIMITS, spend, tooComplex, UnreadableError } from './limits.ts';
import type { Input, Unwrapped } from './shells.ts';
import { unwrap } from './wrappers.ts';

/** What parser.ts exports. It is loaded only for a line that needs it. */
export type Parser = { readScript(source: string, state: ParseState, depth: number): void };

/** One way to read a command: as typed, or with some wrappers peeled off. */
export type Form = { args: Arg[]; exceptable: boolean };

export type Command = {
  text: string;
  /** From the outside in. Syntax that has an effect of its own, such as `x=1`, is a command without any. */
  forms: Form[];
  /** Why no `except` rule applies. */
  unsafeReason?: string;
  /** Why `except` sees neither its innermost form nor what it runs. */
  opaqueReason?: string;
  /** It only runs commands that are listed after it. */
  onlyRunsScripts?: boolean;
  /** The `sh -c` or `find` that starts it. */
  parent?: Command;
};

/** `advice` is set if the reading stopped early; `commands` then has those before that point. */
export type ParsedLine = { commands: Command[]; advice?: string };

export type ParseState = {
  parser: () => Parser;
  /** Passed to the parser rather than imported by it, so that parser.cjs has no second copy of the wrappers. */
  addCommand: typeof addCommand;
  commands: Command[];
  /** The names of the line's own functions and aliases. */
  defined: Set<string>;
  budget: Budget;
  source: string;
  nesting: number;
  /** The script goes to a shell that need not be bash. */
  posix?: boolean;
  /** Applies to every command in the script. */
  unsafeReason?: string;
  parent?: Command;
};

/** Lists every command that a line can run. */
export function readCommands(line: string, parser: () => Parser): ParsedLine {
  const plain = plainCommands(line);
  // Outside the `try`, so that a missing parser is reported as such and not as an unreadable line.
  if (plain === undefined) parser();
  const state: ParseState = {
    parser,
    addCommand,
    commands: [],
    defined: new Set(),
    budget: { left: LIMITS.work },
    source: line,
    nesting: -1,
  };
  let advice: string | undefined;
  try {
    if (line.length > LIMITS.length) {
      throw new UnreadableError(
        `The line is longer than ${LIMITS.length} characters. Split it, or write long text with a file tool.`,
      );
    }
    if (line.includes(UNKNOWN_TEXT)) throw new UnreadableError('The line contains a NUL character. Remove it.');
    if (plain === undefined) parser().readScript(line, state, 0);
    for (const { text, args } of plain ?? []) {
      addCommand({ text, forms: [] }, args, { kind: 'unseen' }, deeper(state), 0);
    }
  } catch (error) {
    advice = adviceFor(error);
  }
  for (const command of state.commands) {
    const shadowed = command.forms.find(({ args }) => state.defined.has(args[0]?.text ?? ''))?.args[0];
    if (shadowed) command.unsafeReason ??= `the line defines its own ${excerpt(shadowed.text)}`;
  }
  return { commands: state.commands, advice };
}

/** Peels the wrappers off a command, then reads whatever the innermost program runs. */
function addCommand(command: Command, words: Arg[], input: Input, state: ParseState, depth: number): void {
  let args = words;
  let opaqueReason: string | undefined;
  let unwrapped: Unwrapped | undefined;
  for (let program = args[0]; program; program = args[0]) {
    if (command.forms.length > LIMITS.nesting) throw tooComplex();
    checkProgram(program);
    spend(state.budget, args.length);
    command.forms.push({ args, exceptable: !opaqueReason });
    unwrapped = unwrap(args, input);
    command.unsafeReason ??= unwrapped?.unsafeReason ?? whyUnsafeBuiltin(args);
    const isLocal = trustedName(program) !== programName(program);
    opaqueReason ??=
      unwrapped && isLocal ? `${excerpt(program.source)} is not the system's own program` : unwrapped?.opaqueReason;
    if (program.text === 'alias') {
      for (const arg of args.slice(1)) state.defined.add(arg.text.split('=', 1)[0] ?? '');
    }
    args = unwrapped?.inner ?? [];
  }
  command.opaqueReason = opaqueReason;
  command.onlyRunsScripts = unwrapped?.onlyRunsScripts && !opaqueReason;
  state.commands.push(command);
  const inner = { ...state, parent: command, unsafeReason: command.unsafeReason ?? opaqueReason };
  const posix = unwrapped?.posix ?? state.posix;
  for (const script of unwrapped?.scripts ?? []) state.parser().readScript(script, { ...inner, posix }, depth + 1);
  for (const started of unwrapped?.commands ?? []) {
    const text = started.map((arg) => arg.source).join(' ');
    addCommand(
      { text, forms: [], unsafeReason: inner.unsafeReason, parent: command },
      started,
      input,
      deeper(inner),
      depth + 1,
    );
  }
}

/** An expansion may give a program's folder, as in `"$VENV/bin/pytest"`, but not its name. */
function checkProgram(program: Arg): void {
  if (program.kind === 'literal' || !/[\0*?[\]]/.test(programName(program))) return;
  throw new UnreadableError(
    `The program's name comes from ${excerpt(program.source)}, which is known only when the line runs. Write the name out.`,
  );
}

const MAX_PLAIN_LINE_LENGTH = 1000;

/** Text in which no character means anything to a shell, bare or in quotes. */
const WORD = /(?:[\w./:,@%+=-]|'[^'\n]*'|"[^"$`\\!\n]*")+/.source;
/** A name, its arguments, any of the two redirections that write nothing, and then an operator or the end. */
const COMMAND = new RegExp(`(([\\w./-]+(?: ${WORD})*)(?: 2>/dev/null| 2>&1)*)(?: ?(?:&&|\\|\\|?|;) ?(?!$)|$)`, 'y');

/** After these, bash reads the rest of the command by other rules. */
const SYNTAX =
  'if then elif else fi for select while until do done case esac in function time coproc ' +
  'alias declare export let local readonly typeset eval';

/**
 * The commands of a plain line, or undefined for any other line.
 * Most lines are only words and pipes, and loading the parser would be half of what their guard costs.
 * A property test checks that this and the parser give the same result.
 */
export function plainCommands(line: string): { text: string; args: Arg[] }[] | undefined {
  if (line.length > MAX_PLAIN_LINE_LENGTH) return undefined;
  const commands: { text: string; args: Arg[] }[] = [];
  for (COMMAND.lastIndex = 0; COMMAND.lastIndex < line.length; ) {
    const [, text, words = ''] = COMMAND.exec(line) ?? [];
    const sources = words === unquote(words) ? words.split(' ') : (words.match(new RegExp(WORD, 'g')) ?? []);
    if (text === undefined || inList(SYNTAX, sources[0] ?? '')) return undefined;
    commands.push({ text, args: sources.map((source) => literalArg(unquote(source), source)) });
  }
  return commands;
}
