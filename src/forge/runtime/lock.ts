import { tmpdir } from 'node:os';
import { sha256 } from '../../util/digest.ts';
import { acquireLock } from '../../util/lock.ts';
import { DEADLINE_MS } from './config.ts';
import { ForgeError } from './errors.ts';

const MAX_WAIT_MS = 15_000;

/**
 * Waits until no other hook of this user holds `key`, and returns the function that lets it go.
 * Undefined if the temporary folder can hold no lock.
 */
export async function lock(key: string): Promise<(() => void) | undefined> {
  const result = await acquireLock({
    folder: tmpdir(),
    name: `bylaw-label-${sha256(`${process.getuid?.()} ${key}`).slice(0, 32)}`,
    deadline: performance.now() + MAX_WAIT_MS,
    maxAgeMs: DEADLINE_MS + 5000,
  }).catch(() => undefined);
  if (result === undefined || 'release' in result) return result?.release;
  throw new ForgeError('Another label hook is still at work on this issue. Check why the forge is slow.');
}
