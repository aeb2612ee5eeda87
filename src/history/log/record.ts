// How a guard logs. The writer is a bundle of its own, which an allowed call never loads.
import { join } from 'node:path';
import { loadBundle } from '../../engine/machine/bundles.ts';
import { userConfigDir } from '../../engine/machine/home.ts';
import type { Rules } from '../../model/rules.ts';
import type { Logged } from './write.ts';

/** What the log names in place of a rule, when a guard blocks a call because it is broken. */
export const GUARD_FAILURE = { effect: 'deny', by: { kind: 'guard', name: 'failure' } } as const;

/** `folder` is the guard's own. Never throws. */
export function record(folder: string, rules: Rules, logged: Logged): void {
  if (rules.log === false) return;
  try {
    const { writeLog } = loadBundle<typeof import('./write.ts')>(join(folder, 'log.cjs'));
    writeLog(userConfigDir(), rules.name, logged);
  } catch {
    // A log that cannot be written changes no verdict, and anything printed would reach the model.
  }
}
