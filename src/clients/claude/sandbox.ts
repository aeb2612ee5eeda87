import { SANDBOX_PROGRAM, USUAL_SANDBOX_PATHS } from '../../model/sandbox.ts';
import { HOOKS_FOLDER, type InstallKind } from '../../output/hook-script.ts';
import { MANAGED_FOLDERS, managedPath } from './facts/managed.ts';

/** The word that an agent's prompt tells it to type. */
export function sandboxProgram(kind: InstallKind): string {
  const path = `${HOOKS_FOLDER}/${SANDBOX_PROGRAM}`;
  switch (kind) {
    case 'user':
    case 'project':
      return USUAL_SANDBOX_PATHS[kind];
    case 'plugin':
      // Claude Code fills the variable in when it loads the agent.
      return `"\${CLAUDE_PLUGIN_ROOT}/${path}"`;
    case 'managed':
      return `${MANAGED_FOLDERS.linux}/${managedPath(path)}`;
  }
}
