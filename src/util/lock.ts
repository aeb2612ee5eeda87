// Each process announces itself in a file of its own, and goes ahead only if it then sees no other that is alive.
// Unlike one shared lock file, this needs no takeover of a dead process's lock, which two waiters could both win.
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from './data.ts';
import { sha256 } from './digest.ts';

export interface LockOptions {
  /** It must exist. */
  folder: string;
  /** Processes exclude each other if they use the same name. */
  name: string;
  /** When to stop waiting, as a value of `performance.now()`. */
  deadline: number;
  /** No holder lives this long. An older lock is dead, though its process id may be in use again or on another host. */
  maxAgeMs: number;
}

/** `heldBy` is the lock file of the process that still held the lock at the deadline. */
export type LockResult = { file: string; release(): void } | { heldBy: string };

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process stays in the table until its parent collects it.
    return !existsSync(`/proc/${pid}/stat`) || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** The lock file of another live process, if there is one. Those of dead processes are removed. */
function findHolder({ folder, name, maxAgeMs }: LockOptions, ownHost: string, ownFile: string): string | undefined {
  for (const entry of readdirSync(folder).filter((other) => other.startsWith(name))) {
    const [, host, pid] = /^-(\w+)-([1-9]\d*)$/.exec(entry.slice(name.length)) ?? [];
    const file = join(folder, entry);
    if (pid === undefined || file === ownFile) continue;
    const age = Math.abs(Date.now() - (lstatSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0));
    if (age < maxAgeMs && (host !== ownHost || isRunning(Number(pid)))) return file;
    rmSync(file, { force: true });
  }
  return undefined;
}

/** Excludes other processes, not other callers in this one. Throws if the folder cannot be written. */
export async function acquireLock(options: LockOptions): Promise<LockResult> {
  const host = sha256(hostname()).slice(0, 8);
  const file = join(options.folder, `${options.name}-${host}-${process.pid}`);
  const release = (): void => rmSync(file, { force: true });
  for (;;) {
    let heldBy: string | undefined;
    try {
      // A dead process may have had the same id. `wx` never writes through a link in a shared folder.
      release();
      writeFileSync(file, '', { flag: 'wx', mode: 0o600 });
      heldBy = findHolder(options, host, file);
    } catch (error) {
      release();
      throw error;
    }
    if (heldBy === undefined) return { file, release };
    release();
    if (performance.now() > options.deadline) return { heldBy };
    await sleep(20 + Math.random() * 80);
  }
}
