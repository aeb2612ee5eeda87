import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesIn } from '../../../src/output/file.ts';
import { hasPrivateMounts, withManagedFolder } from '../../support/managed.ts';
import { bylaw, compiled, compileText, install, scratch, snapshot, writeFiles } from '../../support/project.ts';

const DROP_IN = 'managed-settings.d/50-bylaw.json';
const POLICY = {
  version: 1,
  name: 'fleet',
  targets: ['managed'],
  silence: ['shell-can-write'],
  capabilities: { write: { tools: ['group:write'] }, fetch: { tools: ['WebFetch'], holders: 'none' } },
  agents: { qa: { description: 'Reads', prompt: 'Read.' } },
  tests: [
    { agent: 'qa', tool: 'Write', expect: 'deny' },
    { agent: 'Explore', tool: 'Write', expect: 'deny' },
    { tool: 'Write', expect: 'allow' },
  ],
};

const textAt = ({ files }, path: string) => files.find((file) => file.path === path).content;
const dropInOf = (output) => JSON.parse(textAt(output, `managed/${DROP_IN}`));
const command = (text: string) => ({ PreToolUse: [{ hooks: [{ type: 'command', command: text }] }] });

describe('the managed layout', () => {
  test('has definitions under .claude, and the rest at the top', () => {
    const output = compiled(
      {
        ...POLICY,
        skills: { review: { description: 'Reviews', prompt: 'Review.' } },
        files: { 'CLAUDE.md': 'a.md', 'rules/style.md': 'a.md', 'skills/lint': 'lint' },
        hooks: { Stop: [{ hooks: [{ script: 'lint/run.sh' }] }] },
        settings: { model: 'opus' },
      },
      { 'a.md': 'Text.\n', 'lint/run.sh': '#!/bin/sh\n' },
    );
    const paths = filesIn('managed', output.files).map(({ path }) => path);
    expect(paths.filter((path) => !path.startsWith('hooks/bylaw/'))).toEqual([
      '.claude/agents/qa.md',
      '.claude/rules/style.md',
      '.claude/skills/lint/run.sh',
      '.claude/skills/review/SKILL.md',
      'CLAUDE.md',
      DROP_IN,
    ]);
    const { model, permissions, hooks } = dropInOf(output);
    expect({ model, permissions }).toEqual({ model: 'opus', permissions: { deny: ['WebFetch'] } });
    expect(hooks.Stop[0].hooks[0].command).toContain('f="$d/.claude/skills/lint/run.sh"');
  });

  test('registers all that the claude target does for a session, and no guard in an agent', () => {
    const output = compiled({ ...POLICY, targets: ['claude', 'managed'], main: { briefing: 'Hello' } });
    const withoutCommands = (text) => JSON.parse(text, (key, value) => (key === 'command' ? undefined : value));
    expect(withoutCommands(textAt(output, `managed/${DROP_IN}`))).toEqual(
      withoutCommands(textAt(output, 'claude/settings.json')),
    );
    expect(textAt(output, 'claude/agents/qa.md')).toContain('guard.sh');
    expect(textAt(output, 'managed/.claude/agents/qa.md')).not.toContain('guard.sh');
    expect(textAt(output, 'POLICY.md')).toMatch(
      /\| capability write \| guard, frontmatter hook, .* \| guard, \d names/,
    );
  });

  test.skipIf(!hasPrivateMounts).each(['/etc/claude-code', '/Library/Application Support/ClaudeCode'])(
    'finds its guard in %s, and blocks when that is gone',
    (mountPoint) => {
      const output = compiled(POLICY);
      const folder = install(output, scratch(), 'managed');
      const [{ hooks }] = dropInOf(output).hooks.PreToolUse;
      const run = (caller) =>
        spawnSync(withManagedFolder('sh', folder, mountPoint), ['-c', hooks[0].command], {
          input: JSON.stringify({ cwd: '/', ...caller, tool_name: 'Write', tool_input: {} }),
          encoding: 'utf8',
        });
      expect(run({})).toMatchObject({ status: 0, stdout: '' });
      expect(run({ agent_id: 'a1', agent_type: 'qa' }).stderr).toContain('capability "write"');
      rmSync(join(folder, 'hooks'), { recursive: true });
      expect(run({})).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(`${mountPoint}/hooks/bylaw/guard.sh`),
      });
    },
  );

  const hooked = { agents: { qa: { ...POLICY.agents.qa, hooks: command('true') } } };
  test.each([
    [{}, undefined],
    [hooked, undefined],
    [{ settings: { allowManagedHooksOnly: true } }, undefined],
    [{ ...hooked, settings: { allowManagedHooksOnly: true } }, 'the PreToolUse hook of the agent "qa" does not run'],
    [{ scope: 'project' }, 'binds every project'],
    [{ hooks: command('~/.claude/hooks/a.sh') }, 'names a file in the Claude folder'],
    [{ files: { 'keybindings.json': 'a.json' } }, 'does not read keybindings.json'],
  ])('with %j it warns: %s', (more, message) => {
    const { diagnostics, compiled: output } = compileText({ ...POLICY, ...more }, { 'a.json': '{}' });
    const expected =
      message === undefined ? [] : [{ code: 'managed-differs', message: expect.stringContaining(message) }];
    expect(diagnostics).toMatchObject(expected);
    expect(textAt(output, 'POLICY.md')).toContain(message ?? 'managed: With allowManagedHooksOnly');
  });
});

function project(more = {}) {
  const cwd = scratch({ 'policy.yaml': JSON.stringify({ ...POLICY, ...more }) });
  const dir = join(scratch(), 'Application Support');
  const run = (name: string, ...args: string[]) => bylaw([name, '--target', 'managed', '--dir', dir, ...args], { cwd });
  const findings = () => JSON.parse(run('drift', '--json').stdout).findings;
  return { cwd, dir, run, findings };
}

describe('installing the managed target', () => {
  test.each(['drift', 'apply', 'undo'])('%s needs --dir', (name) => {
    const { cwd } = project({ scope: 'project' });
    const before = snapshot(cwd);
    expect(bylaw([name, '--target', 'managed'], { cwd })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Name one with --dir'),
    });
    expect(snapshot(cwd)).toEqual(before);
  });

  test("applies, updates and undoes beside the administrator's own files", () => {
    const { cwd, dir, run, findings } = project();
    writeFiles(dir, { 'managed-settings.json': '{"model": "opus"}', 'managed-settings.d/10-own.json': '{}' });
    const before = snapshot(dir);
    expect(run('drift').status).toBe(1);
    expect(run('apply').status).toBe(0);
    expect(findings().map(({ path, state }) => `${state} ${path}`)).toEqual([
      'unmanaged managed-settings.json',
      'unmanaged managed-settings.d/10-own.json',
    ]);
    writeFiles(cwd, { 'policy.yaml': JSON.stringify({ ...POLICY, agents: {}, tests: [] }) });
    expect(run('apply').status).toBe(0);
    expect(existsSync(join(dir, '.claude'))).toBe(false);
    expect([run('undo').status, run('undo').status]).toEqual([0, 0]);
    expect(snapshot(dir)).toEqual(before);
  });

  test('the drop-in is written after all that it runs', () => {
    const { dir, run } = project();
    run('apply');
    const { steps } = JSON.parse(readFileSync(join(dir, '.bylaw/backups/1/journal.json'), 'utf8'));
    expect(steps.slice(-3).map(({ path }) => path)).toEqual(['.claude/agents/qa.md', DROP_IN, '.bylaw/state.json']);
  });

  test('drift finds what keeps the rules from working, and shows no value of env', () => {
    const { dir, run, findings } = project({ settings: { env: { KEY: 'hunter2' } } });
    run('apply');
    const ineffective = () => findings().filter(({ state }) => state === 'ineffective');
    expect(ineffective()).toEqual([]);
    writeFiles(dir, { 'managed-settings.json': '{"disableAllHooks": true}' });
    expect(ineffective()).toMatchObject([{ path: 'managed-settings.json', pointer: '/disableAllHooks' }]);
    writeFiles(dir, {
      'managed-settings.d/90-on.json': '{"disableAllHooks": false}',
      'managed-settings.d/x.json': '{',
    });
    chmodSync(join(dir, DROP_IN), 0o600);
    expect(ineffective()).toMatchObject([
      { path: DROP_IN, message: expect.stringContaining('Not every user can read') },
      { path: 'managed-settings.d/x.json', message: expect.stringContaining('does not start') },
    ]);
    writeFiles(dir, { [DROP_IN]: '{}' });
    expect(run('drift').stdout).toContain(`${DROP_IN}: Was changed here`);
    expect(run('drift').stdout).not.toContain('hunter2');
  });
});

test('bylaw test runs the generated managed folder, and finds damage in it', () => {
  const { cwd } = project();
  bylaw(['gen'], { cwd });
  expect(bylaw(['test'], { cwd })).toMatchObject({ status: 0, stdout: '3 tests passed on generated/managed.\n' });
  writeFiles(cwd, { [`generated/managed/${DROP_IN}`]: '{}' });
  rmSync(join(cwd, 'generated/managed/.claude'), { recursive: true });
  const { status, stdout } = bylaw(['test'], { cwd });
  expect(status).toBe(1);
  expect(stdout).toContain(`guard.sh is not registered for this call in ${DROP_IN}`);
  expect(stdout).toContain('differs in .claude/agents/qa.md');
  expect(bylaw(['verify', '--dir', install(compiled(POLICY), scratch(), 'managed')], { cwd }).stderr).toContain(
    'is a managed folder',
  );
});
