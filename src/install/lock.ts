// Each run announces itself in a file of its own, and goes ahead only if it then sees no other that is alive.
// Unlike one shared lock file, this needs no takeover of a dead run's lock, which two runs could both win.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../diagnostics/user-error.ts';
import { errorCode } from '../util/data.ts';
import { causeOf, realPath } from '../util/system.ts';
import { sha256 } from './digest.ts';
import { isLink, removeIfEmpty } from './entry.ts';
import { BACKUPS } from './journal.ts';
import { OWN_FOLDER, RECORD } from './record.ts';

const PATIENCE_MS = 10_000;

/** No run takes this long. An older lock is dead, though its process id may be in use again or on another machine. */
const MAX_RUN_MS = 10 * 60_000;

const IGNORE_ALL = '# Backups may hold secrets, so they stay out of git.\n*\n';

function machine(): string {
  return sha256(hostname()).slice(0, 8);
}

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A killed process stays in the table until its parent collects it.
    return !existsSync(`/proc/${pid}/stat`) || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** The lock of another live run, if there is one. Those of dead runs are removed. */
function findRival(folder: string, own: string): string | undefined {
  for (const name of readdirSync(folder)) {
    const [, host, pid] = /^lock-(\w+)-([1-9]\d*)$/.exec(name) ?? [];
    const path = join(folder, name);
    if (pid === undefined || path === own) continue;
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age < MAX_RUN_MS && (host !== machine() || isRunning(Number(pid)))) return path;
    rmSync(path, { force: true });
  }
  return undefined;
}

async function acquire(folder: string, own: string): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      mkdirSync(join(folder, '..'), { recursive: true });
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(own, '');
    } catch (error) {
      // A run that has just ended removed the empty folder.
      if (errorCode(error) === 'ENOENT' && Date.now() < deadline) continue;
      throw error;
    }
    const rival = findRival(folder, own);
    if (rival === undefined) return;
    rmSync(own);
    if (Date.now() > deadline) {
      throw new UserError(
        'Another bylaw is changing this folder.',
        `Wait for it to end. If none is running, remove ${rival}.`,
      );
    }
    await sleep(20 + Math.random() * 80);
  }
}

function release(folder: string, own: string): void {
  try {
    if (readdirSync(folder).every((name) => name === '.gitignore' || join(folder, name) === own)) {
      rmSync(join(folder, '.gitignore'), { force: true });
    }
    rmSync(own, { force: true });
    removeIfEmpty(folder);
    removeIfEmpty(join(folder, '..'));
  } catch {
    // The lock dies with this process anyway, and the outcome of the work matters more.
  }
}

export async function withLock<Result>(dir: string, work: () => Result): Promise<Result> {
  // Old backups are deleted, which must never happen in somebody else's folder.
  const link = (existsSync(join(dir, RECORD)) ? [BACKUPS] : [OWN_FOLDER, BACKUPS])
    .map((path) => join(dir, path))
    .find(isLink);
  if (link !== undefined) {
    throw new UserError(`${link} is a symbolic link to a folder that is not bylaw's.`, 'Remove the link.');
  }
  const folder = realPath(join(dir, BACKUPS));
  const own = join(folder, `lock-${machine()}-${process.pid}`);
  try {
    await acquire(folder, own);
    const ignore = join(folder, '.gitignore');
    if (!statSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, IGNORE_ALL);
    return work();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    // The work reports its own failures from its first change on.
    throw new UserError(
      `Cannot prepare the change to ${dir}: ${causeOf(error)}.`,
      'Mend the cause and run the command again.',
    );
  } finally {
    release(folder, own);
  }
}
