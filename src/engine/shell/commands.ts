// Lists the commands of a line. Plain lines are read by plain.ts, and all others by parser.ts.

import type { FileUse, SandboxUse } from '../../model/shell-line.ts';
import { type Arg, inList, programName, trustedName, UNKNOWN_TEXT } from './arg.ts';
import { whyUnsafeBuiltin } from './builtins.ts';
import { adviceFor, type Budget, deeper, excerpt, LIMITS, spend, tooComplex, UnreadableError } from './limits.ts';
import { afterCd, afterSwitch, movedTo, type Place, START } from './places.ts';
import { plainCommands } from './plain.ts';
import { isSandboxProgram, namesSandbox, sandboxUse } from './sandbox.ts';
import { assign, type Flow, forgetVariables, NO_VARIABLES, newFlow, resume } from './scope.ts';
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
  /** Where its innermost form may run. */
  places: readonly Place[];
  /** Set if nothing of it acts before a program with the sandbox's name starts. */
  sandbox?: SandboxUse;
  /** The files of its redirections. */
  redirected?: FileUse[];
  /** What it runs is known only when the line runs. */
  isUnreadable?: boolean;
  /** That is because the name of its innermost form comes from an expansion. */
  hasUnknownName?: boolean;
};

export type ParsedLine = {
  commands: Command[];
  /** Set if some part could not be read. */
  advice?: string;
  /** The reading stopped early, and `commands` has only those before that point. */
  hasStopped?: boolean;
};

export type ParseState = {
  parser: () => Parser;
  /** Passed to the parser rather than imported by it, so that parser.cjs has no second copy of the wrappers. */
  addCommand: typeof addCommand;
  commands: Command[];
  /** How to rewrite each command that could not be read. */
  advice: string[];
  /** The user's own wrappers. */
  wrappers: readonly string[];
  flow: Flow;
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
export function readCommands(line: string, parser: () => Parser, wrappers: readonly string[] = []): ParsedLine {
  const plain = plainCommands(line);
  // Outside the `try`, so that a missing parser is reported as such and not as an unreadable line.
  if (plain === undefined) parser();
  const state: ParseState = {
    parser,
    addCommand,
    commands: [],
    advice: [],
    wrappers,
    flow: newFlow({ places: [START], variables: NO_VARIABLES }),
    defined: new Set(),
    budget: { left: LIMITS.work },
    source: line,
    nesting: -1,
  };
  let hasStopped = false;
  try {
    if (line.length > LIMITS.length) {
      throw new UnreadableError(
        `The line is longer than ${LIMITS.length} characters. Split it, or write long text with a file tool.`,
      );
    }
    if (line.includes(UNKNOWN_TEXT)) throw new UnreadableError('The line contains a NUL character. Remove it.');
    if (plain === undefined) parser().readScript(line, state, 0);
    for (const { text, args } of plain ?? []) {
      addCommand({ text, forms: [], places: state.flow.passed.places }, args, { kind: 'unseen' }, deeper(state), 0);
    }
  } catch (error) {
    // Throws again if the cause is a missing parser.
    parser();
    state.advice.push(adviceFor(error));
    hasStopped = true;
  }
  for (const command of state.commands) {
    const shadowed = command.forms.find(({ args }) => state.defined.has(args[0]?.text ?? ''))?.args[0];
    if (!shadowed) continue;
    command.unsafeReason ??= `the line defines its own ${excerpt(shadowed.text)}`;
    command.sandbox = undefined;
  }
  return { commands: state.commands, advice: state.advice[0], hasStopped };
}

/** Peels the wrappers off a command, then reads whatever the innermost program runs. */
function addCommand(command: Command, words: Arg[], input: Input, state: ParseState, depth: number): void {
  const folders: Arg[] = [];
  let args = words;
  let opaqueReason: string | undefined;
  let unwrapped: Unwrapped | undefined;
  for (let program = args[0]; program; program = args[0]) {
    if (command.forms.length > LIMITS.nesting) throw tooComplex();
    spend(state.budget, args.length);
    command.forms.push({ args, exceptable: !opaqueReason });
    const isSandbox = isSandboxProgram(program);
    if (isSandbox && !opaqueReason && !command.unsafeReason) {
      command.sandbox = sandboxUse(program, folders.reduce(movedTo, command.places), command.parent);
    }
    unwrapped = tryUnwrap(command, args, input, state);
    command.unsafeReason ??= unwrapped?.unsafeReason ?? whyUnsafeBuiltin(args);
    const isLocal = !isSandbox && trustedName(program) !== programName(program);
    opaqueReason ??=
      unwrapped && isLocal ? `${excerpt(program.source)} is not the system's own program` : unwrapped?.opaqueReason;
    if (program.text === 'alias') {
      for (const arg of args.slice(1)) state.defined.add(arg.text.split('=', 1)[0] ?? '');
    }
    for (const folder of unwrapped?.folders ?? []) folders.push(folder);
    args = unwrapped?.inner ?? [];
  }
  command.opaqueReason = opaqueReason;
  command.onlyRunsScripts = unwrapped?.onlyRunsScripts && !opaqueReason;
  command.places = folders.reduce(movedTo, command.places);
  state.commands.push(command);
  const isInShell = command.forms
    .slice(0, -1)
    .every((form) => inList('builtin command time', form.args[0]?.text ?? ''));
  const isEval = isInShell && command.forms.at(-1)?.args[0]?.text === 'eval';
  follow(command, folders, isInShell, state);
  const inner = { ...state, parent: command, unsafeReason: command.unsafeReason ?? opaqueReason };
  const ownShell = (): Flow => newFlow({ places: command.places, variables: NO_VARIABLES });
  const posix = unwrapped?.posix ?? state.posix;
  for (const script of unwrapped?.scripts ?? []) {
    state.parser().readScript(script, { ...inner, posix, flow: isEval ? state.flow : ownShell() }, depth + 1);
  }
  for (const started of unwrapped?.commands ?? []) {
    const text = started.map((arg) => arg.source).join(' ');
    addCommand(
      { text, forms: [], unsafeReason: inner.unsafeReason, parent: command, places: command.places },
      started,
      input,
      deeper({ ...inner, flow: ownShell() }),
      depth + 1,
    );
  }
}

/** A command that cannot be read does not stop the reading of the others. */
function tryUnwrap(command: Command, args: Arg[], input: Input, state: ParseState): Unwrapped | undefined {
  const advice = args[0] && whyNameIsUnknown(args[0]);
  try {
    if (advice === undefined) return unwrap(args, input, state.wrappers);
    command.hasUnknownName = true;
    state.advice.push(advice);
  } catch (error) {
    state.advice.push(adviceFor(error));
  }
  command.isUnreadable = true;
  command.unsafeReason ??= 'it cannot be read';
  return undefined;
}

/** After these, any variable may have another value. */
const RESETTING = 'source . trap declare typeset local readonly let unset mapfile readarray getopts';

/** Updates the shell's folder, branch and variables for a command. */
function follow(command: Command, folders: Arg[], isInShell: boolean, { flow, defined }: ParseState): void {
  const args = command.forms.at(-1)?.args ?? [];
  const name = args[0]?.text ?? '';
  resume(flow, flow.passed);
  const setsUnseen = command.unsafeReason !== undefined && inList('read printf test [', name) && whyUnsafeBuiltin(args);
  if (command.isUnreadable || setsUnseen || inList(RESETTING, name) || defined.has(name)) forgetVariables(flow);
  if (name === 'read' || name === 'export') {
    // In `read -alist` the name is attached to its option.
    for (const { text } of args.slice(1)) assign(flow, text.replace(/^-[rs]*a|=.*/gs, ''), undefined);
  }
  const { places, variables } = flow.passed;
  const moved = isInShell ? afterCd(places, args) : undefined;
  if (moved) flow.failed = { places: places.map((place) => ({ ...place, afterFailedCd: true })), variables };
  // The sandbox discards a change of branch.
  const after = moved ?? (namesSandbox(command) ? undefined : afterSwitch(places, folders, args));
  if (after) flow.passed = { places: after, variables };
}

/** An expansion may give a program's folder, as in `"$VENV/bin/pytest"`, but not its name. */
function whyNameIsUnknown(program: Arg): string | undefined {
  if (program.kind === 'literal' || !/[\0*?[\]]/.test(programName(program))) return undefined;
  return `The program's name comes from ${excerpt(program.source)}, which is known only when the line runs. Write the name out.`;
}
