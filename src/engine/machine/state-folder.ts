// Where checks keep what they must remember between two events.
import { join } from 'node:path';
import { CHECK_STATE_FOLDER } from '../../model/checks.ts';
import { prepareFile } from './expiring-files.ts';

/** `configDir` is the user's Claude folder, whatever the policy's scope. */
export function stateFile(configDir: string, name: string): string {
  return join(configDir, CHECK_STATE_FOLDER, name);
}

export function prepareStateFile(configDir: string, name: string): string {
  return prepareFile(join(configDir, CHECK_STATE_FOLDER), name);
}
