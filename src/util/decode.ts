import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** The WHATWG decode: UTF-8, or UTF-16 after a byte-order mark, which is dropped. Invalid bytes become U+FFFD. */
export function decode(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Like `decode`, but undefined for binary data and for text in another encoding. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = decode(bytes);
  if (text.includes('\0')) return undefined;
  // A file may contain a real U+FFFD. UTF-16 has two bytes for each code unit, and two for the mark.
  return !text.includes('\ufffd') || isUtf8(bytes) || bytes.length === 2 * text.length + 2 ? text : undefined;
}

/** Reads a file as Claude Code does: always as UTF-8, without a byte-order mark. */
export function decodeUtf8(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export function toBytes(content: string | Uint8Array): Buffer {
  return typeof content === 'string'
    ? Buffer.from(content)
    : Buffer.from(content.buffer, content.byteOffset, content.byteLength);
}
