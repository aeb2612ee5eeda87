import type { PolicyPath } from '../diagnostics/types.ts';

/** The folder, inside a target, of all that bylaw's own hooks need. */
export const HOOKS_FOLDER = 'hooks/bylaw';

export const GUARD_SCRIPT = 'guard.sh';

/** The guard, and the scripts that judge one rule through it. They block when they fail, and other hooks never block. */
export function isGuardScript(fileName: string): boolean {
  return fileName === GUARD_SCRIPT || /^(block|check)-.+\.sh$/s.test(fileName);
}

export interface Trigger {
  event: string;
  matcher?: string;
}

/** When Claude Code is to run a script in `HOOKS_FOLDER`. */
export interface Hook {
  fileName: string;
  triggers: Trigger[];
  /** In seconds. */
  timeout: number;
}

export interface HookScript extends Hook {
  content: string;
  origin?: PolicyPath;
}

/** Where a target is installed, as a hook's shell command has to find it. */
export type InstallKind = 'user' | 'project' | 'plugin' | 'managed';
