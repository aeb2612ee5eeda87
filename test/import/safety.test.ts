import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bylaw, scratch, snapshot } from '../support/project.ts';
import { agent, expectGivenBack, hook, importDir, importFiles, settings, skill } from './support.ts';
import { TEAM } from './team.ts';

// In two pieces, so that secret scanners leave this file alone.
const TOKEN = ['ghp', 'a1B2c3D4e5F6g7H8i9J0a1B2c3D4e5F6g7H8'].join('_');

function link(root: string, links: Record<string, string>) {
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    symlinkSync(target, join(root, path));
  }
  return root;
}

describe('private data', () => {
  test.each([[[]], [['--json']]])('is neither copied nor printed, and nothing is run, with %j', (flags) => {
    const cwd = scratch();
    const privateFiles = [
      ...['.credentials.json', 'history.jsonl', 'settings.local.json', 'projects/p/1.jsonl'],
      ...['hooks/.env', 'hooks/logs/calls.json', 'skills/s/id_ed25519', 'skills/s/.env.local'],
    ];
    const dir = scratch({
      ...Object.fromEntries(privateFiles.map((path) => [path, 'PRIVATE'])),
      'skills/s/SKILL.md': skill('', `!\`touch ${cwd}/ran\`\n`),
      'settings.json': JSON.stringify({
        env: { KEY: 'PRIVATE' },
        model: 5,
        hooks: { Stop: [hook(`$(touch ${cwd}/ran); ~/.claude/.credentials.json; ~/.claude/projects/p/1.jsonl`, '')] },
      }),
    });
    link(dir, {
      'skills/s/a': '../../.credentials.json',
      'skills/s/b': '../../projects',
      'rules/c.md': '../settings.json',
    });
    const before = snapshot(dir);
    const { status, output } = bylaw(['import', '--dir', dir, ...flags], { cwd });
    expect(status).toBe(0);
    expect(Object.keys(snapshot(cwd))).toEqual(['policy.yaml', 'prompts/skills/s/SKILL.md']);
    expect(output + JSON.stringify(snapshot(cwd))).not.toContain('PRIVATE');
    for (const name of ['settings.local.json', 'hooks/.env', 'skills/s/b', 'env']) expect(output).toContain(name);
    expect(snapshot(dir)).toEqual(before);
  });

  test('is known by the names of environment and credential files, but a template or a script is copied', () => {
    const names = '.envrc .envrc.local prod.env STAGE.ENV app.env.local .env-prod .npmrc .netrc _netrc .pypirc .pgpass';
    const hidden = names.split(' ').map((name) => `hooks/${name}`);
    const copied = ['hooks/.env.example', 'hooks/check.env.sh', 'hooks/env', 'hooks/sample.env'];
    const { left, output } = importFiles(Object.fromEntries([...hidden, ...copied].map((path) => [path, 'A=b\n'])));
    expect(left).toEqual(Object.fromEntries(hidden.map((path) => [path, 'private, and never copied'])));
    expect([...output.keys()].sort()).toEqual([...copied, 'settings.json']);
  });

  test('is not shown from settings that do not parse', () => {
    const { diagnostics } = importFiles({ 'settings.json': '{"env": {"KEY": "PRIVATE",}}' });
    expect(diagnostics).toMatchObject([{ sourceLine: '{"***": {"***": "*******",}}' }]);
  });

  test('is reported where imported text looks like a secret, and masked', () => {
    const imported = importFiles({
      'agents/a.md': agent('a', `mcpServers: [{s: {env: {T: ${TOKEN}}}}]`),
      'hooks/a.sh': '#!/bin/sh\ncurl https://me:hunter22@example.invalid\nAPI_KEY=$KEY TOKEN=your_token_here_1\n',
      ...settings({ hooks: { Stop: [hook(`notify ${TOKEN}`, '', { timeout: 5000 })] } }),
    });
    expect(imported.found.filter((line) => line.endsWith('possible-secret'))).toEqual([
      'agents/a.md:4:28 possible-secret',
      'hooks/a.sh:2:17 possible-secret',
      'settings.json:9:32 possible-secret',
    ]);
    expect(JSON.stringify(imported.diagnostics)).not.toMatch(/a1B2|hunter/);
  });
});

describe('links', () => {
  test('that dangle, loop or lead to any file outside are left out', () => {
    const root = scratch({ 'c/skills/s/SKILL.md': skill(), 'c/agents/a.md': agent('a'), 'outside/diary.txt': 'x' });
    link(root, {
      'c/agents/gone.md': 'nowhere',
      'c/agents/self.md': 'self.md',
      'c/agents/up': '.',
      'c/agents/twice.md': 'a.md',
      'c/commands/all': '../..',
      'c/skills/s/diary.txt': '../../../outside/diary.txt',
      'c/skills/s/folder': '../../../outside',
    });
    execFileSync('mkfifo', [join(root, 'c/skills/s/pipe')]);
    const imported = importDir(join(root, 'c'));
    expect([...imported.output.keys()]).toEqual(['agents/a.md', 'settings.json', 'skills/s/SKILL.md']);
    expect(imported.left).toEqual({
      'agents/gone.md': 'links to nothing',
      'agents/self.md': 'unreadable: its symbolic links form a loop',
      'agents/twice.md': 'the same file as agents/a.md',
      'agents/up/': 'links to a folder that contains it',
      'commands/all/': 'links to a folder that contains it',
      'skills/s/diary.txt': 'links to something outside the folder',
      'skills/s/folder': 'links to something outside the folder',
      'skills/s/pipe': 'neither a file nor a folder',
    });
  });

  test('into a dotfiles folder are followed, and reported', () => {
    const root = scratch({
      'dots/agents/a.md': agent('a'),
      'dots/whole/SKILL.md': skill(),
      'dots/whole/notes.txt': 'x',
      'dots/stowed/SKILL.md': skill(),
      'dots/stowed/LICENSE': 'x',
      'dots/guard.sh': '#!/bin/sh\n',
      'dots/settings.json': JSON.stringify({ hooks: { Stop: [hook('~/.claude/hooks/guard.sh', '')] } }),
    });
    link(root, {
      'c/agents': '../dots/agents',
      'c/skills/whole': '../../dots/whole',
      'c/skills/stowed/SKILL.md': '../../../dots/stowed/SKILL.md',
      'c/skills/stowed/LICENSE': '../../../dots/stowed/LICENSE',
      'c/hooks/guard.sh': '../../dots/guard.sh',
      'c/settings.json': '../dots/settings.json',
    });
    const imported = importDir(join(root, 'c'));
    expect(imported.left).toEqual({});
    expect(imported.output.size).toBe(7);
    const reported = imported.diagnostics.filter(({ code }) => code === 'linked-outside').map(({ file }) => file);
    expect(reported).toEqual(['agents', 'hooks/guard.sh', 'settings.json', 'skills/stowed/SKILL.md', 'skills/whole']);
    expectGivenBack(imported);
  });
});

test('--exclude takes paths, folders and names at any depth', () => {
  const imported = importFiles(TEAM, { exclude: ['agents/review/', './skills/impl*', '*.sh', 'settings.json'] });
  expect(Object.keys(imported.policy.agents)).toEqual(['dev', 'issue-creator']);
  expect(Object.keys(imported.policy.skills)).toEqual(['plan', 'review-pr']);
  expect(imported.left).toMatchObject({ 'hooks/check-spawn.sh': 'excluded', 'settings.json': 'excluded' });
});

describe('the destination', () => {
  test.each([
    ['a policy', { 'policy.yaml': 'mine' }],
    ['a policy spelled .yml', { 'policy.yml': 'mine' }],
    ['a prompt', { 'prompts/agents/dev.md': 'mine' }],
    ['a file where a folder goes', { files: 'mine' }],
    ['a file that the policy would install', { 'files/hooks/other.sh': 'mine' }],
  ])('is left as it was if it holds %s', (_, files) => {
    const cwd = scratch(files);
    const before = readdirSync(cwd, { recursive: true });
    const { status, stderr } = bylaw(['import', '--dir', scratch(TEAM)], { cwd });
    expect([status, readdirSync(cwd, { recursive: true })]).toEqual([2, before]);
    expect(stderr).toContain('never overwrites');
  });

  test('is left as it was if a write fails half way', () => {
    const cwd = scratch();
    const { status, stderr } = bylaw(['import', '--dir', scratch(TEAM), '--policy', `new/${'x'.repeat(300)}`], { cwd });
    expect([status, readdirSync(cwd)]).toEqual([2, []]);
    expect(stderr).toContain('the name is too long');
  });

  test('may not be a folder that the client loads', () => {
    const dir = scratch(TEAM);
    const { status, stderr } = bylaw(['import', '--dir', dir, '--out', join(dir, 'agents/new')], { cwd: dir });
    expect([status, existsSync(join(dir, 'agents/new'))]).toEqual([2, false]);
    expect(stderr).toContain('part of the configuration');
  });

  test('is named by --out and --policy, and the next commands name it too', () => {
    const cwd = scratch({ 'app/.claude/agents/a.md': agent('a') });
    const { stdout } = bylaw(['import', '--dir', 'app/.claude', '--out', 'my out', '--policy', 'p.yaml'], { cwd });
    expect(stdout).toContain("bylaw apply --policy 'my out/p.yaml' --dir app/.claude");
    expect(readFileSync(join(cwd, 'my out/p.yaml'), 'utf8')).toContain('name: app\nscope: project\n');
  });

  test("of a project's policy may not be inside its .claude", () => {
    const cwd = join(scratch({ '.claude/agents/a.md': agent('a') }), '.claude');
    const { status, stderr } = bylaw(['import', '--dir', '.'], { cwd });
    expect([status, readdirSync(cwd)]).toEqual([2, ['agents']]);
    expect(stderr).toContain('cannot be inside');
  });
});

test.each([
  ['gone', /no such file/],
  ['.', /Did you mean --dir .*\.claude/],
])('--dir %s is refused with nothing written', (dir, words) => {
  const cwd = scratch({ '.claude/agents/a.md': agent('a') });
  const { status, stderr } = bylaw(['import', '--dir', dir], { cwd });
  expect([status, readdirSync(cwd)]).toEqual([2, ['.claude']]);
  expect(stderr).toMatch(words);
});
