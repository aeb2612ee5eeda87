import type { Command as CommandNode, Redirection, SyntaxNode } from 'unbash';
import { type Arg, HOLE, programName, trustedName } from './arg.ts';
import { isBashOnly, redirectObjection, syntaxObjection } from './effects.ts';
import { type Budget, excerpt, LIMITS, spend, tooComplex, Unreadable } from './limits.ts';
import type { Parser } from './parser.ts';
import { plainCommands } from './plain.ts';
import { checkReadable } from './readable.ts';
import { fileInput } from './shells.ts';
import type { Input, Step } from './step.ts';
import { unwrap } from './unwrap.ts';
import { builtinObjection } from './variables.ts';
import { hereDocText, toArgs, wordText } from './words.ts';

/** One way to read a command: as typed, or with some wrappers peeled off. */
export type Form = { args: Arg[]; exceptable: boolean };

export type Command = {
  text: string;
  /** From the outside in. Syntax that has an effect of its own, such as `x=1`, is a command without any. */
  forms: Form[];
  /** Why no `except` rule applies. */
  objection?: string;
  /** Why `except` sees neither its innermost form nor what it runs. */
  opaque?: string;
  /** It only runs commands that are listed after it. */
  carrier?: boolean;
  /** The `sh -c` or `find` that starts it. */
  parent?: Command;
};

/** `advice` is set if the reading stopped early; `commands` then holds those before that point. */
export type Reading = { commands: Command[]; advice?: string };

type ParseState = {
  parser: () => Parser;
  commands: Command[];
  /** The names of the line's own functions and aliases. */
  defined: Set<string>;
  budget: Budget;
  source: string;
  nesting: number;
  posix?: boolean;
  objection?: string;
  parent?: Command;
};

/** Lists every command that a line can run. */
export function readCommands(line: string, parser: () => Parser): Reading {
  const plain = plainCommands(line);
  // Out here, a parser that is missing is told as that, and not as a line that cannot be read.
  if (plain === undefined) parser();
  const state: ParseState = {
    parser,
    commands: [],
    defined: new Set(),
    budget: { left: LIMITS.work },
    source: line,
    nesting: -1,
  };
  let advice: string | undefined;
  try {
    if (line.length > LIMITS.length) {
      throw new Unreadable(
        `The line is longer than ${LIMITS.length} characters. Split it, or write long text with a file tool.`,
      );
    }
    if (line.includes(HOLE)) throw new Unreadable('The line holds a NUL character. Remove it.');
    if (plain === undefined) readScript(line, state, 0);
    else
      for (const { text, args } of plain) addCommand({ text, forms: [] }, args, { kind: 'unseen' }, deeper(state), 0);
  } catch (error) {
    // Any other error, such as a stack overflow in the parser, must not let the line through either.
    advice = (error instanceof Unreadable ? error : tooComplex()).message;
  }
  for (const command of state.commands) {
    const shadowed = command.forms.find(({ args }) => state.defined.has(args[0]?.text ?? ''))?.args[0];
    if (shadowed) command.objection ??= `the line defines its own ${excerpt(shadowed.text)}`;
  }
  return { commands: state.commands, advice };
}

function readScript(source: string, state: ParseState, depth: number): void {
  spend(state.budget, source.length);
  if ((source.match(/[$<>]\(|<</g)?.length ?? 0) > LIMITS.openers) throw tooComplex();
  visit(state.parser().parse(source), { ...state, source }, depth);
}

function deeper(state: ParseState): ParseState {
  if (state.nesting >= LIMITS.nesting) throw tooComplex();
  return { ...state, nesting: state.nesting + 1 };
}

function visit(node: SyntaxNode, outer: ParseState, depth: number): void {
  if (depth > LIMITS.depth) throw tooComplex();
  checkReadable(node, outer.source, outer.parser());
  let state = outer;
  let objection = syntaxObjection(node);
  if (state.posix && isBashOnly(node)) objection ??= 'it gives sh syntax that only bash reads this way; use bash -c';
  if (node.type === 'Script') state = { ...deeper(state), source: node.source ?? state.source };
  else if (node.type === 'Function') state.defined.add(node.name.value);
  else if (node.type === 'Command') readSimpleCommand(node, state, depth);
  else if (node.type === 'Redirected') {
    objection = node.redirects.map(redirectObjection).find(Boolean);
    state = { ...state, objection: state.objection ?? objection };
  }
  if (objection) {
    state.commands.push({ text: state.source.slice(node.pos, node.end), forms: [], objection, parent: state.parent });
  }
  state.parser().forEachChild(node, (child) => visit(child, state, depth + 1));
}

function readSimpleCommand(node: CommandNode, state: ParseState, depth: number): void {
  const args = (node.name ? [node.name, ...node.args] : []).flatMap((word) => toArgs(word, state.budget));
  const assignment = node.prefix
    .filter((item) => item.type === 'Assignment')
    // In `IFS= read -r line` the variable reaches nothing but read.
    .find(({ name, index }) => !(name === 'IFS' && !index && args[0]?.text === 'read'));
  const objection = assignment
    ? `it sets the variable ${assignment.name}`
    : node.redirects.map(redirectObjection).find(Boolean);
  const command: Command = {
    text: state.source.slice(node.pos, node.end),
    forms: [],
    objection: objection ?? state.objection,
    parent: state.parent,
  };
  addCommand(command, args, standardInput(node.redirects), state, depth);
}

function standardInput(redirects: readonly Redirection[]): Input {
  const last = redirects.findLast(({ descriptor, operator }) =>
    descriptor ? descriptor.type === 'FileDescriptor' && descriptor.value === 0 : operator.startsWith('<'),
  );
  if (last?.type === 'HereDoc') return { kind: 'text', text: hereDocText(last) };
  if (!last?.target || last.operator.endsWith('&')) return { kind: 'unseen' };
  return last.type === 'HereString' ? { kind: 'text', text: wordText(last.target) } : fileInput(wordText(last.target));
}

/** Peels the wrappers off a command, then reads whatever the innermost program runs. */
function addCommand(command: Command, words: Arg[], input: Input, state: ParseState, depth: number): void {
  let args = words;
  let opaque: string | undefined;
  let step: Step | undefined;
  for (let program = args[0]; program; program = args[0]) {
    if (command.forms.length > LIMITS.nesting) throw tooComplex();
    checkProgram(program);
    spend(state.budget, args.length);
    command.forms.push({ args, exceptable: !opaque });
    step = unwrap(args, input);
    command.objection ??= step?.objection ?? builtinObjection(args);
    const isLocal = trustedName(program) !== programName(program);
    opaque ??= step && isLocal ? `${excerpt(program.source)} is not the system's own program` : step?.opaque;
    if (program.text === 'alias') for (const arg of args.slice(1)) state.defined.add(arg.text.split('=', 1)[0] ?? '');
    args = step?.inner ?? [];
  }
  command.opaque = opaque;
  command.carrier = step?.carrier && !opaque;
  state.commands.push(command);
  const inner = { ...state, parent: command, objection: command.objection ?? opaque };
  const posix = step?.posix ?? state.posix;
  for (const script of step?.scripts ?? []) readScript(script, { ...inner, posix }, depth + 1);
  for (const started of step?.commands ?? []) {
    const text = started.map((arg) => arg.source).join(' ');
    addCommand(
      { text, forms: [], objection: inner.objection, parent: command },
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
  throw new Unreadable(
    `The program's name comes from ${excerpt(program.source)}, which is known only when the line runs. Write the name out.`,
  );
}
