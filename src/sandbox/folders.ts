// The folders that a sandbox is built around, all with symlinks resolved.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { checkoutOf } from '../engine/machine/checkout.ts';
import { homedir, userConfigDir } from '../engine/machine/home.ts';
import { unique } from '../util/data.ts';
import { isInside } from '../util/paths.ts';
import { realPath } from '../util/system.ts';
import type { SandboxConfig } from './config.ts';

export interface Folders {
  cwd: string;
  home: string;
  /** The checkout of `cwd`, those around it, and the main checkout of a worktree. Outside any, `cwd` itself. */
  checkouts: string[];
  /** The outermost checkouts, which are searched whole. The home folder is one only for a command that starts there. */
  projects: string[];
  /** The worktrees inside a checkout, for which its rules hold too. */
  innerWorktrees: string[];
  /** Those of Claude Code and pi, in the home folder. */
  clientFolders: string[];
  /** What `$CONFIG` stands for. */
  configs: string[];
}

function textOf(path: string): string {
  return readFileSync(path, 'utf8').trim();
}

/** For a bare repository, that folder. */
function mainCheckoutOf(worktree: string): string {
  const gitDir = resolve(worktree, textOf(join(worktree, '.git')).replace(/^gitdir:\s*/, ''));
  const common = realPath(resolve(gitDir, textOf(join(gitDir, 'commondir'))));
  return basename(common) === '.git' ? dirname(common) : common;
}

function checkoutsAround(cwd: string, home: string): string[] {
  const roots: string[] = [];
  for (let found = checkoutOf(cwd); found && found.root !== '/'; found = checkoutOf(dirname(found.root))) {
    // A repository of dotfiles is no part of a project below it.
    if (found.root === home && roots.length > 0) break;
    roots.push(found.root);
    if (found.isWorktree) roots.push(mainCheckoutOf(found.root));
  }
  return roots;
}

function worktreesIn(root: string): string[] {
  const records = join(root, '.git/worktrees');
  if (!existsSync(records)) return [];
  return readdirSync(records)
    .map((name) => join(records, name))
    .filter((record) => existsSync(join(record, 'gitdir')))
    .map((record) => realPath(dirname(resolve(record, textOf(join(record, 'gitdir'))))))
    .filter((worktree) => isInside(worktree, root));
}

function outermost(folders: readonly string[]): string[] {
  return folders.filter((folder) => !folders.some((other) => other !== folder && isInside(folder, other)));
}

/** `installedIn` is the folder that contains hooks/bylaw. */
export function findFolders({ scope }: SandboxConfig, installedIn: string): Folders {
  const [cwd, home] = [process.cwd(), realPath(homedir())];
  const { PI_CODING_AGENT_DIR } = process.env;
  const given = [userConfigDir(), ...(PI_CODING_AGENT_DIR ? [resolve(PI_CODING_AGENT_DIR)] : [])];
  const clientFolders = unique(
    [...given, join(home, '.claude'), join(home, '.pi/agent')].map((path) => realPath(path)),
  );
  const isInProject = scope === 'project' && ['.claude', '.pi'].includes(basename(installedIn));
  const roots = checkoutsAround(cwd, home);
  // A search of the whole home folder takes seconds, so it is made only when that is the checkout being worked on.
  const searched = roots.filter((root) => root !== home || cwd === home);
  const others = [...(searched.length === 0 ? [cwd] : []), ...(isInProject ? [dirname(installedIn)] : [])];
  const checkouts = unique([...roots, ...others]);
  const projects = outermost(unique([...searched, ...others.filter((folder) => !isInside(home, folder))]));
  const inProjects = checkouts.flatMap((root) => [join(root, '.claude'), join(root, '.pi')]);
  const configs = (scope === 'user' ? clientFolders : inProjects).filter((path) => existsSync(path));
  return { cwd, home, checkouts, projects, innerWorktrees: roots.flatMap(worktreesIn), clientFolders, configs };
}
