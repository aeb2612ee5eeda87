import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatAnnotation } from '../../src/report/annotations.ts';
import { changesComment } from '../../src/report/diff.ts';
import { bylaw, repository, scratch, writeFiles } from '../support/project.ts';

const POLICY = `version: 1
capabilities:
  fetch: { tools: [WebFetch] }
agents:
  qa: { description: Reads, prompt: Read. }
`;

const github = (cwd: string, ...args: string[]) => bylaw([...args, '--format', 'github'], { cwd });
const commandsIn = ({ stdout }) => stdout.split('\n').filter((line) => /^\s*::/.test(line));

test('no text ends an annotation or starts another', () => {
  const text = 'a,b: 100%0A\r\n::stop-commands::x\u001b[2J';
  expect(formatAnnotation({ severity: 'warning', title: 'x', message: text, file: text, line: 3 })).toBe(
    '::warning file=a%2Cb%3A 100%250A␍%0A%3A%3Astop-commands%3A%3Ax␛[2J,line=3,title=bylaw%3A x::a,b: 100%250A␍%0A::stop-commands::x␛[2J',
  );
});

test.each(['gen', 'test', 'drift', 'diff'])('%s puts an error in a base at its path in the checkout', (command) => {
  const root = repository(
    scratch({
      'app/policy.yaml': 'version: 1\nextends: ["../shared, équipe/base.yaml"]\n',
      'shared, équipe/base.yaml': 'version: 1\ncapabilities:\n  fetch: { tools: [WebFetch], efect: ask }\n',
    }),
  );
  const run = github(join(root, 'app'), command);
  expect(run.status).toBe(2);
  expect(run.output).toMatch(
    /^::error file=shared%2C équipe\/base\.yaml,line=3,col=31,title=bylaw%3A unknown-key::[^\n]*%0Ahint: [^\n]*effect[^\n]*\n$/,
  );
});

test('gen --check gives warnings and stale files, and a line of a diff stays text', () => {
  const cwd = scratch({ 'policy.yaml': `${POLICY}settings: { modle: opus }\n` });
  bylaw(['gen'], { cwd });
  expect(github(cwd, 'gen', '--check').status).toBe(0);
  writeFiles(cwd, { 'generated/claude/agents/qa.md': '::error::forged\n' });
  const run = github(cwd, 'gen', '--check');
  expect(run.status).toBe(1);
  expect(commandsIn(run)).toEqual([
    expect.stringMatching(/^::warning file=policy\.yaml,line=6,col=13,title=bylaw%3A unknown-setting::/),
    expect.stringMatching(/^::error file=generated\/claude\/agents\/qa\.md,.*%0A-::error::forged%0A/),
  ]);
  expect(commandsIn(github(cwd, 'test'))).toContainEqual(
    expect.stringMatching(/^::error file=generated\/claude\/agents\/qa\.md,title=bylaw%3A out of date::/),
  );
});

test('test gives each failed test at its line, and no test that passed', () => {
  const tests = `tests:
  - { agent: qa, tool: WebFetch, expect: deny }
  - { agent: main, tool: WebFetch, expect: deny }
`;
  const run = github(scratch({ 'policy.yaml': POLICY + tests }), 'test');
  expect(run.status).toBe(1);
  expect(commandsIn(run)).toEqual([
    expect.stringMatching(/^::error file=policy\.yaml,line=8,.*expected deny, got allow%0A {2}No guard objected\.$/),
  ]);
});

test("a preset's failed test names the preset, and no file", () => {
  const policy = 'version: 1\nextends: ["bylaw:read-only-agents"]\ncapabilities:\n  delegation: { holders: all }\n';
  const [first] = commandsIn(github(scratch({ 'policy.yaml': policy }), 'test'));
  expect(first).toMatch(/^::error title=bylaw%3A test failed::bylaw:read-only-agents:\d+/);
});

test('diff --fail-on widening exits 1 on a widening alone, in every format', () => {
  const cwd = repository(scratch({ 'policy.yaml': POLICY }));
  const statuses = () =>
    [[], ['--json'], ['--markdown'], ['--format', 'github']].map(
      (flags) => bylaw(['diff', '--fail-on', 'widening', ...flags], { cwd }).status,
    );
  writeFiles(cwd, { 'policy.yaml': POLICY.replace('[WebFetch]', '[WebFetch, WebSearch]') });
  expect(statuses()).toEqual([0, 0, 0, 0]);
  writeFiles(cwd, { 'policy.yaml': POLICY.replace('prompt:', 'can: [fetch], prompt:') });
  expect(statuses()).toEqual([1, 1, 1, 1]);
  expect(github(cwd, 'diff')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^::warning file=policy\.yaml,line=5,/),
  });
});

test('a widening is annotated at its line in a base, and one that is gone names its old line', () => {
  const cwd = repository(scratch({ 'policy.yaml': 'version: 1\nextends: [./base.yaml]\n', 'base.yaml': POLICY }));
  writeFiles(cwd, { 'base.yaml': POLICY.replace('prompt:', 'can: [fetch], prompt:') });
  expect(commandsIn(github(cwd, 'diff'))[0]).toMatch(/^::warning file=base\.yaml,line=5,/);
  writeFiles(cwd, { 'base.yaml': POLICY.replace(/ {2}fetch.*\n/, '') });
  expect(commandsIn(github(cwd, 'diff'))).toEqual([expect.stringMatching(/^::warning title=.*\[HEAD:base\.yaml:3\]$/)]);
});

test('a policy that is moved as it loses a rule does not pass for unchanged', () => {
  const cwd = repository(scratch({ 'policy.yaml': POLICY }));
  writeFiles(cwd, { 'team/policy.yaml': 'version: 1\n' });
  const diff = (policy) => bylaw(['diff', '--policy', policy, '--fail-on', 'widening'], { cwd });
  expect(diff('team/policy.yaml')).toMatchObject({ status: 1, stdout: expect.stringContaining('if it was moved') });
  expect(diff('policy.yaml').status).toBe(0);
});

test("a comment fits GitHub's limit, however long the changes are", () => {
  const changes = ['widening', 'narrowing', 'other'].flatMap((direction) =>
    [100_000, ...Array(200).fill(600)].map((length) => ({ direction, message: '*'.repeat(length) })),
  );
  const comment = changesComment(changes, 'main');
  expect(comment.length).toBeLessThan(65_000);
  expect(comment.match(/^- and \d+ more$/gm)).toHaveLength(3);
});

test.each([
  ['diff', '--fail-on', 'widenings'],
  ['diff', '--format', 'github', '--markdown'],
  ['gen', '--format', 'github', '--json'],
  ['test', '--format', 'sarif'],
])('%s %s %s is bad usage', (...args) => {
  expect(bylaw(args, { cwd: repository(scratch({ 'policy.yaml': POLICY })) })).toMatchObject({ status: 2, stdout: '' });
});
