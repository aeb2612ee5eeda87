/** One word for a POSIX shell, whatever the text holds. */
export function shellQuote(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Like `shellQuote`, but leaves a word that needs no quotes as it is. */
export function shellWord(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : shellQuote(text);
}

/** For use between a shell's double quotes. */
export function escapeInDoubleQuotes(text: string): string {
  return text.replace(/["$`\\]/g, '\\$&');
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** The source of a regex for a name in which `*` stands for any text. */
export function starsToRegex(glob: string): string {
  return glob.split(/\*+/).map(escapeRegex).join('.*');
}

export function matchesStars(glob: string, name: string): boolean {
  return glob.includes('*') ? new RegExp(`^${starsToRegex(glob)}$`, 's').test(name) : glob === name;
}

/** For a comment or a message, where a line break or a control character would end the line or hide text. */
export function oneLine(text: string): string {
  const pieces = text.split(/[\p{Cc}\u2028\u2029]/u).map((piece) => piece.trim());
  return pieces.filter((piece) => piece !== '').join(' ');
}
