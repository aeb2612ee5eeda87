// A folder that travels through git.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { payloadOf, registered } from '../clients/claude/run-guard.ts';
import { bylaw, git, repository, scratch, writeFiles } from '../support/project.ts';
import { brief, has, POLICY, read, workspace } from './support.ts';

const PROJECT = { ...POLICY, scope: 'project' };
const SCRIPTED = {
  ...PROJECT,
  checks: { tidy: { tools: ['Bash'], run: 'tidy.sh' } },
  hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ script: 'my hook.sh' }] }] },
  files: { lib: 'lib' },
};
const SCRIPT = '#!/bin/sh\nif true; then\n  exit 0\nfi\n';
const SOURCES = {
  'tidy.sh': SCRIPT,
  'my hook.sh': SCRIPT,
  'lib/tool': SCRIPT,
  'lib/data.json': '{\n}\n',
  'lib/dos.txt': 'a\r\nb\r\n',
};

function withGit(policy, sources = {}) {
  const space = workspace(policy, {}, sources);
  const env = { ...space.env, PATH: process.env.PATH };
  return { ...space, run: (args, cwd = space.cwd) => bylaw(args, { cwd, env }) };
}

test('a clone with core.autocrlf works, and is clean in drift and in gen --check', () => {
  const { cwd, run } = withGit(SCRIPTED, SOURCES);
  expect([run(['gen']).status, run(['apply']).status]).toEqual([0, 0]);
  const clone = join(scratch(), 'clone');
  git(repository(cwd), 'clone', '-q', '-c', 'core.autocrlf=true', '.', clone);
  expect(read(clone, 'lib/tool')).toContain('\r\n');
  expect(read(clone, '.claude/lib/data.json')).toContain('\r\n');
  expect(run(['gen', '--check'], clone)).toMatchObject({ status: 0 });
  expect(run(['drift'], clone)).toMatchObject({ status: 0 });
  expect(run(['apply'], clone).stdout).toContain('nothing to do');
  const statuses = (agentType) =>
    registered(join(clone, '.claude'), 'PreToolUse', 'Bash').map((command) => {
      const input = payloadOf({ agentType, tool: 'Bash', input: { command: 'ls' }, cwd: clone });
      return spawnSync('sh', ['-c', command], { input, env: { PATH: process.env.PATH, CLAUDE_PROJECT_DIR: clone } })
        .status;
    });
  expect([statuses(undefined), statuses('Explore')]).toEqual([
    [0, 0],
    [0, 2],
  ]);
});

test("a .gitattributes of the user's is left alone", () => {
  const { dir, run } = withGit(SCRIPTED, { ...SOURCES, '.claude/.gitattributes': '* text=auto\n' });
  expect([run(['apply']).status, run(['drift']).status]).toEqual([0, 0]);
  expect(read(dir, '.gitattributes')).toBe('* text=auto\n');
  expect(has(dir, 'hooks/bylaw/.gitattributes')).toBe(true);
});

test.each([
  ['.claude/\n', '', ['ineffective settings.json']],
  ['*.cjs\n', '', ['ineffective hooks/bylaw/guard.cjs']],
  ['.claude/\n', '.claude/settings.json\n', [expect.stringContaining('ineffective hooks/bylaw/')]],
  ['.claude/\n', '.claude/\n', []],
  ['.claude/settings.local.json\n', '', []],
])('.gitignore %j with .worktreeinclude %j', (ignore, include, expected) => {
  const { cwd, run } = withGit(PROJECT, { '.gitignore': ignore, ...(include && { '.worktreeinclude': include }) });
  repository(cwd);
  expect(run(['apply']).stdout.includes('claude -w')).toBe(expected.length > 0);
  expect(brief(JSON.parse(run(['drift', '--json']).stdout).findings)).toEqual(expected);
  git(cwd, 'add', '-f', '.claude');
  expect(run(['drift']).status).toBe(0);
});

test("diff shows git's own message about a repository that it refuses", () => {
  const cwd = scratch({ 'policy.yaml': JSON.stringify(POLICY) });
  expect(bylaw(['diff'], { cwd }).stderr).toContain('is not in a git repository');
  expect(bylaw(['diff'], { cwd: repository(cwd) }).status).toBe(0);
  expect(bylaw(['diff', 'nowhere'], { cwd }).stderr).toContain('git knows no commit');
  const { status, stderr } = bylaw(['diff'], { cwd, env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' } });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/dubious ownership.*safe\.directory/s)]);
});

test('gen clears the working folders that an interrupted release 0.1.0 left, and no other', () => {
  const { cwd, run } = withGit(POLICY);
  run(['gen']);
  const left = [
    'generated/.bylaw-stage-aB3dE9/new/claude/a.md',
    'generated/.bylaw-stage-aB3dE9/old-0',
    '.bylaw-stage-Zx81Qq/new/b',
  ];
  writeFiles(cwd, Object.fromEntries([...left, '.bylaw-stage-myself/notes'].map((path) => [path, 'x'])));
  expect([run(['gen', '--check']).status, run(['gen']).status, run(['gen', '--check']).status]).toEqual([1, 0, 0]);
  const folders = ['generated/.bylaw-stage-aB3dE9', '.bylaw-stage-Zx81Qq', '.bylaw-stage-myself'];
  expect(folders.map((path) => has(cwd, path))).toEqual([false, false, true]);
});
