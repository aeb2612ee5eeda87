// Import, then gen, drift and apply, through the built CLI.
import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bylaw, ROOT, scratch, snapshot } from '../support/project.ts';
import { agent, hook, settings, skill } from './support.ts';
import { TEAM } from './team.ts';

function runner(dir: string, cwd: string) {
  return (...args: string[]) => bylaw(args, { cwd, env: { CLAUDE_CONFIG_DIR: dir } });
}

function withoutRecord(dir: string) {
  return Object.fromEntries(Object.entries(snapshot(dir)).filter(([path]) => !path.startsWith('.bylaw/')));
}

/** Returns the paths that are new in the Claude folder. */
function expectAdopted(dir: string, cwd = scratch()) {
  const run = runner(dir, cwd);
  const before = withoutRecord(dir);
  for (const command of ['import', 'gen']) expect(run(command), command).toMatchObject({ status: 0 });
  const { findings } = JSON.parse(run('drift', '--json').stdout);
  expect(findings.filter(({ state }) => !['unmanaged', 'ineffective'].includes(state))).toEqual([]);
  expect(run('apply')).toMatchObject({ status: 0 });
  const after = withoutRecord(dir);
  expect(after).toMatchObject(before);
  return Object.keys(after).filter((path) => !(path in before));
}

test('a hand-written folder is adopted without a change', () => {
  expect(expectAdopted(scratch(TEAM))).toEqual([]);
});

test('so is one with broken and dead parts', () => {
  const dir = scratch({
    'agents/a.md': agent('twin', 'hooks: {PreToolUse: [{action: block}]}\ntools: Bash(ls)'),
    'agents/b.md': agent('twin', 'model: a --- b'),
    'agents/c.md': agent('main'),
    'skills/s/SKILL.md': `\n${skill()}`,
    'skills/t/SKILL.md': '\ufeff# No frontmatter\r\n',
    ...settings({
      env: { A: '1' },
      permissions: { allow: ['Edit:*', 'Read', 'Read'] },
      hooks: { PreToolUse: [hook('a'), { id: 1, ...hook('a') }, { action: 'block' }], Later: 5, Stop: [] },
    }),
  });
  expect(expectAdopted(dir)).toEqual([]);
});

test('so is one with several links to one file', () => {
  const dir = scratch({
    'skills/group/s/SKILL.md': skill(),
    'skills/t/SKILL.md': skill(),
    'skills/t/x.md': 'x',
    'commands/z.md': 'z',
  });
  symlinkSync('group/s', join(dir, 'skills/s'));
  symlinkSync('../../t/x.md', join(dir, 'skills/group/s/x.md'));
  symlinkSync('z.md', join(dir, 'commands/alias.md'));
  const cwd = scratch();
  expectAdopted(dir, cwd);
  expect(Object.keys(snapshot(join(cwd, 'generated/claude')))).toEqual([
    'commands/z.md',
    'settings.json',
    'skills/s/SKILL.md',
    'skills/t/SKILL.md',
    'skills/t/x.md',
  ]);
});

test('the policy may live at the top of the Claude folder, and a first capability installs from there', () => {
  const dir = scratch(TEAM);
  const added = expectAdopted(dir, dir);
  expect(new Set(added.map((path) => path.split('/')[0]))).toEqual(
    new Set(['files', 'generated', 'policy.yaml', 'prompts']),
  );
  const policy = readFileSync(join(dir, 'policy.yaml'), 'utf8').replace('  qa:\n', '  qa:\n    cannot: [web]\n');
  writeFileSync(join(dir, 'policy.yaml'), `${policy}capabilities: {web: {tools: [group:web], holders: all}}\n`);
  expect(runner(dir, dir)('apply').status).toBe(0);
  expect(readFileSync(join(dir, 'agents/review/quality.md'), 'utf8')).toContain('WebFetch');
  expect(readFileSync(join(dir, 'agents/dev.md'), 'utf8')).toBe(TEAM['agents/dev.md']);
});

test('a folder that another policy owns is taken over only once its record is deleted, and keeps its guards', () => {
  const dir = scratch();
  expect(runner(dir, ROOT)('apply').status).toBe(0);
  const before = withoutRecord(dir);
  const run = runner(dir, scratch());
  expect(run('import').stderr).toMatch(/generated-folder.*The policy "[\w-]+" was applied/);
  expect(run('apply').status).not.toBe(0);
  expect(withoutRecord(dir)).toEqual(before);

  rmSync(join(dir, '.bylaw/state.json'));
  expect(run('apply')).toMatchObject({ status: 0 });
  expect(withoutRecord(dir)).toEqual(before);
});

test('a second import does not take the name of the policy that owns the folder', () => {
  const dir = scratch(TEAM);
  expectAdopted(dir);
  expect(JSON.parse(runner(dir, scratch())('import', '--json').stdout).name).toBe('personal-imported');
});

test('the report says to apply before a capability is pasted', () => {
  const { stdout } = runner(scratch(TEAM), scratch())('import');
  expect(stdout).toMatch(/First adopt the folder with "bylaw apply".*Then paste this block.*^capabilities:/ms);
});

test('the suggested block compiles as pasted, and stops the agents that its comments name', () => {
  const cwd = scratch();
  const run = runner(scratch(TEAM), cwd);
  const [block] = /^capabilities:\n(.+\n)+/m.exec(run('import').stdout);
  const path = join(cwd, 'policy.yaml');
  let policy = readFileSync(path, 'utf8') + block;
  const held = (name) => {
    writeFileSync(path, policy);
    return JSON.parse(run('explain', name, '--json').stdout).capabilities;
  };
  expect(held('qa')).toEqual({ 'docs-tools': 'allow', 'write-tools': 'allow' });
  for (const [, name, line] of block.matchAll(/^# +to (\S+), add +(.*)/gm))
    policy = policy.replace(`\n  ${name}:\n`, `$&    ${line}\n`);
  expect(held('qa')).toEqual({ 'docs-tools': 'deny', 'write-tools': 'deny' });
  expect(held('dev')).toEqual({ 'docs-tools': 'deny', 'write-tools': 'allow' });
});
