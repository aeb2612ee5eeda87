import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkoutOf } from '../../engine/machine/checkout.ts';
import { realPath } from '../../util/system.ts';
import { type Site, userFolder } from '../site.ts';

/** The other folders that a client reads together with the site's. */
export interface Neighbours {
  /** Those that the site overrides. */
  user: string[];
  /** Those that override the site. */
  project: string[];
}

/** For user scope, the project is the one that the command runs in: the folders from here up to the checkout's root. */
export function neighboursOf({ dir, target, policy }: Site): Neighbours {
  const user = userFolder(target);
  const isOther = (folder: string): boolean => existsSync(folder) && realPath(folder) !== realPath(dir);
  if (policy.scope === 'project') return { user: [user].filter(isOther), project: [] };
  const folders = [process.cwd()];
  // pi looks only in the folder that it starts in.
  const root = target === 'claude' ? checkoutOf(process.cwd())?.root : undefined;
  for (let folder = process.cwd(); root !== undefined && folder.length > root.length; folder = dirname(folder))
    folders.unshift(dirname(folder));
  const project = folders.map((folder) => join(folder, `.${target}`));
  return { user: [], project: project.filter((folder) => isOther(folder) && realPath(folder) !== realPath(user)) };
}
