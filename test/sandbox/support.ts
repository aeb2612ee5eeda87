// Real bubblewraps, and a scratch machine to run the generated program on.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { findProgram } from '../../src/util/find-program.ts';
import { compiled, install, repository, writeFiles } from '../support/project.ts';

function ifWorking(program) {
  const args = ['--unshare-all', '--unshare-user', '--ro-bind', '/', '/', '--proc', '/proc', 'true'];
  return program && spawnSync(program, args).status === 0 ? program : undefined;
}

function hasOverlays(program) {
  return program !== undefined && spawnSync(program, ['--help'], { encoding: 'utf8' }).stdout.includes('--tmp-overlay');
}

// .ci/install-bubblewrap.sh supplies both.
const found = [process.env.BYLAW_BWRAP, process.env.BYLAW_OLD_BWRAP, findProgram('bwrap')].map(ifWorking);
export const NEW_BWRAP = found.find(hasOverlays);
export const OLD_BWRAP = found.find((program) => program && !hasOverlays(program));

if (!NEW_BWRAP || !OLD_BWRAP) {
  const kind = NEW_BWRAP ? 'without' : 'with';
  console.warn(`Sandbox tests are SKIPPED. They need a bubblewrap ${kind} overlays: see .ci/install-bubblewrap.sh.`);
}

export const IS_ROOT = process.getuid?.() === 0;
const NOBODY = '65534';

export const REVIEWER = {
  version: 1,
  capabilities: {
    writes: { tools: ['group:write', 'group:shell'], except: ['group:inspect'] },
    spawn: { tools: ['group:spawn'] },
    secrets: { tools: ['Read(**/.env*)', 'Read(~/.ssh/**)'], except: ['Read(**/.env.example)'], holders: 'none' },
  },
  agents: { qa: { description: 'Reviews', prompt: 'Review.', allow: ['group:sandboxed'] } },
};

/** Not in TMPDIR, which only the user of the tests may enter. */
export function machine({ bwrap = NEW_BWRAP, isRoot = IS_ROOT, policy = REVIEWER, files = {} } = {}) {
  const root = realpathSync(mkdtempSync('/tmp/bylaw sandbox é-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [home, project, bin] = ['home', 'project', 'bin'].map((name) => join(root, name));
  writeFiles(root, {
    'project/a.txt': 'tracked',
    'project/.gitignore': '.env*\n',
    'home/notes.txt': 'notes',
    ...files,
  });
  repository(project);
  install(compiled(policy), join(home, '.claude'));
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  if (bwrap) spawnSync('cp', [bwrap, join(bin, 'bwrap')]);
  const asUser = IS_ROOT && !isRoot ? ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'] : [];
  const program = join(home, '.claude/hooks/bylaw/sandboxed');
  const env = { HOME: home, PATH: `${bin}:/usr/bin:/bin`, S: program };

  /** Starts a shell line, in which "$S" is the program. */
  function start(line, options = {}) {
    if (asUser.length > 0) spawnSync('chown', ['-hR', `${NOBODY}:${NOBODY}`, root]);
    const [first, ...rest] = [...asUser, '/bin/bash', '--norc', '-c', line];
    return spawn(first, rest, {
      cwd: project,
      stdio: ['ignore', 'pipe', 'pipe'],
      ...options,
      env: { ...env, ...options.env },
    });
  }

  async function run(line, options = {}) {
    const child = start(line, options);
    const [stdout, stderr, [status]] = await Promise.all([
      child.stdout.toArray(),
      child.stderr.toArray(),
      once(child, 'close'),
    ]);
    return { status, stdout: stdout.join(''), stderr: stderr.join('') };
  }
  return { root, home, project, bin, program, start, run };
}

/** A server of the test's own, on a Unix socket or on loopback. */
export async function listening(path?) {
  const server = createServer((socket) => socket.end());
  await once(server.listen(path ?? { host: '127.0.0.1', port: 0 }), 'listening');
  onTestFinished(() => void server.close());
  return path ?? server.address().port;
}

/** A script that prints whether it reaches the port or socket that it is given. */
export const CONNECT = `const [, , to] = process.argv;
require('net').connect(/^\\d+$/.test(to) ? { host: '127.0.0.1', port: Number(to) } : to)
  .on('connect', () => console.log('reached')).on('error', () => console.log('unreachable'));`;
