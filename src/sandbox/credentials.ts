// The credentials of the clients and of forges, which no sandboxed command gets.

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isInside } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import type { Folders } from './folders.ts';

/** A word may end a longer one, as in PGPASSWORD and npm_config__authToken, and may not start one: TOKENIZERS_PARALLELISM. */
const SECRET_NAME =
  /(TOKEN|SECRET|PASSWORD|PASSPHRASE|(API|ACCESS|PRIVATE)_?KEY|CREDENTIALS?)(_|$)|_PAT$|^ANTHROPIC_|^OTEL_.*HEADERS$/i;

/** They name sockets that are not there, and programs would fail on them rather than do without. */
const SOCKET_VARIABLES = ['SSH_AUTH_SOCK', 'DBUS_SESSION_BUS_ADDRESS', 'DOCKER_HOST', 'XDG_RUNTIME_DIR'];

/** The paths in those variables, as in `unix:///path` and `unix:path=/path,guid=1`. */
export function namedSockets(env: NodeJS.ProcessEnv): string[] {
  return SOCKET_VARIABLES.flatMap((name) => /^(?:unix:(?:\/\/|path=))?(\/[^,;]*)/.exec(env[name] ?? '')?.[1] ?? []);
}

export function commandEnvironment(env: NodeJS.ProcessEnv, forgeVariables: readonly string[]): NodeJS.ProcessEnv {
  const { BYLAW_NODE_OPTIONS, PATH = '', ...rest } = env;
  const dropped = new Set([...SOCKET_VARIABLES, ...forgeVariables]);
  return {
    ...Object.fromEntries(Object.entries(rest).filter(([name]) => !dropped.has(name) && !SECRET_NAME.test(name))),
    NODE_OPTIONS: BYLAW_NODE_OPTIONS || undefined,
    // fnm and NixOS put links into /run, which is empty in the sandbox.
    PATH: PATH.replace(/(?<=^|:)\/run\/[^:]*/g, (folder) => realPath(folder)),
  };
}

export function credentialPaths({ cwd, home, checkouts, innerWorktrees, clientFolders }: Folders): string[] {
  const { XDG_CONFIG_HOME, GH_CONFIG_DIR, GLAB_CONFIG_DIR } = process.env;
  const config = XDG_CONFIG_HOME || join(home, '.config');
  // Settings, transcripts and shell snapshots contain tokens too, so the whole folder goes unless the work is in it.
  const ofClient = (folder: string): string[] => [
    ...(isInside(cwd, folder) ? [] : [folder]),
    // Each may be a link into a folder of dotfiles.
    ...['.credentials.json', '.claude.json', 'auth.json'].map((name) => join(folder, name)),
  ];
  const withBackups = existsSync(home) ? readdirSync(home).filter((name) => name.startsWith('.claude.json')) : [];
  return [
    ...clientFolders.flatMap(ofClient),
    ...[...withBackups, '.git-credentials', '.netrc'].map((name) => join(home, name)),
    ...['gh', 'glab-cli', 'tea', 'git/credentials'].map((name) => join(config, name)),
    ...(GH_CONFIG_DIR ? [join(GH_CONFIG_DIR, 'hosts.yml')] : []),
    ...(GLAB_CONFIG_DIR ? [join(GLAB_CONFIG_DIR, 'config.yml')] : []),
    ...[...checkouts, ...innerWorktrees].map((root) => join(root, '.claude/settings.local.json')),
  ];
}
