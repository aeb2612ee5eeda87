// Reads a file of JSON lines, holding one line at a time.
import { closeSync, openSync, readSync } from 'node:fs';

const MAX_LINE_MB = 64;

const NEWLINE = 10;
const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** What could not be read: one line, or without `line` a whole file. */
export interface Unreadable {
  file: string;
  line?: number;
  cause: string;
}

/** Counts all, and keeps the first few to name. */
export interface UnreadableList {
  count: number;
  first: Unreadable[];
}

export function addUnreadable(list: UnreadableList, item: Unreadable): void {
  list.count += 1;
  if (list.first.length < 20) list.first.push(item);
}

function trimmed(line: Buffer): Buffer {
  let start = line[0] === BYTE_ORDER_MARK[0] && line.indexOf(BYTE_ORDER_MARK) === 0 ? BYTE_ORDER_MARK.length : 0;
  let end = line.length;
  while (start < end && isSpace(line[start])) start += 1;
  while (start < end && isSpace(line[end - 1])) end -= 1;
  return end - start === line.length ? line : line.subarray(start, end);
}

function isSpace(byte: number | undefined): boolean {
  return byte === 32 || byte === 9 || byte === 13;
}

const chunk = Buffer.allocUnsafe(1 << 20);

/**
 * Calls `onLine` for each line that is not blank. The bytes are valid only during that call, which must not read another
 * file this way. They are undefined for a line of over `MAX_LINE_MB`. Throws as `node:fs` does.
 */
export function readLines(file: string, onLine: (bytes: Buffer | undefined, line: number) => void): void {
  const descriptor = openSync(file, 'r');
  let [chunkStart, lineStart, line] = [0, 0, 0];

  // A line that began in an earlier chunk is read again whole, which takes half the memory of joining its pieces.
  function bytesUpTo(end: number): Buffer | undefined {
    if (lineStart >= chunkStart) return chunk.subarray(lineStart - chunkStart, end - chunkStart);
    if (end - lineStart > MAX_LINE_MB * 2 ** 20) return undefined;
    const whole = Buffer.allocUnsafe(end - lineStart);
    return whole.subarray(0, readSync(descriptor, whole, 0, whole.length, lineStart));
  }

  function endLine(end: number): void {
    const bytes = bytesUpTo(end);
    const content = bytes && trimmed(bytes);
    line += 1;
    lineStart = end + 1;
    if (content === undefined || content.length > 0) onLine(content, line);
  }

  try {
    for (;;) {
      const filled = chunk.subarray(0, readSync(descriptor, chunk, 0, chunk.length, chunkStart));
      if (filled.length === 0) break;
      for (let at = filled.indexOf(NEWLINE); at !== -1; at = filled.indexOf(NEWLINE, at + 1)) endLine(chunkStart + at);
      chunkStart += filled.length;
    }
    if (lineStart < chunkStart) endLine(chunkStart);
  } finally {
    closeSync(descriptor);
  }
}

/** Why a line that should be a JSON object is not one. */
export function whyNotObject(bytes: Buffer | undefined): string {
  if (bytes === undefined) return `the line is longer than ${MAX_LINE_MB} MB`;
  if (bytes.subarray(0, 8).includes(0)) return 'the line is not UTF-8 text';
  return bytes[0] === '{'.charCodeAt(0) ? 'the line is cut off or damaged' : 'the line is not a JSON object';
}
