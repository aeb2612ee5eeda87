import { type Arg, listed, literalArg, programName } from './arg.ts';
import { excerpt, Unreadable } from './limits.ts';
import { type Input, literalScript, type Step } from './step.ts';

const SHELLS = 'sh bash dash ash zsh ksh mksh fish csh tcsh';

/** Options that change neither how text is read nor which files are. */
const PLAIN_OPTION = /^(?:-[celuxvnfso]+|\+[eux]+|--login|--norc|--noprofile|pipefail|errexit|nounset|xtrace)$/;
const STREAM = /^\/(?:dev\/stdin|dev\/fd\/|proc\/[^/]+\/fd\/)/;

type Invocation = { letters: string; operands: Arg[]; unusual?: Arg };

/** What a shell, or a builtin that takes shell text, runs. */
export function shellStep(program: Arg, args: Arg[], input: Input): Step | undefined {
  const name = programName(program);
  if (listed(SHELLS, name)) return invocationStep(name, args, input);
  const operands = args[0]?.text === '--' ? args.slice(1) : args;
  const [first] = operands;
  if (!first) return undefined;
  switch (name) {
    case 'eval':
      return { scripts: [literalScript(name, operands)], carrier: true };
    case 'trap':
      return operands.length > 1 && !first.text.startsWith('-')
        ? { scripts: [literalScript(name, [first])] }
        : undefined;
    case 'alias':
      return { scripts: operands.filter(isDefinition).map((arg) => literalScript(name, [arg]).replace(/^[^=]*=/, '')) };
    case 'source':
    case '.':
      return STREAM.test(first.text) ? inputStep(name, first, input) : undefined;
    default:
      return undefined;
  }
}

function isDefinition(arg: Arg): boolean {
  return arg.text.includes('=');
}

function invocationStep(name: string, args: Arg[], input: Input): Step | undefined {
  if (args[0]?.text === '--version' || args[0]?.text === '--help') return undefined;
  const { letters, operands, unusual } = readInvocation(args);
  const [first] = operands;
  if (letters.includes('c')) {
    let opaque = unusual && `it starts ${name} with ${excerpt(unusual.source)}`;
    if (!listed('sh bash dash', name)) opaque = `${name} does not read text as bash does`;
    return {
      scripts: [literalScript(`${name} -c`, operands.slice(0, 1))],
      posix: name !== 'bash',
      carrier: true,
      opaque,
    };
  }
  if (!first || letters.includes('s')) return inputStep(name, undefined, input);
  if (STREAM.test(first.text)) return inputStep(name, first, input);
  // A script is an ordinary command, and a rule that names the script holds however it is started.
  return first.kind === 'literal' && !letters.includes('n')
    ? { inner: operands, opaque: `it runs the script ${excerpt(first.source)}` }
    : undefined;
}

function readInvocation(args: Arg[]): Invocation {
  const invocation: Invocation = { letters: '', operands: [] };
  let values = 0;
  for (const [at, arg] of args.entries()) {
    const { text } = arg;
    if (values > 0) values--;
    else if (text === '--' || text === '-') return { ...invocation, operands: args.slice(at + 1) };
    else if (text.startsWith('--')) values = listed('--rcfile --init-file', text) ? 1 : 0;
    else if (/^[-+]/.test(text)) {
      invocation.letters += text;
      values = text.replace(/[^oO]/g, '').length;
    } else return { ...invocation, operands: args.slice(at) };
    if (!PLAIN_OPTION.test(text)) invocation.unusual ??= arg;
  }
  return invocation;
}

/** A shell that reads its commands from `stream`, or else from standard input. */
export function inputStep(name: string, stream: Arg | undefined, input: Input): Step | undefined {
  const isStandardInput = !stream || /(?:stdin|\/0)$/.test(stream.text);
  if (isStandardInput && input.kind === 'file') return undefined;
  if (isStandardInput && input.kind === 'text') {
    // A command in the text can consume part of the text, which changes how the rest is read.
    const opaque = `it feeds commands to ${name} on standard input; run them directly`;
    return { scripts: [literalScript(name, [literalArg(input.text)])], opaque };
  }
  throw new Unreadable(
    `\`${name}\` reads its commands from a pipe, so they cannot be seen. Run the commands directly, or save them to a script and run that.`,
  );
}

/** The standard input that `< target` gives. */
export function fileInput(target: string): Input {
  return STREAM.test(target) ? { kind: 'unseen' } : { kind: 'file' };
}
