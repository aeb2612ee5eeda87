import { join, resolve } from 'node:path';

/** What node:os would answer, without the millisecond that loading it costs a guard. */
export function homedir(): string {
  if (process.env.HOME && process.platform !== 'win32') return process.env.HOME;
  const os: typeof import('node:os') = require('node:os');
  return os.homedir();
}

export function userConfigDir(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}
