import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bylaw, ROOT, scratch } from '../support/project.ts';
import { editJson, emptyCapability, POLICY, unregister } from './support.ts';

function generated(policy = POLICY, files = {}) {
  const cwd = scratch({ 'policy.yaml': policy, ...files });
  expect(bylaw(['gen'], { cwd }).status).toBe(0);
  return { cwd, dir: join(cwd, 'generated/claude'), run: (...flags) => bylaw(['test', ...flags], { cwd }) };
}

test("the project's own policy passes", () => {
  const cwd = scratch();
  for (const name of ['policy.yaml', 'prompts']) cpSync(join(ROOT, name), join(cwd, name), { recursive: true });
  const { status, stdout } = bylaw(['test'], { cwd });
  expect(stdout).toMatch(/^\d+ tests passed on /);
  expect(status).toBe(0);
});

test.each([
  ['user scope', ''],
  ['project scope', 'scope: project\n'],
  ['a plugin alone', 'targets: [plugin]\n'],
  ['pi alone', 'targets: [pi]\n'],
])('fresh output is tested when nothing was generated: %s', (_, extra) => {
  const { status, stdout } = bylaw(['test'], { cwd: scratch({ 'policy.yaml': POLICY + extra }) });
  expect(stdout).toContain('8 tests passed on fresh output');
  expect(status).toBe(0);
});

test("a wrong expectation fails with its position and the guard's message", () => {
  const { run } = generated(POLICY.replace('tool: Write, expect: deny', 'tool: Write, expect: allow'));
  const line = POLICY.split('\n').findIndex((text) => text.includes('tool: Write, expect: deny')) + 1;
  const { status, stdout } = run();
  expect(stdout).toContain(`policy.yaml:${line}:5: failed: qa: Write: expected allow, got deny`);
  expect(stdout).toContain('This agent is read-only.');
  expect(stdout).toContain('1 of 8 tests failed');
  expect(status).toBe(1);
  expect(JSON.parse(run('--json').stdout).results[0]).toMatchObject({ line, status: 'failed', observed: 'deny' });
});

test.each([
  [
    'a guard replaced by exit 0',
    (dir) => writeFileSync(join(dir, 'hooks/bylaw/guard.sh'), 'exit 0\n'),
    'guard.sh answers allow, but the policy says deny.',
  ],
  [
    'a registration removed',
    (dir) => unregister(dir, 'guard.sh'),
    'guard.sh is not registered for this call in settings.json.',
  ],
  [
    'a frontmatter hook removed',
    (dir) => {
      const path = join(dir, 'agents/qa.md');
      writeFileSync(path, readFileSync(path, 'utf8').replace('\nhooks:', '\nunused:'));
    },
    'guard.sh is not registered for this call in agents/qa.md.',
  ],
  [
    'a stripped tool given back',
    (dir) => {
      const path = join(dir, 'agents/qa.md');
      writeFileSync(path, readFileSync(path, 'utf8').replace('  - Write\n', ''));
    },
    'agents/qa.md does not take Write away.',
  ],
  ['a missing guard', (dir) => rmSync(join(dir, 'hooks/bylaw/guard.sh')), 'failed instead of deciding'],
  ['damaged rules', (dir) => writeFileSync(join(dir, 'hooks/bylaw/rules.json'), '{'), 'failed instead of deciding'],
  [
    'invalid settings',
    (dir) => editJson(join(dir, 'settings.json'), (settings) => ({ ...settings, model: 5 })),
    'The client ignores settings.json, because model must be a string',
  ],
])('%s fails although another layer still denies the call', (_, damage, fault) => {
  const { dir, run } = generated();
  damage(dir);
  const { status, stdout } = run();
  expect(stdout).toContain('qa: Write: got deny as expected, but a layer is broken');
  expect(stdout).toContain(fault);
  expect(status).toBe(1);
});

test('a broken guard that no test touches is named by its cell', () => {
  const { dir, run } = generated(POLICY.replace(/.*expect: ask.*\n/, ''));
  emptyCapability(dir, 'merge');
  unregister(dir, 'guard.sh', 'PreSkillShellCommand');
  const { status, stdout } = run();
  expect(stdout).toContain('[capability merge] others: mcp__forge__merge: expected ask, got allow');
  expect(stdout).toContain("As a skill's inline command: guard.sh is not registered");
  expect(status).toBe(1);
});

test('stale output does not pass', () => {
  const { cwd, run } = generated();
  expect(run().status).toBe(0);
  writeFileSync(join(cwd, 'policy.yaml'), POLICY.replace('You review.', 'You review with care.'));
  const { status, stdout } = run();
  expect(stdout).toContain('generated/claude is not what the policy gives: it differs in agents/qa.md.');
  expect(status).toBe(1);
});

test("a check's script runs in a repository on the test's branch, and not without one", () => {
  const policy = `version: 1
checks:
  ready: { tools: [Write], run: ready.sh }
hooks:
  PreToolUse: [{ matcher: Write, hooks: [{ type: command, command: "exit 2" }] }]
tests:
  - { tool: Write, branch: ready, expect: allow }
  - { tool: Write, branch: other, expect: deny }
  - { tool: Write, expect: allow }
`;
  const { run } = generated(policy, { 'ready.sh': '#!/bin/sh\n[ "$(git branch --show-current)" = ready ]\n' });
  expect(run().stdout).toContain('3 tests passed');
});
