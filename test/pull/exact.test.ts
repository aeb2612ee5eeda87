// The policy gets the edit that was made, and no more.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { installTargetOf } from '../../src/cli/install-options.ts';
import { compile } from '../../src/compile.ts';
import { openPolicy } from '../../src/policy/sources/disk.ts';
import { planPull } from '../../src/pull/index.ts';
import { snapshot, writeFiles } from '../support/project.ts';
import { applied, expectSettled, POLICY } from './support.ts';

vi.mock('../../src/compile.ts', { spy: true });

const QA = 'agents/qa.md';
const DEV = 'agents/dev.md';

test('a widening is shown, and does not spread through an anchor', () => {
  const policy = `version: 1
agents:
  a: { description: A., tools: &tools [Read] }
  b: { description: B., tools: *tools }
settings:
  permissions: { allow: *tools }
`;
  const team = applied({ 'policy.yaml': policy });
  team.edit('agents/a.md', '  - Read\n', '  - Read\n  - Bash\n');
  const { widenings } = JSON.parse(team.run('pull', '--dry-run', '--json').stdout);
  expect(widenings).toEqual([{ message: expect.stringMatching(/\ba\b.*Bash/), file: 'policy.yaml', line: 3 }]);
  expect(team.run('pull').stdout).toContain(`Widenings (1)\n  + ${widenings[0].message}`);
  expect(team.source('policy.yaml')).toBe(policy.replace('[Read]', '[Read, Bash]').replaceAll('*tools', '[Read]'));
  expectSettled(team);
});

test('the order of tools and a blank line below the frontmatter are no edits', () => {
  const policy = `version: 1
agents:
  a:
    description: A.
    tools:
      - Read # first
      - Grep # second
    prompt: |
      One.
      Two.
`;
  const team = applied({ 'policy.yaml': policy });
  const text = '---\nname: a\ndescription: A.\ntools: Glob, Grep, Read\n---\n\nOne.\nThree.\n';
  writeFiles(team.dir, { 'agents/a.md': text.replaceAll('\n', '\r\n') });
  expect(team.run('pull').status).toBe(0);
  expect(team.source('policy.yaml')).toBe(policy.replace('second\n', 'second\n      - Glob\n').replace('Two', 'Three'));
  expectSettled(team);
});

test("an edit to a shared prompt and one to another agent's own part are both pulled, and stay", () => {
  const team = applied();
  team.edit(QA, 'Be kind.', 'Be fair.');
  team.edit(DEV, 'You build.', 'You make.');
  expect(team.run('pull')).toMatchObject({ status: 0, stdout: expect.stringContaining('also changes agents/dev.md') });
  team.edit(DEV, 'You make.', 'You bake.');
  expect(team.run('pull').status).toBe(1);
  team.edit(DEV, 'You bake.', 'You make.');
  expectSettled(team);
  expect(team.installed(DEV)).toContain('Be fair.\n\nYou make.');
});

test.each([
  ['its agent', /agent: qa\n/, /Review it\., files: skills\/review, context: fork }/],
  ['its fork', /context: fork\n/, /skills\/review, extra: {agent: qa} }/],
  [
    'both',
    /(agent: qa|context: fork)\n/g,
    /review: { description: Review\., prompt: Review it\., files: skills\/review }/,
  ],
])('a skill can lose %s', (_name, removed, expected) => {
  const team = applied();
  team.edit('skills/review/SKILL.md', removed, '');
  expect(team.run('pull').status).toBe(0);
  expect(team.source('policy.yaml')).toMatch(expected);
  expectSettled(team);
});

test('a pull that was killed before it wrote the record is finished by the next', () => {
  const team = applied();
  const record = team.installed('.bylaw/state.json');
  team.edit(QA, /$/, 'Sign.\n');
  team.edit(QA, '  Stop:', '  SessionEnd: [{ hooks: [{ type: command, command: bye }] }]\n  Stop:');
  team.edit('settings.json', 'Bash(pwd)', 'Bash(pwd -P)');
  team.edit('commands/hello.md', 'hello', 'hi');
  expect(team.run('pull').status).toBe(0);
  const sources = snapshot(team.cwd);
  writeFiles(team.dir, { '.bylaw/state.json': record });
  expect(team.run('pull').status).toBe(0);
  expect(snapshot(team.cwd)).toEqual(sources);
  expectSettled(team);
});

describe('a hook', () => {
  test('whose command and matcher both changed is not deleted, and is pulled when settings.json is named', () => {
    const team = applied();
    team.edit('settings.json', 'say hello', 'say bye');
    team.edit('settings.json', 'idle_prompt', 'permission_prompt');
    expect(team.run('pull')).toMatchObject({ status: 1, stdout: expect.stringContaining('may be its new version') });
    expect(team.source('policy.yaml')).toBe(POLICY);
    expect(team.run('pull', 'settings.json').status).toBe(0);
    expect(team.source('policy.yaml')).toBe(
      POLICY.replace('say hello', 'say bye').replace('idle_prompt', 'permission_prompt'),
    );
    expectSettled(team);
  });

  test('that went to another event stays in the policy, with its script', () => {
    const team = applied();
    team.edit('settings.json', /"Notification": \[\s*\{\s*"matcher": "idle_prompt",/, '"SessionEnd": [{');
    team.edit(QA, '  Stop:', '  PostToolUseFailure:');
    expect(team.run('pull').status).toBe(0);
    expect(team.source('policy.yaml')).toMatch(/PostToolUseFailure:\n.*\n?.*script: scripts\/done\.sh/);
    expect(team.source('policy.yaml')).toMatch(/SessionEnd:[\s\S]*say hello/);
    expectSettled(team);
  });
});

test("an editor's files and copies of generated ones stay out of a skill's sources", () => {
  const { run, dir, cwd, installed } = applied();
  const names = ['SKILL.md~', '.SKILL.md.swp', 'list.md.bak', '#list.md#', 'new.md'];
  writeFiles(dir, Object.fromEntries(names.map((name) => [`skills/review/${name}`, 'Text.'])));
  expect(run('pull').status).toBe(0);
  expect(readdirSync(join(cwd, 'skills/review')).sort()).toEqual(['list.md', 'new.md']);
  expect(run('pull', 'skills/review/list.md.bak').status).toBe(0);
  expect(existsSync(join(cwd, 'skills/review/list.md.bak'))).toBe(true);
  writeFiles(dir, { 'skills/review/SKILL copy.md': installed('skills/review/SKILL.md') });
  expect(run('pull')).toMatchObject({ status: 1, stdout: expect.stringContaining('copy of a generated file') });
});

test('many edits that fail do not each need a compilation', () => {
  const names = Array.from({ length: 20 }, (_item, index) => `a${index}`);
  const agents = names.map((name) => `  ${name}: { description: Old., prompt: { file: prompts/qa.md } }\n`);
  const { cwd, dir, edit } = applied({ 'policy.yaml': `version: 1\nagents:\n${agents.join('')}` });
  for (const name of names) edit(`agents/${name}.md`, /Old\.([\s\S]*)review/, `New.\ncolor: teal$1${name}`);
  const source = openPolicy(join(cwd, 'policy.yaml'));
  const build = { ...compile(source).compiled, source };
  compile.mockClear();
  const { changes, refusals } = planPull(build, installTargetOf(build, { dir, target: 'claude' }), []);
  expect([changes.length, refusals.length, compile.mock.calls.length]).toEqual([21, 39, 2]);
});
