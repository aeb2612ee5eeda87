// Builtins that can set a variable or run a hidden command. No `except` rule applies to them.
import { type Arg, inList, UNKNOWN_TEXT } from './arg.ts';
import { excerpt } from './limits.ts';
import { parseOptions } from './options.ts';
import { whyUnsafeVariable } from './variables.ts';

const SETTERS = 'export declare typeset local readonly let unset mapfile readarray getopts alias hash enable';

/** Why a builtin counts as setting a variable or redefining a name. */
export function whyUnsafeBuiltin([program, ...args]: readonly Arg[]): string | undefined {
  const name = program?.text ?? '';
  if (inList(SETTERS, name)) return `it changes a variable or a name with ${name}`;
  if (name === 'read') return whyUnsafeRead(args);
  if (name === 'printf') return whyUnsafePrintf(args);
  return name === 'test' || name === '[' ? whyUnsafeTest(args) : undefined;
}

function whyUnsafeRead(args: Arg[]): string | undefined {
  const { options, operands, ambiguous } = parseOptions(args, {
    flags: '-r -s',
    valued: '-a -d',
    inOrder: true,
  });
  if (ambiguous || options.some((option) => !option.known)) return 'it gives read an option that may set any variable';
  const arrays = options.filter(({ name }) => name === '-a').map(({ value }) => value);
  return [...arrays, ...operands].map((arg) => arg && whyUnsafeVariable(arg.text)).find(Boolean);
}

function isNumber({ text, hasOnlyNumbers }: Arg): boolean {
  return hasOnlyNumbers ? text === UNKNOWN_TEXT : /^-?[\d.]+$/.test(text);
}

function whyUnsafePrintf(args: Arg[]): string | undefined {
  const ended = args[0]?.text === '--';
  const format = args[ended ? 1 : 0];
  if (!format) return undefined;
  if (format.kind !== 'literal')
    return "it gives printf a format that could set a variable; write printf '%s\\n' VALUE";
  const assigns = /%[^%a-zA-Z]*[hjlLtz]*n/.test(format.text.replaceAll('%%', ''));
  if (assigns || (!ended && format.text.startsWith('-v'))) return 'it sets a variable with printf';
  const takesNumbers = /%(?![-\d.]*[sbqc])/.test(format.text.replaceAll('%%', ''));
  if (!takesNumbers || args.slice(ended ? 2 : 1).every(isNumber)) return undefined;
  return "zsh evaluates printf's numbers as arithmetic, which can run commands; use %s";
}

/** `test -v 'a[$(cmd)]'` runs the command, as `-t` does in zsh, so no two words may be able to become that pair. */
function whyUnsafeTest(args: Arg[]): string | undefined {
  const unquoted = args.find((arg) => arg.maySplit);
  if (unquoted) return `${excerpt(unquoted.source)} could become several words of the test; put it in double quotes`;
  const evaluates = args.some((arg, at) => {
    const next = args[at + 1];
    if (!next || !(arg.mayBeOption || arg.text === '-v' || arg.text === '-t')) return false;
    const harmless = arg.text === '-v' ? /^\w+$/ : /^(?:-[a-z]+|[!=<>)\]\d]+)$/;
    return next.kind !== 'literal' || !harmless.test(next.text);
  });
  return evaluates ? 'the test could evaluate a subscript, which can run commands' : undefined;
}
