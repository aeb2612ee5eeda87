// Arithmetic that can run nothing: on numbers, and on variables that the line has set to one.
import type { Variables } from './scope.ts';

/** A substitution that prints one number: a count of standard input, or the time. */
const COUNT =
  /\$\((?:(?:[\w ./*=|,:@^~-]|'[^'\n]*'|"[\w ./*$-]*")+(?<!\|)\| *wc -[clmw]|wc -[clmw] *< *[\w./"$-]+|date \+%s)\)/g;
const ASSIGNING = /\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)/;

export function printsNumber(substitution: string): boolean {
  const mayCount = substitution.includes('wc ') || substitution.includes('date ');
  return mayCount && substitution.length < 500 && substitution.replace(COUNT, '') === '';
}

/** With `mayAssign`, it may also give such a variable another number. */
export function isPlainArithmetic(text: string, variables: Variables, mayAssign = false): boolean {
  // Next to other text, a value would become part of a name.
  if (/[\w})]\$|[})]\w/.test(text)) return false;
  const counted = text.length < 500 ? text.replace(COUNT, '0') : text;
  const bare = counted.replace(/\$[?#]|\$\{#\w+(?:\[@\])?\}/g, '0');
  if (!mayAssign && ASSIGNING.test(bare) && /[A-Za-z_]/.test(bare)) return false;
  const numbers = bare.replace(/\$\{(\w+)\}|\$?\b([A-Za-z_]\w*)/g, (found, braced?: string, name?: string) =>
    variables.get(braced ?? name ?? '')?.isNumber ? '0' : found,
  );
  return /^[\d\s+\-*/%()<>=!&|^?:,]*$/.test(numbers);
}
