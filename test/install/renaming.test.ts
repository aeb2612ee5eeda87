// What is registered keeps working: during and after a rename, an upgrade or an undo.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { apply } from '../../src/install/apply.ts';
import { undo } from '../../src/install/undo.ts';
import { POLICY as RELEASED } from '../release/session.ts';
import { scratch, writeFiles } from '../support/project.ts';
import { FAILURES, withFailure } from './failures.ts';
import {
  answerIn,
  driftOf,
  EMPTY,
  editText,
  GUARD,
  has,
  install,
  lastRelease,
  read,
  targetFor,
  tree,
  workspace,
} from './support.ts';

const OLD = parse(RELEASED);
const { writes, merge } = OLD.capabilities;
const RENAMED = {
  ...OLD,
  capabilities: { edits: writes, land: merge, push: { tools: ['Bash(git push *)'] } },
  agents: { ...OLD.agents, dev: { ...OLD.agents.dev, can: ['edits'] } },
  checks: { ...OLD.checks, tidy: { tools: ['Bash'], run: 'tidy.sh' } },
};
const SOURCES = { 'tidy.sh': '#!/bin/sh\nexit 0\n' };

const CALLS = [
  [{ agentType: 'dev', tool: 'Edit' }, 'allow'],
  [{ agentType: 'qa', tool: 'Bash', input: { command: 'ls "a b"' } }, 'allow'],
  [{ tool: 'Agent', input: { subagent_type: 'dev', prompt: 'Fix #1' } }, 'allow'],
  [{ agentType: 'qa', tool: 'mcp__forge__merge' }, 'ask'],
  [{ agentType: 'Explore', tool: 'Write' }, 'deny'],
];

function copyOf(dir) {
  const copy = scratch();
  cpSync(dir, copy, { recursive: true });
  return copy;
}

/** `started` is the folder as a running client found it. */
function expectWorking(dir, started = dir, label = '') {
  const kept = ({ agentType }) =>
    has(started, `agents/${agentType}.md`) ? read(started, `agents/${agentType}.md`) : '';
  expect(
    CALLS.map(([call]) => answerIn(dir, call, kept(call))),
    label,
  ).toEqual(CALLS.map(([, answer]) => answer));
}

describe.each([
  ['this release', () => install(scratch(), OLD)],
  ['release 0.1.0', () => lastRelease()],
])('capabilities are renamed in a folder of %s', (_, make) => {
  const target = targetFor('unused', RENAMED, SOURCES);

  async function stopAtEachWrite(from, started, work) {
    const seen = new Set();
    for (let at = 1; ; at += 1) {
      const dir = copyOf(from);
      const isStopped = await withFailure(FAILURES.killed, at, () => work(dir));
      // Most writes go to the backup or to a temporary file, and change nothing that a hook sees.
      const state = JSON.stringify(tree(dir, /^\.bylaw$|\.tmp$/));
      if (!seen.has(state)) expectWorking(dir, started, `stopped at write ${at}`);
      seen.add(state);
      if (!isStopped) return seen.size;
    }
  }

  test('apply and undo, stopped at each write, block nobody and let nobody through', async () => {
    const start = await make();
    expect(await stopAtEachWrite(start, start, (dir) => apply({ ...target, dir }))).toBeGreaterThan(8);
    const end = await install(copyOf(start), RENAMED, SOURCES);
    expect(await stopAtEachWrite(end, start, undo)).toBeGreaterThan(8);
  }, 300_000);
});

test('a script that release 0.1.0 registered outlives a later rename, until it is deleted or the guard goes', async () => {
  const [started, dir] = [lastRelease(), lastRelease()];
  await install(dir, OLD);
  await install(dir, RENAMED, SOURCES);
  expectWorking(dir, started);
  const kept = ['block-merge.sh', 'block-writes.sh'].map((name) => `unmanaged hooks/bylaw/${name}`);
  expect(driftOf(dir, RENAMED, SOURCES)).toEqual(kept);
  rmSync(join(dir, 'hooks/bylaw/block-merge.sh'));
  expect(driftOf(dir, RENAMED, SOURCES)).toEqual(kept.slice(1));
  expect(has(await install(dir, EMPTY), 'hooks/bylaw')).toBe(false);
});

test("a rule's script goes with its rule, unless an agent of the user's runs it", async () => {
  const dir = await install(scratch(), OLD);
  const mine = read(lastRelease(), 'agents/qa.md')
    .replace('name: qa', 'name: mine')
    .replace('block-merge', 'block-writes');
  await install(writeFiles(dir, { 'agents/mine.md': mine }), RENAMED, SOURCES);
  expect(['merge', 'writes'].map((name) => has(dir, `hooks/bylaw/block-${name}.sh`))).toEqual([false, true]);
  expect(['mcp__forge__merge', 'Write'].map((tool) => answerIn(dir, { agentType: 'mine', tool }))).toEqual([
    'ask',
    'deny',
  ]);
});

describe('undo', () => {
  test.each([
    ['an upgrade', () => lastRelease()],
    ['a rename', () => install(scratch(), OLD)],
  ])('of %s keeps the guard of an agent file that was edited since', async (_, make) => {
    const dir = await install(await make(), RENAMED, SOURCES);
    editText(dir, 'agents/qa.md', 'Reviews.', 'Reviews well.');
    expect((await undo(dir)).kept.map(({ path }) => path)).toContain('agents/qa.md');
    expectWorking(dir);
  });

  test('of a first apply keeps the guard of an agent that was added since', async () => {
    const dir = await install(scratch(), RENAMED, SOURCES);
    writeFiles(dir, { 'agents/new.md': read(dir, 'agents/qa.md').replace('name: qa', 'name: new') });
    await undo(dir);
    const answers = ['ls "a b"', 'git push'].map((command) =>
      answerIn(dir, { agentType: 'new', tool: 'Bash', input: { command } }),
    );
    expect(answers).toEqual(['allow', 'deny']);
  });

  test.each([
    ['an upgrade', () => lastRelease()],
    ['an update', () => install(scratch(), OLD)],
  ])('of %s keeps all of the guard once a pull has brought other rules', async (_, make) => {
    const dir = await install(await make(), RENAMED, SOURCES);
    const later = { ...RENAMED, capabilities: { ...RENAMED.capabilities, web: { tools: ['WebFetch'] } } };
    const theirs = await install(scratch(), later, SOURCES);
    cpSync(theirs, dir, { recursive: true, filter: (path) => !path.includes('backups') });
    expect((await undo(dir)).kept.map(({ path }) => path)).toContain('hooks/bylaw/shell.cjs');
    expectWorking(dir);
    expect(answerIn(dir, { agentType: 'Explore', tool: 'WebFetch', input: { url: 'http://a.invalid' } })).toBe('deny');
  });

  test('asks for a restart only when it removes the guard', () => {
    const { run, setPolicy, dir } = workspace(OLD);
    run('apply');
    setPolicy({ ...OLD, capabilities: { writes } });
    expect(run('apply').stdout + run('undo').stdout).not.toContain('Restart');
    expect(run('undo').stdout).toContain('Restart any running Claude Code');
    expect(has(dir, GUARD)).toBe(false);
  });
});
