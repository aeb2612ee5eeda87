/** Whether a sed script is made only of commands that print or edit the stream. `w`, `W` and `e` are none of them. */
export function sedOnlyReads(script: string): boolean {
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(script)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  /** Moves past the closing delimiter. In a regex, a bracket expression may hold the delimiter. */
  const takeUpTo = (delimiter: string, isRegex: boolean): boolean => {
    while (script[at] !== delimiter) {
      const next =
        isRegex && script[at] === '[' ? /\[\^?\]?(?:\[:[a-z]+:\]|\[(?![.:=])|[^[\]\n])*\]/y : /\\[^\nc]|[^\\\n]/y;
      if (!take(next)) return false;
    }
    at++;
    return true;
  };
  const takeAddress = (): boolean => {
    if (take(/\//y)) return takeUpTo('/', true) && take(/[IM]*/y) !== undefined;
    take(/[+~]?\d+(?:~\d+)?|\$/y);
    return true;
  };
  const takeCommand = (): boolean => {
    if (take(/\{/y)) return true;
    const [name, delimiter] = take(/[sy][/|#,:@!%_~;]/y) ?? '';
    if (delimiter) {
      if (!takeUpTo(delimiter, name === 's') || !takeUpTo(delimiter, false)) return false;
      take(/[gpiImM\d]*/y);
    } else if (!take(/[pPdDnNgGhHxz=}]|[qQl]\d*|[:btT] *\w*/y)) return false;
    return take(/[ \t]*(?=[;}\n]|$)/y) !== undefined;
  };
  for (take(/[ \t\n;]*/y); at < script.length; take(/[ \t\n;]*/y)) {
    if (!takeAddress() || (take(/ *, */y) && !takeAddress())) return false;
    take(/ *!? */y);
    if (!takeCommand()) return false;
  }
  return true;
}

/** Whether an awk program has no way to write or execute. Any `>` or `|` after a `print` counts as one. */
export function awkOnlyReads(program: string): boolean {
  if (/\\\r?\n/.test(program)) return false;
  const code = withoutLiterals(program);
  if (/system|getline|extension|@/.test(code)) return false;
  const printAt = code.indexOf('print');
  return printAt < 0 || !/[>|]/.test(code.slice(printAt).replace(/\|\||>=/g, ''));
}

/**
 * Blanks strings and regexes, up to the first comment or slash that awks could read in two ways.
 * From there on a quote proves nothing, so all the rest counts as code.
 */
function withoutLiterals(program: string): string {
  const string = /"(?:\\.|[^"\\\n])*"/y;
  const regex = /\/(?:\\.|\[\^?[^[\]/\\^\n][^[\]/\\\n]*\]|[^[/\\\n])+\//y;
  let code = '';
  let previous = ';';
  for (let at = 0; at < program.length; ) {
    const char = program.charAt(at);
    if (char === '#' || (char === '/' && !'(,~!{};&|'.includes(previous))) return code + program.slice(at);
    if (char === '"' || char === '/') {
      const literal = char === '"' ? string : regex;
      literal.lastIndex = at;
      if (!literal.test(program)) return code + program.slice(at);
      code += '""';
      at = literal.lastIndex;
    } else {
      code += char;
      at++;
    }
    if (char.trim()) previous = char;
  }
  return code;
}
