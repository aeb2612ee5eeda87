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
    } else if (!take(/[pPdDnNgGhHxz=}]|[qQl]\d*/y)) return false;
    return take(/[ \t]*(?=[;}\n]|$)/y) !== undefined;
  };
  for (take(/[ \t\n;]*/y); at < script.length; take(/[ \t\n;]*/y)) {
    if (!takeAddress() || (take(/ *, */y) && !takeAddress())) return false;
    take(/ *!? */y);
    if (!takeCommand()) return false;
  }
  return true;
}

/**
 * Whether an awk program has no way to write or execute. Telling a regex from a division takes a whole parser, so
 * strings are set aside only where no slash or comment can hide a quote, and any `>` or `|` after a `print` counts.
 */
export function awkOnlyReads(program: string): boolean {
  if (/\\\r?\n/.test(program)) return false;
  const code = /[/#]/.test(program) ? program : withoutStrings(program);
  if (/system|getline|extension|@/.test(code)) return false;
  const printAt = code.indexOf('print');
  return printAt < 0 || !/[>|]/.test(code.slice(printAt).replace(/\|\||>=/g, ''));
}

function withoutStrings(program: string): string {
  return program.replace(/"(?:\\.|[^"\\\n])*"?/g, '""');
}
