// Lets one apply, undo or pull at a time change a folder. The lock is a file beside the backups.
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { errorCode } from '../util/data.ts';
import { acquireLock } from '../util/lock.ts';
import { causeOf, realPath } from '../util/system.ts';
import { isLink } from './entry.ts';
import { BACKUPS } from './journal.ts';
import { OWN_FOLDER, RECORD } from './record.ts';
import { removeIfEmpty } from './write.ts';

const MAX_WAIT_MS = 10_000;
const MAX_RUN_MS = 10 * 60_000;

const IGNORE_ALL = '# Backups may hold secrets, so they stay out of git.\n*\n';

/** Returns the path of this run's lock file. */
async function lock(folder: string): Promise<string> {
  const deadline = performance.now() + MAX_WAIT_MS;
  for (;;) {
    try {
      mkdirSync(dirname(folder), { recursive: true });
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const result = await acquireLock({ folder, name: 'lock', deadline, maxAgeMs: MAX_RUN_MS });
      if ('file' in result) return result.file;
      const hint = `Wait for it to end. If none is running, remove ${result.heldBy}.`;
      throw new UserError('Another bylaw is changing this folder.', hint);
    } catch (error) {
      // ENOENT: a run that has just ended removed the empty folder.
      if (errorCode(error) !== 'ENOENT' || performance.now() > deadline) throw error;
    }
  }
}

/** Also removes our folders, if they contain no backup or record. */
function unlock(folder: string, lockFile: string | undefined): void {
  try {
    if (readdirSync(folder).every((name) => name === '.gitignore' || join(folder, name) === lockFile))
      rmSync(join(folder, '.gitignore'), { force: true });
    if (lockFile !== undefined) rmSync(lockFile, { force: true });
    removeIfEmpty(folder);
    removeIfEmpty(dirname(folder));
  } catch {
    // The lock ends with this process anyway, and the outcome of the work matters more.
  }
}

/** Runs `work` while no other bylaw changes the folder. */
export async function withLock<Result>(dir: string, work: () => Result): Promise<Result> {
  // Old backups are deleted, which must never happen in a folder that is not ours.
  const link = (existsSync(join(dir, RECORD)) ? [BACKUPS] : [OWN_FOLDER, BACKUPS])
    .map((path) => join(dir, path))
    .find(isLink);
  if (link !== undefined) {
    throw new UserError(`${link} is a symbolic link to a folder that is not bylaw's.`, 'Remove the link.');
  }
  const folder = realPath(join(dir, BACKUPS));
  let lockFile: string | undefined;
  try {
    lockFile = await lock(folder);
    const ignore = join(folder, '.gitignore');
    if (!statSync(ignore, { throwIfNoEntry: false })?.size) writeFileSync(ignore, IGNORE_ALL);
    return work();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    // The work reports its own failures from its first change on.
    throw new UserError(
      `Cannot prepare the change to ${dir}: ${causeOf(error)}.`,
      'Fix the cause and run the command again.',
    );
  } finally {
    unlock(folder, lockFile);
  }
}
