import { HOOKS_FOLDER } from '../../output/hook-script.ts';
import { realPath } from '../../util/system.ts';
import type { Finding } from '../finding.ts';
import { type Site, userFolder } from '../site.ts';

/** Every project reads the user's folder, but the hooks of project scope look for their scripts in the project. */
export function scopeFindings({ dir, policy, files }: Site): Finding[] {
  const hasHooks = files.some(({ path }) => path.startsWith(`${HOOKS_FOLDER}/`));
  if (policy.scope !== 'project' || !hasHooks || realPath(dir) !== realPath(userFolder('claude'))) return [];
  const message =
    'The policy has project scope, but this is your user folder. Its hooks run in every project and miss their scripts there, so guards block everyone. Set "scope: user" and apply again.';
  return [{ path: HOOKS_FOLDER, state: 'ineffective', message }];
}
