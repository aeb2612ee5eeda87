import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { userConfigDir } from '../engine/machine/environment.ts';
import type { OutputFile } from '../output/file.ts';
import type { Policy } from '../policy/schema/policy.ts';
import type { JsonObject } from '../util/data.ts';

export type Target = 'claude' | 'pi';

/** A client's folder, and what a policy wants in it. */
export interface Site {
  target: Target;
  /** Absolute. It may not exist yet. */
  dir: string;
  policy: Policy;
  /** The absolute paths that the policy reads. */
  inputs: ReadonlySet<string>;
  /** The files that are owned whole. */
  files: OutputFile[];
  /** What the policy wants in the settings.json that it shares with the user. pi has none. */
  settings?: JsonObject;
}

export function userFolder(target: Target): string {
  if (target === 'claude') return userConfigDir();
  // pi expands a leading `~` itself.
  return resolve((process.env.PI_CODING_AGENT_DIR || '~/.pi/agent').replace(/^~(?=$|\/)/, homedir));
}

export function defaultFolder(target: Target, scope: Policy['scope'], policyDir: string): string {
  return scope === 'user' ? userFolder(target) : join(policyDir, `.${target}`);
}
