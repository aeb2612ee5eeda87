// The folders that a sandbox is built around, all with symlinks resolved.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { checkoutOf } from '../engine/machine/checkout.ts';
import { homedir, userConfigDir } from '../engine/machine/environment.ts';
import { unique } from '../util/data.ts';
import { realPath } from '../util/system.ts';
import type { SandboxConfig } from './config.ts';

export interface Folders {
  cwd: string;
  home: string;
  /** The checkout of `cwd`, those around it, and the main checkout of a worktree. Outside any, `cwd` itself. */
  checkouts: string[];
  /** Those of Claude Code and pi, in the home folder. */
  clientFolders: string[];
  /** What `$CONFIG` stands for. */
  configs: string[];
}

/** A folder is within itself. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

/** For a bare repository, that folder. */
function mainCheckoutOf(worktree: string): string {
  const textOf = (path: string): string => readFileSync(path, 'utf8').trim();
  const gitDir = resolve(worktree, textOf(join(worktree, '.git')).replace(/^gitdir:\s*/, ''));
  const common = realPath(resolve(gitDir, textOf(join(gitDir, 'commondir'))));
  return basename(common) === '.git' ? dirname(common) : common;
}

function checkoutsAround(cwd: string, home: string): string[] {
  const roots: string[] = [];
  // A repository of dotfiles in the home folder is not the project.
  for (let found = checkoutOf(cwd); found && !isWithin(home, found.root); found = checkoutOf(dirname(found.root))) {
    roots.push(found.root);
    if (found.isWorktree) roots.push(mainCheckoutOf(found.root));
  }
  return roots.length > 0 ? roots : [cwd];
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
  const checkouts = unique([...checkoutsAround(cwd, home), ...(isInProject ? [dirname(installedIn)] : [])]);
  const inProjects = checkouts.flatMap((root) => [join(root, '.claude'), join(root, '.pi')]);
  const configs = (scope === 'user' ? clientFolders : inProjects).filter((path) => existsSync(path));
  return { cwd, home, checkouts, clientFolders, configs };
}
