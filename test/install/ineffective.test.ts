import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bylaw, repository, writeFiles } from '../support/project.ts';
import { brief, command, editSettings, has, POLICY, settingsIn, workspace } from './support.ts';

const OFF = '{"disableAllHooks": true}';
const PROJECT = { ...POLICY, scope: 'project' };

function applied(...args) {
  const space = workspace(...args);
  expect(space.run('apply').status).toBe(0);
  return { ...space, ineffective: () => space.findings().filter(({ state }) => state === 'ineffective') };
}

test.each([
  ['user', POLICY, 'config/settings.json'],
  ['project', POLICY, 'My Project/.claude/settings.json'],
  ['local', POLICY, 'My Project/.claude/settings.local.json'],
  ['user, for a project policy,', PROJECT, 'config/settings.json'],
  ['local, for a project policy,', PROJECT, 'My Project/.claude/settings.local.json'],
])('disableAllHooks in %s settings', (_, policy, path) => {
  const { root, run, ineffective } = applied(policy);
  writeFiles(root, { [path]: OFF });
  expect(run('apply')).toMatchObject({ status: 0, stdout: expect.stringContaining('not in force') });
  expect(ineffective()).toMatchObject([{ pointer: '/disableAllHooks' }]);
  expect(run('drift').status).toBe(1);
});

test('disableAllHooks does not count where it is overridden, or its file is dropped', () => {
  const { config, dir, ineffective } = applied(PROJECT, { 'settings.json': '{"disableAllHooks": false}' });
  writeFiles(config, { 'settings.json': OFF });
  writeFiles(dir, { 'settings.local.json': '{"disableAllHooks": true, "model": 5}' });
  expect(ineffective()).toEqual([]);
});

test("somebody else's entry that makes the client drop the file is named by its path", () => {
  const hooks = {
    Stop: [{ hooks: [command('a')] }],
    PreToolUse: [{ matcher: { type: 'always' }, hooks: [command('b')] }],
  };
  const { dir, run, ineffective } = applied(POLICY, { 'settings.json': JSON.stringify({ hooks }) });
  expect(brief(ineffective())).toEqual(['ineffective settings.json /hooks/PreToolUse/0/matcher']);
  expect(run('gen').stdout).toContain('1 ineffective');
  expect(settingsIn(dir).hooks.PreToolUse[0]).toEqual(hooks.PreToolUse[0]);
});

test("a project's agent shadows ours by its name, also seen from a subfolder", () => {
  const agent = (name) => `---\nname: ${name}\ndescription: Theirs\n---\n`;
  const { cwd, env } = applied(
    POLICY,
    {},
    { '.claude/agents/team/x.md': agent('qa'), '.claude/agents/qa.md': agent('other') },
  );
  mkdirSync(join(repository(cwd), 'src'));
  const { findings } = JSON.parse(bylaw(['drift', '--json'], { cwd: join(cwd, 'src'), env }).stdout);
  expect(brief(findings)).toEqual([`ineffective ${cwd}/.claude/agents/team/x.md`]);
});

test("a user's skill shadows that of a project policy", () => {
  const { config, ineffective } = applied(PROJECT);
  writeFiles(config, { 'skills/review/SKILL.md': 'Mine.', 'skills/other/SKILL.md': 'Mine.' });
  expect(brief(ineffective())).toEqual([`ineffective ${config}/skills/review/SKILL.md`]);
});

test('a duplicate without onFailure counts only after ours, and for the same tools', () => {
  const { cwd, dir, ineffective } = applied();
  const [ours] = settingsIn(dir).hooks.PreToolUse;
  const copy = (matcher) => ({ matcher, hooks: [command(ours.hooks[0].command)] });
  const register = (...groups) => editSettings(dir, ({ hooks }) => Object.assign(hooks, { PreToolUse: groups }));
  register(copy('Write'), ours, copy('Read'));
  expect(ineffective()).toEqual([]);
  register(ours, copy('Write'));
  expect(brief(ineffective())).toEqual(['ineffective settings.json /hooks/PreToolUse/1/hooks/0']);
  register(ours);
  writeFiles(cwd, { '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: [copy('*')] } }) });
  expect(ineffective()).toMatchObject([{ path: join(cwd, '.claude/settings.json') }]);
});

test('a foreign hook is a warning only on a tool that ours guard', () => {
  const hooks = { PreToolUse: ['Bash', 'Read'].map((matcher) => ({ matcher, hooks: [command('mine')] })) };
  const { run, findings } = applied(POLICY, { 'settings.json': JSON.stringify({ hooks }) });
  expect(findings().map(({ warning }) => warning)).toEqual([true, undefined]);
  expect(run('drift')).toMatchObject({ status: 0, stdout: expect.stringContaining('runs beside guard.sh') });
});

test('a foreign hook on a listed tool is a warning also when Claude Code respells the server', () => {
  const policy = {
    version: 1,
    servers: { 'my.docs': { tools: ['put', 'get'] } },
    capabilities: { docs: { tools: ['mcp__my_docs__p*'] } },
  };
  const hooks = { PreToolUse: ['.*__put', '.*__get'].map((matcher) => ({ matcher, hooks: [command('mine')] })) };
  const { findings } = applied(policy, { 'settings.json': JSON.stringify({ hooks }) });
  expect(findings().map(({ warning }) => warning)).toEqual([true, undefined]);
});

const fakeClient = (version) => `#!/bin/sh\n: > "$HOME/ran"\necho "${version} (Claude Code)"\n`;

test.each([
  ['the native installer', 'versions/VERSION', false],
  ['npm', 'package/bin/claude.exe', false],
  ['a wrapper', 'wrapper', true],
])('the version of a client from %s', (_, file, isRun) => {
  for (const [version, findings] of [
    ['2.1.99', 1],
    ['2.1.200', 0],
  ]) {
    const { root, bin, run, ineffective } = applied();
    const path = file.replace('VERSION', version);
    const manifest = JSON.stringify({ name: '@anthropic-ai/claude-code', version });
    writeFiles(root, { [path]: fakeClient(version), 'package/package.json': manifest });
    symlinkSync(join(root, path), join(bin, 'claude'));
    run('gen');
    expect(has(root, 'ran')).toBe(false);
    expect(ineffective()).toHaveLength(findings);
    expect(has(root, 'ran')).toBe(isRun);
  }
});

test('no node on the PATH', () => {
  const { bin, ineffective } = applied();
  rmSync(join(bin, 'node'));
  expect(ineffective()).toMatchObject([{ message: expect.stringContaining('no node') }]);
});

test("the hooks of a project policy in the user's own folder, but in no other", () => {
  const { root, config, run, findings, setPolicy } = workspace(PROJECT);
  const ineffectiveIn = (dir) => {
    expect(run('apply', '--dir', dir).status).toBe(0);
    return brief(findings('--dir', dir).filter(({ state }) => state === 'ineffective'));
  };
  symlinkSync(config, join(root, 'alias'));
  expect(ineffectiveIn(join(root, 'elsewhere'))).toEqual([]);
  expect(ineffectiveIn(join(root, 'alias'))).toEqual(['ineffective hooks/bylaw']);
  setPolicy(POLICY);
  expect(ineffectiveIn(config)).toEqual([]);
  setPolicy({ version: 1, name: 'team', scope: 'project', agents: POLICY.agents });
  expect(ineffectiveIn(config)).toEqual([]);
});
