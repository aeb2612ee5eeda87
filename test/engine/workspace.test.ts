import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, repository, scratch, writeFiles } from '../support/project.ts';
import { covers, judge } from './verdicts.ts';

describe('path rules', () => {
  const outside = scratch({ 'dotfiles/hooks/a.sh': '', 'home/.ssh/key': '' });
  const root = repository(scratch({ 'src/a.ts': '', 'docs/a.md': '', 'secrets/key': '', '.env': '' }));
  symlinkSync('../src', join(root, 'docs/link'));
  symlinkSync('../src/new.ts', join(root, 'docs/dangling.md'));
  symlinkSync('.env', join(root, 'innocent'));
  symlinkSync(join(outside, 'dotfiles'), join(outside, 'config'));
  const environment = {
    cwd: join(root, 'src'),
    home: join(outside, 'home'),
    configDir: join(outside, 'config'),
    projectDir: root,
  };
  const at = (path) => (path.startsWith('/') ? path : `${root}/${path}`);

  test.each([
    ['src/**', 'src/deep/new/file.ts', true],
    ['src/**', 'docs/../src/a.ts', true],
    ['src/**', 'SRC/a.ts', true],
    ['src/**', 'docs/link/b.ts', true],
    ['src/**', 'docs/dangling.md', true],
    ['src/**', 'src2/a.ts', false],
    ['src/**', 'docs/src/a.ts', false],
    ['./src/', 'src/.hidden', true],
    ['secrets', 'secrets/key', true],
    ['*.md', 'README.md', true],
    ['*.md', 'docs/a.md', false],
    ['**/*.{pem,key}', '/anywhere/else/.a/x.PEM', true],
    ['**/*.pem', 'new\nline/x.pem', true],
    ['**/.env', 'innocent', true],
    ['**/.env', '.env.example', false],
    ['**/.env*', '.env.local', true],
    ['app/*/(auth)/[id].ts', 'app/x/(auth)/[id].ts', true],
    ['app/*/(auth)/*', 'app/x/auth/a', false],
    ['**/c++/*', 'lib/c++/a.cc', true],
    ['café/*', 'cafe\u0301/menu', true],
    ['//etc/**', '/etc/new.conf', true],
    ['~/.ssh/**', join(outside, 'home/.ssh/key'), true],
    ['$CONFIG/hooks/**', join(outside, 'dotfiles/hooks/a.sh'), true],
    ['$CONFIG/hooks/**', 'hooks/a.sh', false],
  ])('Edit(%s) on %j: %s', (glob, path, isCovered) => {
    expect(covers({ tools: [`Edit(${glob})`] }, environment)('Write', { file_path: at(path) })).toBe(isCovered);
  });

  test.each([
    ['docs/new/page.md', false],
    ['docs/../src/a.ts', true],
    ['docs/link/a.ts', true],
    ['docs/link/../b.md', true],
    ['docs/dangling.md', true],
    ['DOCS/a.md', true],
  ])('with only docs/** excepted, %s is covered: %s', (path, isCovered) => {
    expect(
      covers({ tools: ['group:write'], except: ['Write(docs/**)'] }, environment)('Edit', { file_path: at(path) }),
    ).toBe(isCovered);
  });

  test('every tool is judged by its own path field', () => {
    const isCovered = covers({ tools: ['Read(secrets/**)', 'Read(~/.ssh/**)', 'Edit(*.ipynb)'] }, environment);
    expect(['../secrets', '~/.ssh', '.', undefined].map((path) => isCovered('Grep', { path }))).toEqual([
      true,
      true,
      false,
      false,
    ]);
    expect(isCovered('Glob', { path: at('secrets/') })).toBe(true);
    expect(isCovered('Write', { file_path: at('secrets/key') })).toBe(false);
    expect(isCovered('NotebookEdit', { notebook_path: at('a.ipynb') })).toBe(true);
  });

  test('a search that names a file in its glob is covered', () => {
    const isCovered = covers(
      { tools: ['Read(**/.env*)', 'Read(secrets/**)'], except: ['Read(**/.env.example)'] },
      environment,
    );
    expect(['.env', '.env.example', '*.ts', '!**/.env'].map((glob) => isCovered('Grep', { glob }))).toEqual([
      true,
      false,
      false,
      false,
    ]);
    expect([at('secrets/*'), '**/*'].map((pattern) => isCovered('Glob', { pattern }))).toEqual([true, false]);
  });

  test("a path starts at the caller's worktree, and still holds for the project from outside", () => {
    const worktree = join(root, 'trees/agent');
    git(root, 'worktree', 'add', '-q', worktree);
    const from = (cwd, glob, path) =>
      covers({ tools: [`Edit(${glob})`] }, { ...environment, cwd })('Write', { file_path: path });
    expect(from(worktree, 'src/**', join(worktree, 'src/a.ts'))).toBe(true);
    expect(from(worktree, 'trees/**', join(worktree, 'src/a.ts'))).toBe(false);
    expect(from(worktree, 'src/**', at('src/a.ts'))).toBe(true);
    expect(from(outside, 'src/**', at('src/a.ts'))).toBe(true);
    expect(from('/', 'src/**', at('src/a.ts'))).toBe(true);
    expect(from(root, 'src/**', join(worktree, 'src/a.ts'))).toBe(true);
    const nested = repository(writeFiles(join(root, 'vendor/lib'), { a: '' }));
    expect(['vendor/**', 'src/**'].map((glob) => from(nested, glob, join(nested, 'a')))).toEqual([true, false]);
  });
});

describe('branch checks', () => {
  const effect = (check, cwd, input = { file_path: 'new/a.ts' }, tool = 'Write') =>
    judge({ checks: { rule: { tools: ['group:write', 'Bash(git commit *)'], ...check } } }, { cwd })(
      'main',
      tool,
      input,
    ).effect;
  const effects = (cwd, ...call) => [
    effect({ branch: '^\\d+-' }, cwd, ...call),
    effect({ notBranch: '^main$' }, cwd, ...call),
  ];

  test('follow the branch, also before the first commit', () => {
    expect(effects(repository(scratch()))).toEqual(['deny', 'deny']);
    expect(effects(repository(scratch(), '42-a/b'))).toEqual(['allow', 'allow']);
    const unborn = scratch();
    git(unborn, 'init', '-q', '-b', 'main');
    expect(effects(unborn)).toEqual(['deny', 'deny']);
  });

  test("look at the checkout that holds the file, else at the caller's", () => {
    const main = repository(scratch());
    const worktree = join(main, 'trees/agent');
    git(main, 'worktree', 'add', '-q', '-b', '42-login', worktree);
    expect(effects(main, { file_path: join(worktree, 'a.ts') })).toEqual(['allow', 'allow']);
    expect(effects(worktree, { file_path: join(main, 'a.ts') })).toEqual(['deny', 'deny']);
    expect(effects(main, { command: 'git commit' }, 'Bash')).toEqual(['deny', 'deny']);
    expect(effects(main, { command: 'git status' }, 'Bash')).toEqual(['allow', 'allow']);
  });

  test('pass outside any checkout', () => {
    expect(effects(scratch())).toEqual(['allow', 'allow']);
    expect(effects(repository(scratch()), { file_path: join(scratch(), 'notes.txt') })).toEqual(['allow', 'allow']);
  });

  test('match nothing on a detached HEAD', () => {
    const root = repository(scratch(), '42-login');
    git(root, 'checkout', '-q', '--detach');
    expect(effects(root)).toEqual(['deny', 'allow']);
  });

  test.each(['--merge', '--apply'])('take the branch that is being rebased with %s', (backend) => {
    const root = repository(scratch({ a: 'start' }));
    const commit = (text) => git(writeFiles(root, { a: text }), 'commit', '-qam', text);
    git(root, 'branch', '42-login');
    commit('theirs');
    git(root, 'checkout', '-q', '42-login');
    commit('ours');
    spawnSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', 'rebase', backend, 'main'], {
      cwd: root,
    });
    expect(git(root, 'branch', '--show-current')).toBe('');
    expect(effects(root)).toEqual(['allow', 'allow']);
  });
});
