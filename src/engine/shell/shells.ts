// Shells, and the builtins that run shell text: eval, trap, alias and source.
import { type Arg, inList, literalArg, programName, UNKNOWN_TEXT } from './arg.ts';
import { excerpt, UnreadableError } from './limits.ts';

/** Where a command's standard input comes from. `unseen` is a pipe, or whatever the caller was given. */
export type Input = { kind: 'unseen' } | { kind: 'file' } | { kind: 'text'; text: string };

/** What a program that runs other commands does with its words. */
export type Unwrapped = {
  /** The same command with this program peeled off. */
  inner?: Arg[];
  /** The folders that it changes to first, in order. */
  folders?: Arg[];
  /** Commands of their own that it starts. */
  commands?: Arg[][];
  /** Shell text that it runs. */
  scripts?: string[];
  /** The scripts go to a shell that need not be bash. */
  posix?: boolean;
  /** It does nothing but run its scripts. */
  onlyRunsScripts?: boolean;
  /** Why `except` does not look through it. */
  opaqueReason?: string;
  /** Why `except` does not apply to it at all. */
  unsafeReason?: string;
};

/** The text that `runner` gets, which can be judged only if it is literal. */
export function literalScript(runner: string, args: readonly Arg[]): string {
  const text = args.map((arg) => arg.text).join(' ');
  if (args.every((arg) => arg.kind === 'literal') && !text.includes(UNKNOWN_TEXT)) return text;
  throw new UnreadableError(
    `\`${excerpt(runner)}\` is given text that is known only when the line runs. ` +
      'Run the commands directly, or put them in single quotes and let them read their variables or arguments themselves.',
  );
}

const SHELLS = 'sh bash dash ash zsh ksh mksh fish csh tcsh';

/** Options that change neither how text is read nor which files are. */
const PLAIN_OPTION = /^(?:-[celuxvnfso]+|\+[eux]+|--login|--norc|--noprofile|pipefail|errexit|nounset|xtrace)$/;
const STREAM = /^\/(?:dev\/stdin|dev\/fd\/|proc\/[^/]+\/fd\/)/;

type Invocation = { letters: string; operands: Arg[]; unusual?: Arg };

/** What a shell, or a builtin that takes shell text, runs. */
export function unwrapShell(program: Arg, args: Arg[], input: Input): Unwrapped | undefined {
  const name = programName(program);
  if (inList(SHELLS, name)) return unwrapInvocation(name, args, input);
  const operands = args[0]?.text === '--' ? args.slice(1) : args;
  const [first] = operands;
  if (!first) return undefined;
  switch (name) {
    case 'eval':
      return { scripts: [literalScript(name, operands)], onlyRunsScripts: true };
    case 'trap':
      return operands.length > 1 && !first.text.startsWith('-')
        ? { scripts: [literalScript(name, [first])] }
        : undefined;
    case 'alias':
      return { scripts: operands.filter(isDefinition).map((arg) => literalScript(name, [arg]).replace(/^[^=]*=/, '')) };
    case 'source':
    case '.':
      return STREAM.test(first.text) ? unwrapInput(name, first, input) : undefined;
    default:
      return undefined;
  }
}

function isDefinition(arg: Arg): boolean {
  return arg.text.includes('=');
}

function unwrapInvocation(name: string, args: Arg[], input: Input): Unwrapped | undefined {
  if (args[0]?.text === '--version' || args[0]?.text === '--help') return undefined;
  const { letters, operands, unusual } = readInvocation(args);
  const [first] = operands;
  if (letters.includes('c')) {
    let opaqueReason = unusual && `it starts ${name} with ${excerpt(unusual.source)}`;
    if (!inList('sh bash dash', name)) opaqueReason = `${name} does not read text as bash does`;
    return {
      scripts: [literalScript(`${name} -c`, operands.slice(0, 1))],
      posix: name !== 'bash',
      onlyRunsScripts: true,
      opaqueReason,
    };
  }
  if (!first || letters.includes('s')) return unwrapInput(name, undefined, input);
  if (STREAM.test(first.text)) return unwrapInput(name, first, input);
  // A script is an ordinary command, and a rule that names the script applies however it is started.
  return first.kind === 'literal' && !letters.includes('n')
    ? { inner: operands, opaqueReason: `it runs the script ${excerpt(first.source)}` }
    : undefined;
}

function readInvocation(args: Arg[]): Invocation {
  const invocation: Invocation = { letters: '', operands: [] };
  let values = 0;
  for (const [at, arg] of args.entries()) {
    const { text } = arg;
    if (values > 0) values--;
    else if (text === '--' || text === '-') return { ...invocation, operands: args.slice(at + 1) };
    else if (text.startsWith('--')) values = inList('--rcfile --init-file', text) ? 1 : 0;
    else if (/^[-+]/.test(text)) {
      invocation.letters += text;
      values = text.replace(/[^oO]/g, '').length;
    } else return { ...invocation, operands: args.slice(at) };
    if (!PLAIN_OPTION.test(text)) invocation.unusual ??= arg;
  }
  return invocation;
}

/** A shell that reads its commands from `stream`, or else from standard input. */
export function unwrapInput(name: string, stream: Arg | undefined, input: Input): Unwrapped | undefined {
  const isStandardInput = !stream || /(?:stdin|\/0)$/.test(stream.text);
  if (isStandardInput && input.kind === 'file') return undefined;
  if (isStandardInput && input.kind === 'text') {
    // A command in the text can consume part of the text, which changes how the rest is read.
    const opaqueReason = `it feeds commands to ${name} on standard input; run them directly`;
    return { scripts: [literalScript(name, [literalArg(input.text)])], opaqueReason };
  }
  throw new UnreadableError(
    `\`${name}\` reads its commands from a pipe, so they cannot be seen. Run the commands directly, or save them to a script and run that.`,
  );
}

/** The standard input that `< target` gives. */
export function fileInput(target: string): Input {
  return STREAM.test(target) ? { kind: 'unseen' } : { kind: 'file' };
}
