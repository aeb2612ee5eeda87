// Tells from the text alone that a rule cannot cover a line, which spares a guard from loading the reader.
// A property test compares this with the reader.
import type { CommandRule } from '../model/shell-line.ts';

/** The programs and git subcommands of shell/operands.ts that can name a file, and find's `-delete`. */
export const FILE_PROGRAMS =
  '-delete . awk base64 bat blame cat cat-file checkout chgrp chmod chown cksum clean cmp column comm cp curl cut dd diff ' +
  'egrep expand fgrep fmt fold gawk grep gsed head hexdump install join jq less ln log mawk md5 md5sum mkdir more mv nl od ' +
  'paste perl restore rev rg rm rmdir sed sha1sum sha256sum sha512sum shasum show shred sort source sponge strings tac tail tee ' +
  'touch tree truncate uniq unlink wc wget xxd yq zcat zgrep';

/** Without these characters, every program that a line runs is spelled out in it. A regex would cost more to compile. */
const HIDING = '\\$`{(*?[';

/** The line in lower case and without quotes, unless it may hide a name. */
export function spelledOut(line: string): string | undefined {
  if (line.includes('xargs') || [...HIDING].some((character) => line.includes(character))) return undefined;
  return line.replaceAll('"', '').replaceAll("'", '').toLowerCase();
}

export function mayRun(spelled: string, rule: CommandRule): boolean {
  if (rule.kind !== 'command') return true;
  const program = /^[\w-]+(?= |$)/.exec(rule.pattern)?.[0];
  return program === undefined || spelled.includes(program.toLowerCase());
}

export function mayNameFile(spelled: string): boolean {
  if (spelled.includes('<') || spelled.includes('>')) return true;
  const programs = FILE_PROGRAMS.split(' ');
  // Each part of a word counts, for `/bin/cat` and `cat.exe`.
  return spelled
    .split(/[^\w.-]+/)
    .some((word) => programs.includes(word) || programs.includes(word.split('.', 1)[0] ?? ''));
}
