import type { ParameterExpansionPart, Redirection, SyntaxNode, Word, WordPart } from 'unbash';
import { listed } from './arg.ts';
import { excerpt } from './limits.ts';
import { loopVariableObjection } from './variables.ts';
import { wordText } from './words.ts';

/** Bash evaluates a variable in arithmetic as more arithmetic, in which `a[$(cmd)]` runs the command. */
const ARITHMETIC = 'it does arithmetic on more than plain numbers, which can set variables and run commands';

export function redirectObjection(redirect: Redirection): string | undefined {
  if (redirect.descriptor?.type === 'FileDescriptorVariable') return `it sets the variable ${redirect.descriptor.name}`;
  if (redirect.type !== 'Redirect' || redirect.operator === '<') return undefined;
  const target = redirect.target ? wordText(redirect.target) : '';
  const duplicates = redirect.operator.endsWith('&') && /^(?:\d+-?|-)$/.test(target);
  return duplicates || target === '/dev/null' ? undefined : `it redirects into ${excerpt(redirect.target?.text ?? '')}`;
}

/** Why a piece of syntax that is no command can still set a variable or run something unseen. */
export function syntaxObjection(node: SyntaxNode): string | undefined {
  switch (node.type) {
    case 'For':
    case 'Select':
      return loopVariableObjection(node.name.text);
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
      if (!listed('-eq -ne -lt -le -gt -ge', node.operator) || [node.left, node.right].every(isNumber))
        return undefined;
      return `${ARITHMETIC}; compare with [ "$a" ${node.operator} "$b" ]`;
    case 'TestUnary':
      if (node.operator === '-t') return isNumber(node.operand) ? undefined : ARITHMETIC;
      return node.operator === '-v' && !/^\w+$/.test(node.operand.text) ? ARITHMETIC : undefined;
    case 'ParameterExpansion':
      return parameterObjection(node);
    case 'Word':
    case 'DoubleQuoted':
    case 'BraceExpansion':
      return zshObjection(node.parts ?? [{ type: 'Literal', text: node.text }]);
    case 'HereDoc':
      return node.delimiter?.quoted ? undefined : zshObjection([{ type: 'Literal', text: node.body.text }]);
    case 'ExtendedGlob':
      return `it uses the extended glob ${excerpt(node.text)}, which can run commands in zsh`;
    default:
      return undefined;
  }
}

/** The client runs the user's own shell. To zsh, `$a[i]` is a subscript and `$~a` a glob, and both can run commands. */
function zshObjection(parts: readonly Pick<WordPart, 'type' | 'text'>[]): string | undefined {
  const bare = parts.map(({ type, text }) => (listed('Literal SimpleExpansion Glob', type) ? text : ' ')).join('');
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

function parameterObjection({ parameter, prefix, index, operation, text }: ParameterExpansionPart): string | undefined {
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
