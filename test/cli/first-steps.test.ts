import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { whomItBinds } from '../../src/report/binds.ts';
import { bylaw, compiled, scratch, snapshot, writeFiles } from '../support/project.ts';

function workspace() {
  const [cwd, config] = [scratch(), scratch()];
  return { cwd, config, run: (...args) => bylaw(args, { cwd, env: { CLAUDE_CONFIG_DIR: config } }) };
}

const STARTER_BINDS =
  'this policy binds the main session and every agent. Agents that it does not name, such as general-purpose, lose write-tools and delegation.';

test.each([
  [[], 'user'],
  [['--scope', 'user'], 'user'],
  [['--scope', 'project'], 'project'],
])('init %j installs for the %s, and both commands say whom that binds', (flags, scope) => {
  const { cwd, config, run } = workspace();
  const line = `\n${scope === 'user' ? 'In all your projects' : `In the project ${cwd}`}, ${STARTER_BINDS}\n`;
  expect(run('init', ...flags)).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining(line) });
  expect(Object.keys(snapshot(cwd))).toEqual(['policy.yaml']);
  expect(run('apply', '--dry-run').stdout).toContain(line);
  expect(JSON.parse(run('apply', '--dry-run', '--json').stdout).binds).toBe(line.trim());
  expect(run('apply')).toMatchObject({ status: 0, stdout: expect.stringContaining(line) });
  const isInstalled = (dir) => 'agents/dev.md' in snapshot(dir);
  expect(isInstalled(config)).toBe(scope === 'user');
  expect('.claude/agents/dev.md' in snapshot(cwd)).toBe(scope === 'project');
  expect(run('apply').stdout).not.toContain('binds');
});

test('init refuses another scope, and writes nothing', () => {
  const { cwd, run } = workspace();
  expect(run('init', '--scope', 'global')).toMatchObject({ status: 2, stderr: expect.stringContaining('project') });
  expect(snapshot(cwd)).toEqual({});
});

test('the commands that init suggests find a policy that is elsewhere', () => {
  expect(workspace().run('init', '--policy', 'my team/p.yaml').stdout).toContain(
    `"bylaw gen --policy 'my team/p.yaml'"`,
  );
});

test('the starter passes its tests with the edit that its comment offers, which frees only that agent', () => {
  const { cwd, run } = workspace();
  run('init');
  const effects = () =>
    ['general-purpose', 'Explore'].map(
      (agent) => JSON.parse(run('explain', agent, 'Write', 'a.ts', '--json').stdout).effect,
    );
  expect(effects()).toEqual(['deny', 'deny']);
  const policy = readFileSync(join(cwd, 'policy.yaml'), 'utf8');
  writeFiles(cwd, { 'policy.yaml': policy.replace('# general-purpose:', 'general-purpose:') });
  expect(effects()).toEqual(['allow', 'deny']);
  expect(run('gen')).toMatchObject({ status: 0, stderr: '' });
  expect(run('test').status).toBe(0);
  expect(run('apply').stdout).toContain('such as Explore');
}, 120_000);

describe('whom a policy binds', () => {
  const agents = (qa = {}, dev = {}) => ({ qa: { description: 'QA', ...qa }, dev: { description: 'Dev', ...dev } });
  const line = (policy, client = 'claude') =>
    whomItBinds({ client, dir: '/srv/claude', rules: compiled({ version: 1, ...policy }).rules });
  const web = (more = {}) => ({ web: { tools: ['WebFetch'], ...more } });

  test.each([
    [{}, 'applies, but no capability or check in it binds anyone.'],
    [{ capabilities: web({ holders: 'all' }), agents: agents({ cannot: ['web'] }) }, 'binds the agent qa.'],
    [{ capabilities: web({ holders: 'none' }) }, 'binds the main session and every agent.'],
    [{ capabilities: web({ effect: 'warn' }) }, 'binds every agent.'],
    [
      { capabilities: web(), agents: agents({}, { can: ['web'] }) },
      'binds every agent but dev. Agents that it does not name, such as general-purpose, lose web.',
    ],
    [{ checks: { topic: { tools: ['Write'], agents: ['main'], notBranch: 'main' } } }, 'binds the main session.'],
  ])('%j', (policy, text) => {
    expect(line(policy)).toBe(`In every session that uses /srv/claude, this policy ${text}`);
  });

  test('the managed target binds every user', () => {
    expect(line({ capabilities: web() }, 'managed')).toMatch(/^For every user of a machine that reads \/srv\/claude, /);
  });
});
