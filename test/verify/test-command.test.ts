import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bylaw, ROOT, scratch } from '../support/project.ts';
import { COPIED_QA, COPIED_SKILLS, editJson, emptyCapability, OVERLAPPING, POLICY, unregister } from './support.ts';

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
    'Claude Code ignores settings.json, because model must be a string',
  ],
])('%s fails although another layer still denies the call', (_, damage, error) => {
  const { dir, run } = generated();
  damage(dir);
  const { status, stdout } = run();
  expect(stdout).toContain('qa: Write: got deny as expected, but a layer is broken');
  expect(stdout).toContain(error);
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

test('after an edit of the rules it says to run gen first, and searches no cell', () => {
  const { cwd, run } = generated();
  writeFileSync(join(cwd, 'policy.yaml'), POLICY.replace('[mcp__forge__merge]', '[mcp__forge__merge, WebFetch]'));
  const { status, stdout, stderr } = run('--json');
  expect(stderr).toBe('generated/claude is out of date, so this run fails. Run "bylaw gen" first.\n');
  expect(JSON.parse(stdout)).toMatchObject({ ok: false, passed: 8, failed: 0 });
  expect(JSON.parse(stdout).targets[0].stale).toContain('hooks/bylaw/rules.json');
  expect(status).toBe(1);
});

test('the search in damaged output is bounded, and starts with the rule that changed', () => {
  const capabilities = Object.fromEntries(
    Array.from({ length: 40 }, (_, at) => [`c${at}`, { tools: [`mcp__s__t${at}`] }]),
  );
  const { dir, run } = generated(
    JSON.stringify({ version: 1, capabilities: { ...capabilities, last: { tools: ['Write'] } } }),
  );
  emptyCapability(dir, 'last');
  const { status, stdout, stderr } = run();
  expect(stderr).toContain('Trying 60 calls of the matrix to find what is broken.');
  expect(stderr).toContain('"bylaw verify --dir generated/claude" tries all 82.');
  expect(stdout).toContain('[capability last] others: Write "bylaw-probe.txt": expected deny, got allow');
  expect(status).toBe(1);
});

test('a broken rule fails although an earlier rule denies the call', () => {
  const { dir, run } = generated(OVERLAPPING);
  expect(run().status).toBe(0);
  emptyCapability(dir, 'second');
  const { stdout } = run();
  expect(stdout).toContain('failed: others: Bash "git push": got deny as expected, but a layer is broken');
  expect(stdout).toContain('The capability "second" should deny this call, and does not when it is judged alone.');
  expect(stdout).toContain('1 of 2 tests failed');
});

test('copied skills and commands pass behind their gate, and fail without it', () => {
  const { dir, run } = generated(undefined, COPIED_SKILLS);
  expect(run().status).toBe(0);
  editJson(join(dir, 'hooks/bylaw/rules.json'), (rules) => ({ ...rules, skills: { build: rules.skills.build } }));
  const { stdout } = run();
  for (const name of ['a:b', 'c', 'ship']) expect(stdout).toContain(`main: /${name} "Go": expected deny, got allow`);
});

test("a copied agent with the name of the policy's fails, although no test names it", () => {
  const { status, stdout } = bylaw(['test'], { cwd: scratch(COPIED_QA) });
  expect(stdout).toContain('agents/zz.md does not take Write away.');
  expect(stdout).toContain('agents/qa.md and agents/zz.md have the same name, qa');
  expect(stdout).toContain('6 tests passed');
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
