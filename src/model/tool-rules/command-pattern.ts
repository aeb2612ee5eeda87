/** A `*` standing alone, which stands for any number of words. */
export const ANY_WORDS = '*';

/** Any other word is the list of literal texts between its stars: `--force*` is `['--force', '']`. */
export type PatternWord = typeof ANY_WORDS | readonly string[];

/** `problem` says why the text inside `Bash(...)` is malformed or can never match. */
export type ParsedPattern = { words: readonly PatternWord[]; problem?: string };

const WORD = /(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"\\])+/gs;
const QUOTED = /\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs;

/** `git:*` is the older spelling of `git *`. */
export function withoutColonStar(pattern: string): string {
  return pattern.replace(/:\*$/, ' *');
}

export function parsePattern(pattern: string): ParsedPattern {
  const text = withoutColonStar(pattern.trim());
  const problem = syntaxProblem(pattern.trim());
  if (problem) return { words: [], problem };
  return { words: (text.match(WORD) ?? []).map((word) => (word === '*' ? ANY_WORDS : splitAtStars(word))) };
}

function syntaxProblem(text: string): string | undefined {
  if (text === '' || text === ':*') return 'The pattern names no command. Write one, such as Bash(git push *).';
  const unquoted = text.replace(QUOTED, '_');
  if (/['"]/.test(unquoted)) return 'A quote in the pattern is never closed.';
  if (unquoted.includes('\\')) return 'The pattern ends in a backslash. Write \\\\ for a backslash itself.';
  const expandable = text.replace(QUOTED, (quoted) => (quoted.startsWith('"') ? quoted.replace(/\\./gs, '_') : '_'));
  if (/\$[\w{(@]|`/.test(expandable)) {
    return 'A pattern cannot name a variable or a substitution. Write a lone * in its place.';
  }
  if (/[|&;\n]/.test(unquoted)) {
    return 'Each command of a line is judged alone, so a pattern with |, &, ; or a line break never matches. Write one rule for each command.';
  }
  if (/[<>]/.test(unquoted)) {
    return 'A redirection is not one of the words of a command, so a pattern with < or > never matches. Leave it out.';
  }
  if (/[()]/.test(unquoted)) return 'A parenthesis in a pattern needs quotes around it.';
  if (/\{[^\s{},]*,[^\s{}]*\}/.test(unquoted)) {
    return 'A pattern has no {a,b} alternatives. Write one rule for each, or quote the braces to match them as text.';
  }
  if (/^[A-Za-z_]\w*=/.test(unquoted)) {
    return "A pattern starts with the program's name. Leave out the variable in front of it.";
  }
  return undefined;
}

function splitAtStars(word: string): string[] {
  const texts: string[] = [];
  let text = '';
  let quote = '';
  for (let at = 0; at < word.length; at++) {
    const char = word.charAt(at);
    if (char === '\\' && isEscape(word.charAt(at + 1), quote)) text += word.charAt(++at);
    else if (char === quote) quote = '';
    else if (quote === '' && (char === '"' || char === "'")) quote = char;
    else if (char !== '*') text += char;
    else {
      texts.push(text);
      text = '';
    }
  }
  return [...texts, text];
}

function isEscape(next: string, quote: string): boolean {
  return next === '*' || quote === '' || (quote === '"' && '"\\$`'.includes(next));
}
