// Syntax and builtins that can write a file, set a variable or run a hidden command. No `except` rule applies to them.
import type { ParameterExpansionPart, Redirection, SyntaxNode, Word, WordPart } from 'unbash';
import { type Arg, inList } from './arg.ts';
import { excerpt } from './limits.ts';
import { parseOptions } from './options.ts';
import { wordText } from './words.ts';

/** Bash evaluates a variable in arithmetic as more arithmetic, in which `a[$(cmd)]` runs the command. */
const ARITHMETIC = 'it does arithmetic on more than plain numbers, which can set variables and run commands';

export function whyUnsafeRedirect(redirect: Redirection): string | undefined {
  if (redirect.descriptor?.type === 'FileDescriptorVariable') return `it sets the variable ${redirect.descriptor.name}`;
  if (redirect.type !== 'Redirect' || redirect.operator === '<') return undefined;
  const target = redirect.target ? wordText(redirect.target) : '';
  const duplicates = redirect.operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target);
  return duplicates || target === '/dev/null' ? undefined : `it redirects into ${excerpt(redirect.target?.text ?? '')}`;
}

/**
 * Syntax that is judged by its parts, or by the node around it.
 * A node type that a new unbash adds is a type error until it is here or in the switch below. Look at `isBashOnly` then too.
 */
// biome-ignore format: a list of names
const NO_EFFECT_OF_ITS_OWN = {
  AndOr: true, AnsiCQuoted: true, ArithmeticBinary: true, ArithmeticCommandExpansion: true, ArithmeticGroup: true,
  ArithmeticTernary: true, ArithmeticUnary: true, ArithmeticWord: true, ArrayValue: true, Assignment: true,
  BraceGroup: true, Case: true, CaseItem: true, CaseModification: true, Command: true, CommandExpansion: true,
  CompoundList: true, Default: true, Elif: true, FileDescriptor: true, FileDescriptorVariable: true, Glob: true,
  HereDocBody: true, HereDocDelimiter: true, HereString: true, If: true, Literal: true, LocaleString: true,
  Names: true, Negation: true, Pipeline: true, ProcessSubstitution: true, Redirect: true, Redirected: true,
  Remove: true, Replace: true, Script: true, SimpleExpansion: true, SingleQuoted: true, Slice: true, Statement: true,
  Subshell: true, TestCommand: true, TestGroup: true, TestLogical: true, TestNot: true, Time: true, Transform: true,
  Unknown: true, While: true,
} as const;

/** Why a piece of syntax that is not a command can still set a variable or run something unseen. */
export function whyUnsafeSyntax(node: SyntaxNode): string | undefined {
  switch (node.type) {
    case 'For':
    case 'Select':
      return whyUnsafeVariable(node.name.text);
    case 'Function':
      return `it defines the function ${excerpt(node.name.text)}`;
    case 'Coproc':
      return 'it starts a coprocess, which sets a variable';
    case 'ArithmeticFor':
      return ARITHMETIC;
    case 'ArithmeticCommand':
      return isPlainArithmetic(node.body) ? undefined : ARITHMETIC;
    case 'ArithmeticExpansion':
      return isPlainArithmetic(node.text.replace(/^\$\[|\]$|^\$/g, '')) ? undefined : ARITHMETIC;
    case 'TestBinary':
      if (!inList('-eq -ne -lt -le -gt -ge', node.operator) || [node.left, node.right].every(isNumber))
        return undefined;
      return `${ARITHMETIC}; compare with [ "$a" ${node.operator} "$b" ]`;
    case 'TestUnary':
      if (node.operator === '-t') return isNumber(node.operand) ? undefined : ARITHMETIC;
      return node.operator === '-v' && !/^\w+$/.test(node.operand.text) ? ARITHMETIC : undefined;
    case 'ParameterExpansion':
      return whyUnsafeParameter(node);
    case 'Word':
    case 'DoubleQuoted':
    case 'BraceExpansion':
      return whyUnsafeInZsh(node.parts ?? [{ type: 'Literal', text: node.text }]);
    case 'HereDoc':
      return node.delimiter?.quoted ? undefined : whyUnsafeInZsh([{ type: 'Literal', text: node.body.text }]);
    case 'ExtendedGlob':
      return `it uses the extended glob ${excerpt(node.text)}, which can run commands in zsh`;
    default:
      return NO_EFFECT_OF_ITS_OWN[node.type] ? undefined : `it uses syntax that is not known (${node.type})`;
  }
}

/** Claude Code runs the user's own shell. To zsh, `$a[i]` is a subscript and `$~a` a glob, and both can run commands. */
function whyUnsafeInZsh(parts: readonly Pick<WordPart, 'type' | 'text'>[]): string | undefined {
  const bare = parts.map(({ type, text }) => (inList('Literal SimpleExpansion Glob', type) ? text : ' ')).join('');
  const found = /\$[+#]?(?:\w+|[@*])\[|\$[~=^]+\w/.exec(bare.replace(/\\./gs, ' '));
  return found
    ? `zsh evaluates ${excerpt(found[0])}, which can run commands; write \${name} or escape the $`
    : undefined;
}

function isPlainArithmetic(text: string): boolean {
  return /^[\d\s+\-*/%()<>=!&|^?:,]*$/.test(text.replace(/\$[?#]|\$\{#\w+(?:\[@\])?\}/g, '0'));
}

function isNumber(word: Word | undefined): boolean {
  return !word || isPlainArithmetic(word.text.replaceAll('"', ''));
}

function whyUnsafeParameter({ parameter, prefix, index, operation, text }: ParameterExpansionPart): string | undefined {
  if (prefix === '!' || operation?.type === 'Transform')
    return `${excerpt(text)} evaluates a value, which can run commands`;
  if (index?.text !== '@' && !isNumber(index)) return ARITHMETIC;
  if (operation?.type === 'Slice' && ![operation.offset, operation.length].every(isNumber)) return ARITHMETIC;
  return operation?.type === 'Default' && operation.operator.endsWith('=')
    ? `it sets the variable ${parameter}`
    : undefined;
}

/** Syntax that a plain `sh` reads differently: to dash, `[[ a > b ]]` writes b, and `ls &>/dev/null rm x` runs rm. */
export function isBashOnly(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'AnsiCQuoted':
    case 'LocaleString':
    case 'ArithmeticCommand':
    case 'BraceExpansion':
    case 'TestCommand':
    case 'HereDoc':
    case 'Time':
    case 'Select':
      return true;
    case 'ArithmeticExpansion':
      return node.text.startsWith('$[');
    case 'ParameterExpansion':
      return node.text.includes("'");
    case 'FileDescriptor':
      return node.end - node.pos > 1;
    case 'Redirect':
      return node.operator.startsWith('&');
    default:
      return false;
  }
}

const SETTERS = 'export declare typeset local readonly let unset mapfile readarray getopts alias hash enable';

const CAPITALS = 'FILE DIR LINE NAME';
/** Lower-case names that programs read, or that zsh ties to a variable such as PATH. */
const SPECIAL =
  /^(?:(?:f|cd|man|mail|module_)?path|\w*_proxy|p?npm_\w*|histchars|auto_resume|prompt|commands|functions|aliases|options)$/;

/** A loop or `read` may set only a name that neither the shell nor a program gives a meaning to. */
function whyUnsafeVariable(name: string): string | undefined {
  const isPlain = /^(?:[a-z_][a-z0-9_]*|[a-z]+[A-Z][A-Za-z0-9]*|[A-Z])$/.test(name) || inList(CAPITALS, name);
  if (isPlain && !SPECIAL.test(name)) return undefined;
  return `it sets the variable ${excerpt(name)}, which may change what later commands do; use a name such as f or line`;
}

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

function whyUnsafePrintf(args: Arg[]): string | undefined {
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
