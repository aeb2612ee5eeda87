import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { bylaw, git, repository, scratch, snapshot, writeFiles } from '../support/project.ts';

test.each([
  ['My Team/policy.yaml', 'my-team'],
  ['2026/policy.yaml', '2026'],
  ['Zoë/policy.yaml', 'zoë'],
  ['shop/policy/policy.yaml', 'shop-policy'],
  ['shop/strict.yaml', 'shop-strict'],
])('init names %s "%s"', (path, name) => {
  const cwd = scratch();
  bylaw(['init', '--policy', path], { cwd });
  expect(parse(readFileSync(join(cwd, path), 'utf8')).name).toBe(name);
});

test("a second starter policy does not take over the first one's install", () => {
  const [cwd, dir] = [scratch(), scratch()];
  const apply = (folder) => {
    for (const command of ['init', 'gen']) bylaw([command, '--policy', `${folder}/policy.yaml`], { cwd });
    return bylaw(['apply', '--policy', `${folder}/policy.yaml`, '--dir', dir], { cwd });
  };
  expect(apply('first').status).toBe(0);
  const installed = snapshot(dir);
  expect(apply('second')).toMatchObject({ status: 1, stdout: expect.stringContaining('first') });
  expect(snapshot(dir)).toEqual(installed);
});

test('direction marks are escaped wherever they are printed', () => {
  const marks = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/;
  const cwd = repository(scratch({ 'policy.yaml': 'version: 1\n' }));
  git(cwd, 'add', '.');
  git(cwd, 'commit', '--allow-empty', '-m', 'Start');
  const capabilities = { shell: { tools: ['Bash(rm \u2066*)'], reason: 'No\u202e rm\u200f' } };
  const policy = {
    version: 1,
    capabilities,
    agents: { qa: { description: 'QA' } },
    settings: { 'mode\u202e': 1 },
  };
  writeFiles(cwd, { 'policy.yaml': JSON.stringify(policy) });
  const run = (...args) => bylaw(args, { cwd });
  const outputs = [
    run('gen'),
    run('explain', 'qa'),
    run('explain', 'qa', 'Bash', 'rm \u2066x'),
    run('diff', 'HEAD'),
    run('diff', 'HEAD', '--markdown'),
  ];
  const files = [
    'POLICY.md',
    'claude/hooks/bylaw/rules.json',
    'claude/hooks/bylaw/block-shell.sh',
    'claude/hooks/bylaw/guard.sh',
  ];
  const texts = [
    ...outputs.map(({ stdout, stderr }) => stdout + stderr),
    ...files.map((path) => readFileSync(join(cwd, 'generated', path), 'utf8')),
  ];
  for (const text of texts) expect(text).not.toMatch(marks);
  for (const text of texts.slice(1, -1)) expect(text).toMatch(/\\u20(2e|66)/);
  const json = run('explain', 'qa', 'Bash', 'rm \u2066x', '--json').stdout;
  expect(json).not.toMatch(marks);
  expect(JSON.stringify(JSON.parse(json))).toContain('rm \u2066x');
});
