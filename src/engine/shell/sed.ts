// Reads a sed script: whether it only prints, and which files its commands name.

export type SedFile = { name: string; access: 'edit' | 'read' };

/** Whether a script is made only of commands that print or edit the stream. `w`, `W` and `e` are not among them. */
export function sedOnlyReads(script: string): boolean {
  return readSed(script).onlyReads;
}

/** The files of `w`, `W`, `r`, `R` and the flag `w` of `s`, up to the first command that is not known. */
export function sedFiles(script: string): SedFile[] {
  return [...'wWrR'].some((letter) => script.includes(letter)) ? readSed(script).files : [];
}

function readSed(script: string): { onlyReads: boolean; files: SedFile[] } {
  const files: SedFile[] = [];
  let onlyReads = true;
  let at = 0;
  const take = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    const found = pattern.exec(script)?.[0];
    at += found?.length ?? 0;
    return found;
  };
  /** Moves past the closing delimiter. In a regex, a bracket expression may contain the delimiter. */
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
  /** A file's name, like the text of `a` or `e`, runs to the end of the line. */
  const takeOtherCommand = (): boolean => {
    onlyReads = false;
    const command = take(/[wWrR].*/y);
    if (command === undefined) return take(/[aice](?:\\\n|.)*|#.*/y) !== undefined;
    files.push({ name: command.slice(1).trimStart(), access: /^w/i.test(command) ? 'edit' : 'read' });
    return true;
  };
  const takeCommand = (): boolean => {
    if (take(/\{/y)) return true;
    const [name, delimiter] = take(/[sy][/|#,:@!%_~;]/y) ?? '';
    if (delimiter) {
      if (!takeUpTo(delimiter, name === 's') || !takeUpTo(delimiter, false)) return false;
      take(/[gpiImM\d]*/y);
    } else if (!take(/[pPdDnNgGhHxz=}]|[qQl]\d*|[:btT] *\w*/y)) return takeOtherCommand();
    return take(/[ \t]*(?=[;}\n]|$)/y) !== undefined || (name === 's' && take(/[ \t]*(?=w)/y) !== undefined);
  };
  for (take(/[ \t\n;]*/y); at < script.length; take(/[ \t\n;]*/y)) {
    if (!takeAddress() || (take(/ *, */y) && !takeAddress())) return { onlyReads: false, files };
    take(/ *!? */y);
    if (!takeCommand()) return { onlyReads: false, files };
  }
  return { onlyReads, files };
}
