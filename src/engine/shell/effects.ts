// Syntax that can write a file, set a variable or run a hidden command. No `except` rule applies to it.
import type { ParameterExpansionPart, Redirection, SyntaxNode, Word, WordPart } from 'unbash';
import { inList } from './arg.ts';
import { isPlainArithmetic } from './arithmetic.ts';
import { excerpt } from './limits.ts';
import type { Variables } from './scope.ts';
import { whyUnsafeVariable } from './variables.ts';
import { wordText } from './words.ts';

/** Bash evaluates a variable in arithmetic as more arithmetic, in which `a[$(cmd)]` runs the command. */
const ARITHMETIC = 'it does arithmetic on more than plain numbers, which can set variables and run commands';

/** As in `2>&1` and `>&-`, which name no file. */
export function namesDescriptor(operator: string, target: string): boolean {
  return operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target);
}

export function whyUnsafeRedirect(redirect: Redirection): string | undefined {
  if (redirect.descriptor?.type === 'FileDescriptorVariable') return `it sets the variable ${redirect.descriptor.name}`;
  if (redirect.type !== 'Redirect') return undefined;
  const target = redirect.target ? wordText(redirect.target) : '';
  if (redirect.operator === '<') {
    return inList('/dev/tcp/ /dev/udp/', target.slice(0, 9)) ? `it connects to ${excerpt(target)}` : undefined;
  }
  if (namesDescriptor(redirect.operator, target) || target === '/dev/null') return undefined;
  return `it redirects into ${excerpt(redirect.target?.text ?? '')}; let it print instead`;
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
export function whyUnsafeSyntax(node: SyntaxNode, variables: Variables, source: string): string | undefined {
  const isNumber = (word: Word | undefined): boolean => isNumberWord(word, variables);
  switch (node.type) {
    case 'For':
    case 'Select':
      return whyUnsafeVariable(node.name.text);
    case 'Function':
      return `it defines the function ${excerpt(node.name.text)}`;
    case 'Coproc':
      return 'it starts a coprocess, which sets a variable';
    case 'ArithmeticFor': {
      const parts = [node.initialize, node.test, node.update].map((part) =>
        part ? source.slice(part.pos, part.end) : '',
      );
      return parts.every((part) => isPlainArithmetic(part, variables, true)) ? undefined : ARITHMETIC;
    }
    case 'ArithmeticCommand':
      return isPlainArithmetic(node.body, variables, true) ? undefined : ARITHMETIC;
    case 'ArithmeticExpansion':
      return isPlainArithmetic(node.text.replace(/^\$\[|\]$|^\$/g, ''), variables) ? undefined : ARITHMETIC;
    case 'TestBinary':
      if (!inList('-eq -ne -lt -le -gt -ge', node.operator) || [node.left, node.right].every(isNumber))
        return undefined;
      return `${ARITHMETIC}; compare with [ "$a" ${node.operator} "$b" ]`;
    case 'TestUnary':
      if (node.operator === '-t') return isNumber(node.operand) ? undefined : ARITHMETIC;
      return node.operator === '-v' && !/^\w+$/.test(node.operand.text) ? ARITHMETIC : undefined;
    case 'ParameterExpansion':
      return whyUnsafeParameter(node, variables);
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
  if (!bare.includes('$') || ![...'[~=^'].some((character) => bare.includes(character))) return undefined;
  const found = /\$[+#]?(?:\w+|[@*])\[|\$[~=^]+\w/.exec(bare.replace(/\\./gs, ' '));
  return found
    ? `zsh evaluates ${excerpt(found[0])}, which can run commands; write \${name} or escape the $`
    : undefined;
}

function isNumberWord(word: Word | undefined, variables: Variables): boolean {
  return !word || isPlainArithmetic(word.text.replaceAll('"', ''), variables);
}

function whyUnsafeParameter(
  { parameter, prefix, index, operation, text }: ParameterExpansionPart,
  variables: Variables,
): string | undefined {
  const isNumber = (word: Word | undefined): boolean => isNumberWord(word, variables);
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
