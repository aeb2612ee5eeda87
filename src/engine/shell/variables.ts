import { type Arg, listed } from './arg.ts';
import { excerpt } from './limits.ts';
import { parseOptions } from './options.ts';

const SETTERS = 'export declare typeset local readonly let unset mapfile readarray getopts alias hash enable';

const CAPITALS = 'FILE DIR LINE NAME';
/** Lower-case names that programs read, or that zsh ties to a variable such as PATH. */
const SPECIAL =
  /^(?:(?:f|cd|man|mail|module_)?path|\w*_proxy|p?npm_\w*|histchars|auto_resume|prompt|commands|functions|aliases|options)$/;

/** A loop or `read` may set only a name that neither the shell nor a program gives a meaning to. */
export function loopVariableObjection(name: string): string | undefined {
  const isPlain = /^(?:[a-z_][a-z0-9_]*|[a-z]+[A-Z][A-Za-z0-9]*|[A-Z])$/.test(name) || listed(CAPITALS, name);
  if (isPlain && !SPECIAL.test(name)) return undefined;
  return `it sets the variable ${excerpt(name)}, which may change what later commands do; use a name such as f or line`;
}

/** Why a builtin counts as setting a variable or redefining a name. */
export function builtinObjection([program, ...args]: readonly Arg[]): string | undefined {
  const name = program?.text ?? '';
  if (listed(SETTERS, name)) return `it changes a variable or a name with ${name}`;
  if (name === 'read') return readObjection(args);
  if (name === 'printf') return printfObjection(args);
  return name === 'test' || name === '[' ? testObjection(args) : undefined;
}

function readObjection(args: Arg[]): string | undefined {
  const { options, operands, doubt } = parseOptions(args, {
    flags: '-r -s',
    valued: '-a -d',
    inOrder: true,
  });
  if (doubt || options.some((option) => !option.known)) return 'it gives read an option that may set any variable';
  const arrays = options.flatMap(({ name, value }) => (name === '-a' && value ? [value] : []));
  return [...arrays, ...operands].map((arg) => loopVariableObjection(arg.text)).find(Boolean);
}

function printfObjection(args: Arg[]): string | undefined {
  const ended = args[0]?.text === '--';
  const format = args[ended ? 1 : 0];
  if (!format) return undefined;
  if (format.kind !== 'literal')
    return "it gives printf a format that could set a variable; write printf '%s\\n' VALUE";
  const assigns = /%[^%a-zA-Z]*[hjlLtz]*n/.test(format.text.replaceAll('%%', ''));
  if (assigns || (!ended && format.text.startsWith('-v'))) return 'it sets a variable with printf';
  const takesNumbers = /%(?![-\d.]*[sbqc])/.test(format.text.replaceAll('%%', ''));
  if (!takesNumbers || args.slice(ended ? 2 : 1).every((arg) => /^-?[\d.]+$/.test(arg.text))) return undefined;
  return "zsh evaluates printf's numbers as arithmetic, which can run commands; use %s";
}

/** `test -v 'a[$(cmd)]'` runs the command, as `-t` does in zsh, so no two words may be able to become that pair. */
function testObjection(args: Arg[]): string | undefined {
  const loose = args.find((arg) => arg.several);
  if (loose) return `${excerpt(loose.source)} could become several words of the test; put it in double quotes`;
  const evaluates = args.some((arg, at) => {
    const next = args[at + 1];
    if (!next || !(arg.wild || arg.text === '-v' || arg.text === '-t')) return false;
    const harmless = arg.text === '-v' ? /^\w+$/ : /^(?:-[a-z]+|[!=<>)\]\d]+)$/;
    return next.kind !== 'literal' || !harmless.test(next.text);
  });
  return evaluates ? 'the test could evaluate a subscript, which can run commands' : undefined;
}
