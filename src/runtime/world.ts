import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { World } from '../rules/types.ts';
import { checkoutOf } from './checkout.ts';
import { realPath } from './real-path.ts';

export function userConfigDir(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}

/** The real machine, as `decide` sees it. */
export function machineWorld(parts: Pick<World, 'configDir' | 'projectDir' | 'runCheck' | 'judgeLine'>): World {
  return { home: homedir(), realPath: (path) => realPath(path), checkoutOf, ...parts };
}
