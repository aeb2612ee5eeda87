// The repository that a command acted on, when no link names it.
import { spawnSync } from 'node:child_process';
import { unique } from '../../../util/data.ts';
import { siteOf } from '../address.ts';
import { ForgeError } from '../errors.ts';

/** Without the port, since git may reach the forge over SSH. */
function hostName(address: string): string | undefined {
  return siteOf(address)?.replace(/:\d+$/, '').toLowerCase();
}

/** `owner/name` from a URL, `git@host:owner/name.git` or `host/owner/name`. Undefined if it is on another host. */
function repositoryAt(address: string, api: string): string | undefined {
  const url = address.includes('://') ? address : `ssh://${address.replace(':', '/')}`;
  if (hostName(url) !== hostName(api)) return undefined;
  return /([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(url)?.[1];
}

/** The value of `--repo` as `owner/name`. */
export function namedRepository(repo: string, api: string): string {
  const name = /^[\w.-]+\/[\w.-]+$/.test(repo) ? repo : repositoryAt(repo, api);
  if (name === undefined) throw new ForgeError("The command names no repository on the policy's forge.");
  return name;
}

/** `owner/name` by the remote's name, for each remote of the checkout that is on the forge. */
export function remotesOn(folder: string, api: string): Map<string, string> {
  const git = spawnSync('git', ['-C', folder, 'remote', '--verbose'], { encoding: 'utf8', timeout: 5000 });
  const remotes = new Map<string, string>();
  for (const [, remote = '', address = ''] of (git.stdout ?? '').matchAll(/^(.+)\t(.+) \(fetch\)/gm)) {
    const name = repositoryAt(address, api);
    if (name !== undefined) remotes.set(remote, name);
  }
  return remotes;
}

/** `owner/name` of the checkout's one repository on the forge. With several, programs differ in which they choose. */
export function checkoutRepository(folder: string | undefined, api: string): string {
  const nameIt = 'Name it in the command, as in --repo owner/name.';
  if (folder === undefined) throw new ForgeError(`It is not certain which repository the command used. ${nameIt}`);
  const [name, ...others] = unique(remotesOn(folder, api).values());
  if (name !== undefined && others.length === 0) return name;
  throw new ForgeError(`The checkout has ${name ? 'more than one' : 'no'} remote on the policy's forge. ${nameIt}`);
}
