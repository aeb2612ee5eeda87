import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openPolicy } from '../../src/policy/sources/disk.ts';
import { sourceAt } from '../../src/policy/sources/git.ts';
import { bylaw, repository, scratch, writeFiles } from '../support/project.ts';

const POLICY = 'version: 1\nfiles: { hooks: scripts }\n';
const [GUARD, GUTTED] = ['#!/bin/sh\nexit 2\n', '#!/bin/sh\nexit 0\n'];

function committed(files, links) {
  const cwd = scratch({ 'policy.yaml': POLICY, ...files });
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    rmSync(join(cwd, path), { force: true });
    symlinkSync(target.replace('ROOT', cwd), join(cwd, path));
  }
  return repository(cwd);
}

const changesIn = (cwd) => JSON.parse(bylaw(['diff', '--json'], { cwd }).stdout).changes;
const WIDENING = expect.objectContaining({ direction: 'widening' });

test.each([
  ['beside a link', 'scripts/guard.sh', { 'scripts/alias.sh': 'guard.sh' }],
  ['behind a linked file', 'real/guard.sh', { 'scripts/guard.sh': '../real/guard.sh' }],
  ['behind a linked folder', 'real/guard.sh', { scripts: 'real' }],
  ['behind a chain of links', 'a/b/guard.sh', { 'scripts/lib': '../hop/../b', hop: 'a/b' }],
  ['behind an absolute link', 'real/guard.sh', { 'scripts/lib': 'ROOT/real' }],
])('diff sees a script change %s', (_, script, links) => {
  const cwd = committed({ [script]: GUARD }, links);
  const now = openPolicy(join(cwd, 'policy.yaml'));
  expect(sourceAt(now, 'HEAD').read('scripts')).toEqual(now.read('scripts'));
  expect(changesIn(cwd)).toEqual([]);
  writeFiles(cwd, { [script]: GUTTED });
  expect(changesIn(cwd)).toContainEqual(WIDENING);
});

test('diff sees a link that points somewhere else now', () => {
  const cwd = committed({ 'a/guard.sh': GUARD, 'b/guard.sh': GUTTED }, { scripts: 'a' });
  rmSync(join(cwd, 'scripts'));
  symlinkSync('b', join(cwd, 'scripts'));
  expect(changesIn(cwd)).toContainEqual(WIDENING);
});

test('diff reads a policy that is itself a link', () => {
  const cwd = committed({ 'team.yaml': POLICY, 'scripts/guard.sh': GUARD }, { 'policy.yaml': 'team.yaml' });
  expect(changesIn(cwd)).toEqual([]);
});

test.each([
  ['a link out of the repository', () => committed({}, { 'scripts/lib': scratch({ 'guard.sh': GUARD }) })],
  ['an ignored folder', () => committed({ '.gitignore': 'scripts\n', 'scripts/guard.sh': GUARD }, {})],
  ['an ignored link', () => committed({ '.gitignore': 'scripts\n', 'real/guard.sh': GUARD }, { scripts: 'real' })],
])('diff says that it cannot compare %s', (_, project) => {
  const cwd = project();
  expect(changesIn(cwd)).toEqual([{ direction: 'widening', message: expect.stringMatching(/^scripts may have/) }]);
  expect(bylaw(['diff'], { cwd }).stdout).not.toContain('no change');
});
