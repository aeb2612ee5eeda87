// Where checks keep what they must remember between two events. Any file in it may be deleted at any time.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECK_STATE_FOLDER } from '../../model/checks.ts';

const KEPT_DAYS = 7;

/** `configDir` is the user's Claude folder, whatever the policy's scope. */
export function stateFile(configDir: string, name: string): string {
  return join(configDir, CHECK_STATE_FOLDER, name);
}

/** Call this before a file is written. A new file is also the occasion to remove old ones. */
export function prepareStateFile(configDir: string, name: string): string {
  const [folder, file] = [stateFile(configDir, '.'), stateFile(configDir, name)];
  if (existsSync(file)) return file;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const oldest = Date.now() - KEPT_DAYS * 24 * 3600 * 1000;
  for (const other of readdirSync(folder).map((entry) => join(folder, entry))) {
    const stats = lstatSync(other, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.mtimeMs < oldest) rmSync(other, { force: true });
  }
  if (!existsSync(join(folder, '.gitignore'))) writeFileSync(join(folder, '.gitignore'), '*\n', { mode: 0o600 });
  return file;
}
