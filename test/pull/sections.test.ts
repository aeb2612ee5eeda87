import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { meaningDigest } from '../../src/install/meaning.ts';
import { sha256 } from '../../src/util/digest.ts';
import { snapshot, writeFiles } from '../support/project.ts';
import { applied, expectSettled, POLICY } from './support.ts';

const QA = 'agents/qa.md';
const DEV = 'agents/dev.md';

/** qa gets both kinds of section, and a hook at its stop. */
const SANDBOXED = POLICY.replace('capabilities:\n', 'capabilities:\n  shell: { tools: [group:shell] }\n')
  .replace('tools: [ Read, Grep, mcp__forge ]', 'allow: [group:sandboxed]')
  .concat('checks:\n  verdict: { when: stop, agents: [qa], called: [mcp__forge__comment] }\n');

describe('with two generated sections', () => {
  test('text above, between and below them is pulled', () => {
    const team = applied({ 'policy.yaml': SANDBOXED });
    team.edit(QA, 'You review.', 'You read.');
    team.edit(QA, '## Issue labels', 'Between.\n\n## Issue labels');
    team.edit(QA, /$/, 'Below.\n');
    expect(team.run('pull').status).toBe(0);
    expect(team.source('prompts/qa.md')).toBe('You read.\n\nYou change nothing.\n\nBetween.\n\nBelow.\n');
    expectSettled(team);
  });

  test.each([
    [
      'It has no network.',
      'It has a network.',
      '"## Running commands" is generated from agents.qa.allow (policy.yaml:12)',
    ],
    ['Hooks keep', 'Hooks hold', '"## Issue labels" is generated from forge'],
    [/(Stop:[\s\S]*)exit 1/, '$1exit 0', 'Stop hook guard.sh is generated from checks.verdict (policy.yaml:51)'],
    [/## Issue labels[\s\S]*/, '$&\n$&', 'has a copy of the generated section "## Issue labels"'],
  ])('an edit to %s names its one cause', (from, to, message) => {
    const { run, edit, cwd } = applied({ 'policy.yaml': SANDBOXED });
    edit(QA, from, to);
    const before = snapshot(cwd);
    const { status, stdout } = run('pull', '--json');
    expect(JSON.parse(stdout).notPulled).toEqual([
      { path: QA, reason: 'generated', message: expect.stringContaining(message) },
    ]);
    expect([status, snapshot(cwd)]).toEqual([1, before]);
  });

  test("a prompt's own heading is not taken for that of a deleted section", () => {
    const own = 'You review.\n\n## Running commands\n\nSlowly.\n';
    const { run, edit, source } = applied({ 'policy.yaml': SANDBOXED, 'prompts/qa.md': own });
    edit(QA, /## Running commands\n\nRun tests[\s\S]*(?=## Issue labels)/, '');
    expect(run('pull').status).toBe(1);
    expect(source('prompts/qa.md')).toBe(own);
  });

  test('none is copied into another prompt or a new agent', () => {
    const { run, edit, installed, cwd, dir } = applied({ 'policy.yaml': SANDBOXED });
    const [section] = /## Running commands[\s\S]*(?=## Issue labels)/.exec(installed(QA));
    edit(DEV, 'You build.\n', `You build.\n\n${section}`);
    writeFiles(dir, { 'agents/new.md': `---\nname: new\ndescription: New.\n---\n${section}` });
    const before = snapshot(cwd);
    const { notPulled } = JSON.parse(run('pull', 'agents', '--json').stdout);
    expect(notPulled.map(({ path }) => path)).toEqual([DEV, 'agents/new.md']);
    expect(snapshot(cwd)).toEqual(before);
  });
});

test.each([
  ['gains a section', POLICY, SANDBOXED],
  ['loses a section', SANDBOXED, POLICY],
  ['changes a section', POLICY, POLICY.replace('status:seen', 'status:read')],
])('a prompt is pulled although the policy %s', (_name, before, after) => {
  const team = applied({ 'policy.yaml': before });
  writeFiles(team.cwd, { 'policy.yaml': after });
  team.edit(QA, /$/, 'Sign.\n');
  expect(team.run('pull').status).toBe(0);
  expect(team.source('prompts/qa.md')).toBe('You review.\n\nYou change nothing.\n\nSign.\n');
  expectSettled(team);
});

describe('with a record of release 0.1.0, whose hooks and sections were different', () => {
  function released() {
    const team = applied();
    team.edit(QA, 'guard.sh', 'block-edits.sh');
    team.edit(QA, "request's issues are those", "request's issue is that");
    const path = join(team.dir, '.bylaw/state.json');
    const record = JSON.parse(readFileSync(path, 'utf8'));
    const text = team.installed(QA);
    record.files = record.files.map((file) =>
      file.path === QA ? { path: QA, sha256: sha256(text), meaning: meaningDigest('claude', QA, text) } : file,
    );
    writeFileSync(path, JSON.stringify(record));
    team.edit(QA, 'name: qa', 'name: qa\nmodel: haiku');
    team.edit(QA, /$/, 'Sign.\n');
    return team;
  }

  test('edits are pulled', () => {
    const team = released();
    expect(team.run('pull')).toMatchObject({ status: 0, stdout: expect.stringContaining('qa.md: model, the prompt') });
    expect(team.source('prompts/qa.md')).toBe('You review.\n\nYou change nothing.\n\nSign.\n');
    expectSettled(team);
  });

  test('a change to the policy is not taken for an edit', () => {
    const { run, editSource, source } = released();
    editSource('policy.yaml', 'Reviews.', 'Reads.');
    expect(run('pull')).toMatchObject({ status: 1, stdout: expect.stringContaining('the record of bylaw 0.1.0') });
    expect(source('policy.yaml')).toContain('Reads.');
  });
});
