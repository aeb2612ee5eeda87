// The file system of the sandbox, as arguments for bubblewrap.

import { constants, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unique } from '../util/data.ts';
import { isInside } from '../util/paths.ts';
import { namedSockets } from './credentials.ts';
import type { Folders } from './folders.ts';

/** `overlay` lets the command write and discards it. `read-only` is for where no overlay can be made. */
export type Mode = 'overlay' | 'read-only';

/** What the command finds at a path and below it. */
interface Mount {
  path: string;
  kind: Mode | 'empty';
}

/** Where services keep their sockets. */
const EMPTY_FOLDERS = ['/run', '/var/run', '/var/tmp'];

/** bubblewrap takes 9,000 arguments, three for each file, and its time grows with the square of their number. */
const MAX_HIDDEN = 2000;

/** Those of the paths that exist, with symlinks resolved, since bubblewrap cannot mount on a link. */
function existing(paths: readonly string[]): { path: string; stats: Stats }[] {
  const found = new Map<string, Stats>();
  for (const path of paths) {
    try {
      found.set(realpathSync.native(path), statSync(path));
    } catch {
      // What this process cannot reach, the command cannot either.
    }
  }
  return [...found].map(([path, stats]) => ({ path, stats }));
}

/** `isPart` is set where a file or folder of another file system is bound, rather than all of one. */
function mountPoints(): { path: string; isPart: boolean }[] {
  const unescaped = (text: string): string =>
    text.replace(/\\(\d{3})/g, (_match, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  const lines = readFileSync('/proc/self/mountinfo', 'utf8').trim().split('\n');
  return lines.map((line) => {
    const [root, path = ''] = line.split(' ').slice(3);
    return { path: unescaped(path), isPart: root !== '/' };
  });
}

/** The sockets that programs of this network namespace have bound to an absolute path. */
function boundSockets(): string[] {
  const table = readFileSync('/proc/net/unix', 'utf8');
  return unique(Array.from(table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm), ([, path = '']) => path));
}

/** Linux refuses an overlay on a folder with a mount below it, so such a folder is put together from its entries. */
function overlay(folder: string, points: readonly string[]): string[] {
  if (!points.some((point) => point !== folder && isInside(point, folder))) {
    return ['--overlay-src', folder, '--tmp-overlay', folder];
  }
  const args = ['--tmpfs', folder];
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isSymbolicLink()) args.push('--symlink', readlinkSync(path), path);
    else if (entry.isDirectory()) args.push(...overlay(path, points));
    else if (entry.isFile()) args.push('--ro-bind-try', path, path);
  }
  return args;
}

/** From the outside in, since a later mount covers an earlier one. */
function mountsFor({ home, checkouts }: Folders, mode: Mode): Mount[] {
  const temporary = ['/tmp', process.env.TMPDIR || '/tmp'];
  const mounts = new Map<string, Mount['kind']>();
  const add = (paths: string[], kind: Mount['kind']): void => {
    for (const { path, stats } of existing(paths)) if (stats.isDirectory() && path !== '/') mounts.set(path, kind);
  };
  add(EMPTY_FOLDERS, 'empty');
  add(temporary, mode === 'overlay' ? mode : 'empty');
  // Each gets its own overlay, since an ordinary user cannot write below another user's folder through an outer one.
  add([home, ...checkouts], mode);
  return [...mounts]
    .map(([path, kind]) => ({ path, kind }))
    .sort((left, right) => left.path.length - right.path.length);
}

/** Root has no privileges in the sandbox, so another user's folder can be closed to it there. */
function isClosedToRoot(folder: string): boolean {
  const { uid, gid, mode } = statSync(folder);
  return uid !== 0 && (mode & (process.getgroups?.().includes(gid) ? constants.S_IXGRP : constants.S_IXOTH)) === 0;
}

/** bubblewrap cannot mount anything inside a folder that is closed to it, so that folder is hidden instead. */
function mountable(path: string, cwd: string): string {
  if (process.getuid?.() !== 0) return path;
  let outermost = path;
  for (let folder = dirname(path); !isInside(cwd, folder); folder = dirname(folder)) {
    if (isClosedToRoot(folder)) outermost = folder;
  }
  return outermost;
}

function hidingArguments(paths: readonly string[], cwd: string): string[] {
  const all = existing(paths.map((path) => mountable(path, cwd)));
  const folders = all.filter(({ stats }) => stats.isDirectory());
  const hidden = all.filter(({ path }) => !folders.some((other) => other.path !== path && isInside(path, other.path)));
  if (hidden.length > MAX_HIDDEN) {
    throw new Error(
      `The policy hides ${hidden.length} files here, such as ${hidden.at(-1)?.path}, and the limit is ${MAX_HIDDEN}. ` +
        'Hide their folder with one rule, or list those that are no secret under "except".',
    );
  }
  return hidden.flatMap(({ path, stats }) =>
    stats.isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
  );
}

export function mountArguments(folders: Folders, hidden: readonly string[], mode: Mode): string[] {
  const mounts = mountsFor(folders, mode);
  const mounted = mountPoints();
  const points = mounted.map(({ path }) => path);
  const args = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];
  for (const { path, kind } of mounts) {
    if (kind === 'overlay') args.push(...overlay(path, points));
    else if (kind === 'read-only') args.push('--ro-bind', path, path);
    else args.push('--tmpfs', path);
  }

  const kindAt = (path: string): Mount['kind'] =>
    mounts.findLast((mount) => isInside(path, mount.path))?.kind ?? 'read-only';
  // A container gets a socket of its host as a mount, from another network namespace.
  const candidates = [
    ...boundSockets(),
    ...namedSockets(process.env),
    ...mounted.filter(({ isPart }) => isPart).map(({ path }) => path),
  ];
  // A socket connects unless it is under an overlay, and none covers a socket that is a mount of its own.
  const sockets = existing(candidates).filter(
    ({ path, stats }) => stats.isSocket() && (kindAt(path) === 'read-only' || points.includes(path)),
  );
  // A link to /dev/null is a usual way to switch a file off, and the command needs that device.
  const files = existing(hidden).filter(({ stats }) => !stats.isCharacterDevice());
  const visible = [...sockets, ...files].map(({ path }) => path).filter((path) => kindAt(path) !== 'empty');
  return [...args, ...hidingArguments(visible, folders.cwd)];
}
