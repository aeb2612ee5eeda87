// What lives where in a Claude folder.
import { JUNK_NAMES, PACKAGE_FOLDERS } from '../util/walk-folder.ts';

/** The folders whose Markdown files the client loads, at any depth. */
export const MARKDOWN_PLACES = ['agents', 'commands', 'rules', 'output-styles'];

/** The folders that `files` copies whole. */
export const COPIED_PLACES = ['commands', 'rules', 'output-styles', 'hooks'];

/** Where people keep hook scripts with their libraries. One is copied only if a hook runs something in it. */
export const SCRIPT_PLACES = ['scripts', 'bin'];

export const PLACES = ['agents', 'skills', 'settings.json', ...COPIED_PLACES];

export const PRIVATE = 'private, and never copied';

const BYPRODUCTS = [...JUNK_NAMES, ...PACKAGE_FOLDERS].map((name) => name.toLowerCase());

/** Made by a program, and different on each machine. */
export function isByproduct(path: string): boolean {
  const isLog = /^hooks\/(.*\/)?(logs|[^/]*\.(log|jsonl))$/.test(path);
  return isLog || path.split('/').some((name) => BYPRODUCTS.includes(name.toLowerCase()));
}

export function placeOf(path: string): string {
  return path.split('/', 1).join('');
}
