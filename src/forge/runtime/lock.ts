import { createHash } from 'node:crypto';
import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../util/data.ts';
import { DEADLINE_MS } from './config.ts';
import { ForgeError } from './errors.ts';

const MAX_WAIT_MS = 15_000;
/** No hook lives this long, so the lock is abandoned even if another process has its holder's id by now. */
const ABANDONED_MS = DEADLINE_MS + 5000;

function take(path: string): boolean {
  try {
    writeFileSync(path, String(process.pid), { flag: 'wx', mode: 0o600 });
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

function isAbandoned(path: string): boolean {
  try {
    if (Math.abs(Date.now() - lstatSync(path).mtimeMs) > ABANDONED_MS) return true;
    const holder = Number(readFileSync(path, 'utf8'));
    // Signal 0 only asks whether the process exists. The file is empty for a moment after it is made.
    if (holder > 0) process.kill(holder, 0);
    return false;
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/** Under a second lock, or one of two waiters could remove the lock that the other has just taken. */
function clearIfAbandoned(path: string): void {
  if (!isAbandoned(path)) return;
  const turn = `${path}.clearing`;
  if (take(turn)) {
    if (isAbandoned(path)) rmSync(path, { force: true });
    rmSync(turn, { force: true });
  } else if (isAbandoned(turn)) rmSync(turn, { force: true });
}

/**
 * Waits until no other hook of this user holds `key`, and returns the function that lets it go.
 * Undefined if the temporary folder can hold no lock.
 */
export async function lock(key: string): Promise<(() => void) | undefined> {
  const digest = createHash('sha256').update(`${process.getuid?.()} ${key}`).digest('hex').slice(0, 32);
  const path = join(tmpdir(), `bylaw-label-${digest}.lock`);
  const until = performance.now() + MAX_WAIT_MS;
  try {
    while (performance.now() < until) {
      if (take(path)) return () => rmSync(path, { force: true });
      clearIfAbandoned(path);
      await sleep(10 + Math.random() * 30);
    }
  } catch {
    return undefined;
  }
  throw new ForgeError('Another label hook is still at work on this issue. Check why the forge is slow.');
}
