import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { DROP_INS, MANAGED_FOLDERS, MANAGED_SETTINGS, managedPath } from '../clients/claude/facts/managed.ts';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import type { ClientName } from '../clients/targets.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { checkoutOf } from '../engine/machine/checkout.ts';
import { userConfigDir } from '../engine/machine/home.ts';
import type { Rules } from '../model/rules.ts';
import type { OutputFile } from '../output/file.ts';
import type { Policy } from '../policy/schema/policy.ts';
import type { JsonObject } from '../util/data.ts';
import { isSamePath } from '../util/system.ts';

/** The folder of Claude Code or pi, and what a policy wants in it. */
export interface InstallTarget {
  client: ClientName;
  /** Absolute. It may not exist yet. */
  dir: string;
  policy: Policy;
  rules: Rules;
  /** The absolute paths that the policy reads. */
  inputs: ReadonlySet<string>;
  /** The files that are owned whole. */
  files: OutputFile[];
  /** What the policy wants in the settings.json that it shares with the user. Only the claude target has one. */
  settings?: JsonObject;
}

/** Every path that `apply` may write, but for the record. */
export function wantedPaths({ files, settings }: InstallTarget): string[] {
  const paths = files.map(({ path }) => path);
  return settings === undefined ? paths : [...paths, SETTINGS];
}

/** What installing has to know of each client's folder. */
interface ClientFolder {
  /** Whether settings.json is shared with the user, and so merged rather than replaced. */
  sharesSettings: boolean;
  /** Whether the client also reads the project folders above the one that it starts in. */
  searchesUpward: boolean;
  /** Whether every user of the machine has to read what is installed, whatever the installer's umask. */
  isForAllUsers: boolean;
  /** Where its configuration lives. The rest of the folder is transcripts and caches, and is never listed. */
  configFolders: string[];
  configFiles: string[];
}

const CLAUDE_FOLDERS = ['agents', 'commands', 'hooks', 'output-styles', 'rules', 'skills'];

export const CLIENT_FOLDERS: Record<ClientName, ClientFolder> = {
  claude: {
    sharesSettings: true,
    searchesUpward: true,
    isForAllUsers: false,
    configFolders: CLAUDE_FOLDERS,
    configFiles: ['CLAUDE.md'],
  },
  managed: {
    sharesSettings: false,
    searchesUpward: false,
    isForAllUsers: true,
    configFolders: [...CLAUDE_FOLDERS.map(managedPath), DROP_INS],
    configFiles: ['CLAUDE.md', MANAGED_SETTINGS],
  },
  pi: {
    sharesSettings: false,
    searchesUpward: false,
    isForAllUsers: false,
    configFolders: ['agents', 'extensions', 'prompts', 'skills'],
    configFiles: ['AGENTS.md'],
  },
};

export function userFolder(client: ClientName): string {
  switch (client) {
    case 'claude':
      return userConfigDir();
    case 'pi':
      // pi expands a leading `~` itself.
      return resolve((process.env.PI_CODING_AGENT_DIR || '~/.pi/agent').replace(/^~(?=$|\/)/, homedir));
    case 'managed':
      throw new UserError(
        'The managed target has no default folder, since it binds every user of a machine.',
        `Name one with --dir. Claude Code reads ${MANAGED_FOLDERS.linux} on Linux, and "${MANAGED_FOLDERS.darwin}" on macOS.`,
      );
  }
}

export function defaultFolder(client: ClientName, scope: Policy['scope'], policyDir: string): string {
  return scope === 'user' || client === 'managed' ? userFolder(client) : join(policyDir, `.${client}`);
}

/** The other folders that a client reads together with the target's. */
export interface OtherFolders {
  /** Those that the target overrides. */
  user: string[];
  /** Those that override the target. */
  project: string[];
}

/** For user scope, the project is the one that the command runs in: the folders from here up to the checkout's root. */
export function otherFoldersOf({
  dir,
  client,
  policy,
}: Pick<InstallTarget, 'dir' | 'client' | 'policy'>): OtherFolders {
  const user = userFolder(client);
  const isOther = (folder: string): boolean => existsSync(folder) && !isSamePath(folder, dir);
  if (policy.scope === 'project') return { user: [user].filter(isOther), project: [] };
  const folders = [process.cwd()];
  const root = CLIENT_FOLDERS[client].searchesUpward ? checkoutOf(process.cwd())?.root : undefined;
  for (let folder = process.cwd(); root !== undefined && folder.length > root.length; folder = dirname(folder))
    folders.unshift(dirname(folder));
  const project = folders.map((folder) => join(folder, `.${client}`));
  return { user: [], project: project.filter((folder) => isOther(folder) && !isSamePath(folder, user)) };
}
