import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch } from 'diff';
import { toBytes } from '../util/decode.ts';
import { containsPrivateKey, isSecretFile, maskSecrets } from '../util/secrets.ts';
import { type Paint, printable } from './terminal.ts';

/** Past this many changed lines, a diff takes long to make and nobody reads it. */
const MAX_EDITS = 3000;

export interface Side {
  label: string;
  /** Absent if there is no such file. */
  content?: string | Uint8Array;
}

/** Every diff that bylaw prints comes from here, so none shows a secret. It is empty for a file that is one. */
export function unifiedDiff(before: Side, after: Side): string {
  const [old, wanted] = [toBytes(before.content ?? ''), toBytes(after.content ?? '')];
  if ([before, after].some(({ label }) => isSecretFile(label))) return '';
  if ([old, wanted].some((bytes) => containsPrivateKey(bytes.toString()))) return '';
  const label = (side: Side): string => (side.content === undefined ? '/dev/null' : side.label);
  if ([old, wanted].some((bytes) => bytes.includes(0) || !isUtf8(bytes)))
    return `Binary files ${label(before)} and ${label(after)} differ\n`;
  const options = { context: 3, maxEditLength: MAX_EDITS };
  const patch = createTwoFilesPatch(
    label(before),
    label(after),
    old.toString(),
    wanted.toString(),
    undefined,
    undefined,
    options,
  );
  if (patch === undefined) return `Files ${label(before)} and ${label(after)} differ in more than ${MAX_EDITS} lines\n`;
  // Masked after the comparison, so that a changed token still shows as a changed line.
  return maskSecrets(patch.slice(patch.search(/^--- /m)));
}

export function paintDiff(diff: string, paint: Paint): string {
  return printable(diff).replace(/^[-+@].*/gm, (line) => {
    if (/^(---|\+\+\+) /.test(line)) return paint.bold(line);
    if (line.startsWith('@')) return paint.cyan(line);
    return line.startsWith('+') ? paint.green(line) : paint.red(line);
  });
}
