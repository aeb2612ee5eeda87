// What lives where in a Claude folder.
import { SKIPPED_NAMES } from '../policy/sources/disk.ts';
import { isSecretFile } from '../util/secrets.ts';

/** The folders whose Markdown files the client loads, at any depth. */
export const MARKDOWN_PLACES = ['agents', 'commands', 'rules', 'output-styles'];

/** The folders that `files` copies whole. */
export const COPIED_PLACES = ['commands', 'rules', 'output-styles', 'hooks'];

/** Where people keep hook scripts with their libraries. One is copied only if a hook runs something in it. */
export const SCRIPT_PLACES = ['scripts', 'bin'];

export const PLACES = ['agents', 'skills', 'settings.json', ...COPIED_PLACES];

/** What the client records at the top of its folder. */
export const CLIENT_STATE =
  `.bylaw agent-memory agent-memory-local backups cache debug file-history ide paste-cache plans
  projects session-env sessions shell-snapshots statsig tasks teams telemetry todos worktrees`.split(/\s+/);

const CLIENT_PRIVATE = /(^|\/)(\.claude\.json[^/]*|settings\.local\.json|history\.jsonl)$/i;

export const PRIVATE = 'private, and never copied';

export function isPrivate(path: string): boolean {
  return CLIENT_PRIVATE.test(path) || isSecretFile(path);
}

const BYPRODUCTS = [...SKIPPED_NAMES, 'node_modules', '.venv'].map((name) => name.toLowerCase());

/** Made by a program, and different on each machine. */
export function isByproduct(path: string): boolean {
  const isLog = /^hooks\/(.*\/)?(logs|[^/]*\.(log|jsonl))$/.test(path);
  return isLog || path.split('/').some((name) => BYPRODUCTS.includes(name.toLowerCase()));
}

export function placeOf(path: string): string {
  return path.split('/', 1).join('');
}
