// The recipes' own tests use stand-ins. Here the same policies meet real commands and a real repository.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { git, ROOT, scratch, writeFiles } from '../support/project.ts';
import { checked } from './support.ts';

const PAGE = readFileSync(join(ROOT, 'docs/recipes.md'), 'utf8');

function recipe(title, options = {}) {
  const [, text] = new RegExp(`^## ${title}\\n.*?^\`\`\`yaml\\n(.*?)^\`\`\``, 'ms').exec(PAGE);
  const { checks, ...rest } = parse(text);
  const space = checked(checks, { rest, ...options });
  return { ...space, shell: (command, fields = {}) => space.before('main', 'Bash', { command }, fields) };
}

test('tests before finishing', () => {
  const scripts = { test: 'test -f fixed || { echo 3 failing; exit 1; }' };
  const space = recipe('Tests before finishing', { project: { 'package.json': JSON.stringify({ scripts }) } });
  expect(space.stop('dev').reason).toMatch(/`npm test` exited with 1\..*\n3 failing\n.*Make the tests pass/s);
  writeFiles(space.cwd, { fixed: '' });
  expect(space.stop('dev', true)).toEqual({ statuses: [0] });
});

test('no uncommitted work at a stop', () => {
  const space = recipe('No uncommitted work at a stop');
  writeFiles(space.cwd, { 'README.md': 'Changed.\n' });
  expect(space.stop('dev').reason).toContain('"M README.md"');
  git(space.cwd, 'commit', '-qam', 'Change');
  expect(space.stop('dev', true)).toEqual({ statuses: [0] });
});

test('lint after an edit', () => {
  const bin = scratch({ ruff: '#!/bin/sh\n! grep "import os" "$2"\n' });
  chmodSync(join(bin, 'ruff'), 0o755);
  const space = recipe('Lint after an edit', {
    project: { 'my app.py': 'import os\n', 'good.py': 'pass\n', 'vendor/six.py': 'import os\n' },
    env: { PATH: `${bin}:${process.env.PATH}` },
  });
  const edit = (name) => space.after('main', 'Edit', { file_path: space.path(name) });
  expect(edit('my app.py')).toContain('import os');
  expect(space.after('main', 'Bash', { command: 'echo pass >> "my app.py"' })).toContain('import os');
  expect(['good.py', 'vendor/six.py'].map(edit)).toEqual([undefined, undefined]);
});

test('commits only in a worktree', () => {
  const space = recipe('Commits only in a worktree');
  const linked = join(scratch(), 'linked');
  git(space.cwd, 'worktree', 'add', '-q', linked);
  expect(space.shell('git add -A && git commit -m Fix')).toContain('linked worktree');
  expect(space.shell('git add -A && git commit -m Fix', { cwd: linked })).toBeUndefined();
});

test('push before switching', () => {
  const space = recipe('Push before switching');
  const remote = scratch();
  git(remote, 'init', '-q', '--bare');
  git(space.cwd, 'remote', 'add', 'origin', remote);
  expect(space.shell('git switch other')).toContain('every commit must be pushed');
  git(space.cwd, 'push', '-q', 'origin', 'main');
  writeFiles(space.cwd, { 'README.md': 'Changed.\n' });
  expect(space.shell('git checkout other')).toContain('every change must be committed');
  for (const line of ['git checkout -- README.md', 'git checkout HEAD -- README.md', 'git switch -c 42-login']) {
    expect(space.shell(line)).toBeUndefined();
  }
  git(space.cwd, 'checkout', '--', 'README.md');
  expect(space.shell('git switch other')).toBeUndefined();
});
