// Runs a program with a scratch folder as the managed folder. The machine's own is neither seen nor created.
import { spawnSync } from 'node:child_process';
import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../../src/util/escape.ts';
import { scratch } from './project.ts';

const REPLACED = ['etc', 'Library'];
const KEPT_IN_ETC = ['passwd', 'group', 'alternatives', 'hosts', 'ld.so.cache'];

/** The root is new and empty too, so bubblewrap makes every mount point in memory. */
function privateRoot() {
  const entries = readdirSync('/', { withFileTypes: true }).filter(({ name }) => !REPLACED.includes(name));
  return [
    ...entries.flatMap((entry) => {
      const path = `/${entry.name}`;
      return entry.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--dev-bind-try', path, path];
    }),
    ...KEPT_IN_ETC.flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]),
    // Without these, root would read what other users cannot.
    ...['--cap-drop', 'ALL', '--die-with-parent'],
  ];
}

export const hasPrivateMounts = spawnSync('bwrap', [...privateRoot(), 'true']).status === 0;

/** The path of a script that starts `program`, which sees `folder` at `mountPoint`. */
export function withManagedFolder(program: string, folder: string, mountPoint = '/etc/claude-code') {
  const words = ['bwrap', ...privateRoot(), '--ro-bind', folder, mountPoint, program];
  return join(scratch({ run: `#!/bin/sh\nexec ${words.map(shellQuote).join(' ')} "$@"\n` }), 'run');
}
