import { join, resolve } from 'node:path';
import type { Environment } from '../../model/types.ts';
import { realPath } from '../../util/system.ts';
import { checkoutOf } from './checkout.ts';

/** What node:os would answer, without the millisecond that loading it costs a guard. */
function homedir(): string {
  if (process.env.HOME && process.platform !== 'win32') return process.env.HOME;
  const os: typeof import('node:os') = require('node:os');
  return os.homedir();
}

export function userConfigDir(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}

/** The real machine, as `decide` sees it. */
export function machineEnvironment(
  parts: Pick<Environment, 'configDir' | 'projectDir' | 'runCheck' | 'judgeLine'>,
): Environment {
  return { home: homedir(), realPath: (path) => realPath(path), checkoutOf, ...parts };
}
