import type { PolicyPath } from '../diagnostics/types.ts';
import type { RuleRef } from '../model/rules.ts';

/** The folder, inside a target, of all that bylaw's own hooks need. */
export const HOOKS_FOLDER = 'hooks/bylaw';

/** A generated script, and when the client is to run it. */
export interface HookScript {
  fileName: string;
  content: string;
  triggers: { event: string; matcher?: string }[];
  /** In seconds. */
  timeout: number;
  /** Set for a guard, which blocks when it fails. Other hooks never block. */
  guard?: RuleRef;
  origin?: PolicyPath;
}

/** Where a target is installed, as a hook's shell command has to find it. */
export type InstallKind = 'user' | 'project' | 'plugin';
