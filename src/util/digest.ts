import { createHash } from 'node:crypto';
import { isObject } from './data.ts';
import { compareText } from './words.ts';

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** JSON that is the same for equal values, whatever the order of their keys. */
export function canonical(value: unknown): string {
  return JSON.stringify(value ?? null, (_key, inner: unknown) =>
    isObject(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([left], [right]) => compareText(left, right)))
      : inner,
  );
}

export function digest(value: unknown): string {
  return sha256(canonical(value));
}
