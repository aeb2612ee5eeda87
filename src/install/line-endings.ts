// With core.autocrlf, git gives every text file of a clone CRLF line endings, unless an attribute forbids it.

import { join } from 'node:path';
import { NOTICE_START, type OutputFile, plainFile } from '../output/file.ts';
import { toBytes } from '../util/decode.ts';
import { readEntry } from './entry.ts';
import { isInHooksFolder } from './registered.ts';

const ATTRIBUTES = '.gitattributes';

export function breaksWithCrlf({ path, content }: OutputFile): boolean {
  return /\.(ba|z)?sh$/.test(path) || toBytes(content).toString('latin1', 0, 2) === '#!';
}

/** A pattern for this path alone. A line has no room for blanks or quotes, so `?` stands for them. */
function patternOf(path: string): string {
  return `/${path.replace(/[\s"\\*[]/g, '?')}`;
}

/**
 * The attributes for the user's scripts in a project's folder. bylaw's own hooks carry theirs.
 * The file is no part of the compiled output, since the user may have one, which is then left alone.
 */
export function scriptAttributes(dir: string, files: readonly OutputFile[]): OutputFile[] {
  const scripts = files.filter((file) => !isInHooksFolder(file.path) && breaksWithCrlf(file));
  if (scripts.length === 0 || files.some(({ path }) => path === ATTRIBUTES)) return [];
  const found = readEntry(join(dir, ATTRIBUTES), false);
  if (found.kind !== 'none' && !(found.kind === 'file' && found.bytes.includes(NOTICE_START))) return [];
  const lines = scripts.map(({ path }) => `${patternOf(path)} -text\n`).join('');
  return [
    plainFile(ATTRIBUTES, `# ${NOTICE_START} the policy. A script does not run with CRLF line endings.\n${lines}`),
  ];
}
