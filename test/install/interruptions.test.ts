import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { apply } from '../../src/install/apply.ts';
import { withManifest, writeOutput } from '../../src/install/generated.ts';
import { undo } from '../../src/install/undo.ts';
import { bylaw, CLI, compiled, scratch, snapshot, writeFiles } from '../support/project.ts';
import { FAILURES, intercepting, quickly, withFailure } from './failures.ts';
import {
  command,
  driftOf,
  editSettings,
  install,
  POLICY,
  read,
  settingsIn,
  targetFor,
  tree,
  withoutBackups,
  workspace,
} from './support.ts';

const OWN = {
  'agents/mine.md': 'Mine.',
  'settings.json': JSON.stringify({ hooks: { Stop: [{ hooks: [command('bell')] }] } }),
};
const NEXT = { ...POLICY, capabilities: { edits: { tools: ['Edit'] } }, skills: { plan: { prompt: 'Plan.' } } };
const visible = (dir) => tree(dir, /^\.bylaw$|\.tmp$/);

function expectWorking(dir, before, after) {
  const now = visible(dir);
  for (const path of Object.keys({ ...before, ...after, ...now }))
    expect([before[path], after[path]], path).toContain(now[path]);
  if ('hooks/bylaw/guard.cjs' in now) expect(Object.keys(now)).toContain('hooks/bylaw/verdict.cjs');
  const registrations = `${now['settings.json']}${now['agents/qa.md']}`;
  for (const [script] of registrations.matchAll(/hooks\/bylaw\/[\w-]+\.sh/g)) {
    expect(Object.keys(now)).toEqual(
      expect.arrayContaining([script, 'hooks/bylaw/guard.cjs', 'hooks/bylaw/verdict.cjs', 'hooks/bylaw/rules.json']),
    );
  }
}

describe.each([
  ['a first apply', undefined],
  ['an update', POLICY],
])('%s', (_, earlier) => {
  const target = targetFor('unused', NEXT);
  const applyTo = (dir) => apply({ ...target, dir });
  const copyOf = (dir) => {
    const copy = scratch();
    fs.cpSync(dir, copy, { recursive: true });
    return copy;
  };
  let start: string;
  let end: string;
  beforeAll(async () => {
    start = earlier ? await install(scratch(OWN), earlier) : scratch(OWN);
    end = await install(copyOf(start), NEXT);
  });

  test.each(Object.keys(FAILURES))(
    'stopped at each write in turn (%s) is finished by apply, or by undo',
    async (failure) => {
      let at = 1;
      for (; ; at += 1) {
        const dir = copyOf(start);
        if (!(await withFailure(FAILURES[failure], at, () => applyTo(dir)))) break;
        expectWorking(dir, visible(start), visible(end));
        // An apply that left no trace at all never happened, so undo would mean the one before.
        const hasBegun = !earlier || fs.existsSync(`${dir}/.bylaw/backups/2`);
        const other = copyOf(dir);
        await quickly(async () => {
          if (hasBegun) await undo(other);
          expect(withoutBackups(other), `undo after ${at}`).toEqual(withoutBackups(start));
          expect((await applyTo(dir)).refusals).toEqual([]);
          expect(withoutBackups(dir), `apply after ${at}`).toEqual(withoutBackups(end));
          await undo(dir);
          expect(withoutBackups(dir), `apply and undo after ${at}`).toEqual(withoutBackups(start));
        });
      }
      expect(at).toBeGreaterThan(25);
    },
  );

  test('has an undo that can be killed at each write too', async () => {
    let at = 1;
    for (; ; at += 1) {
      const dir = copyOf(end);
      if (!(await withFailure(FAILURES.killed, at, () => undo(dir)))) break;
      expectWorking(dir, visible(start), visible(end));
      const isOver = !fs.existsSync(`${dir}/.bylaw/backups/2`);
      const other = copyOf(dir);
      await quickly(async () => {
        if (!isOver || !earlier) await undo(dir);
        expect(withoutBackups(dir), `undo after ${at}`).toEqual(withoutBackups(start));
        expect((await applyTo(other)).refusals).toEqual([]);
        expect(visible(other), `apply after ${at}`).toEqual(visible(end));
      });
    }
    expect(at).toBeGreaterThan(15);
  });
});

test("what a killed apply wrote is not taken for the user's when the policy changes again", async () => {
  const dir = scratch();
  await intercepting(
    (name, args, real) => {
      if (name === 'renameSync' && args[1].endsWith('state.json')) throw new Error('killed');
      return real(...args);
    },
    () => apply(targetFor(dir)),
  );
  expect(withoutBackups(await install(dir, NEXT))).toEqual(withoutBackups(await install(scratch(), NEXT)));
});

test('a file that changes between plan and write is not overwritten', async () => {
  const dir = scratch(OWN);
  let isDue = true;
  const { failure } = await intercepting(
    (name, args, real) => {
      if (isDue && name === 'renameSync' && args[1].endsWith('qa.md')) {
        isDue = false;
        editSettings(dir, (settings) => Object.assign(settings, { model: 'opus' }));
      }
      return real(...args);
    },
    () => apply(targetFor(dir)),
  );
  expect(failure).toEqual({ path: 'settings.json', cause: 'another program changed it meanwhile' });
  expect(settingsIn(await install(dir)).model).toBe('opus');
  expect(driftOf(dir)).toEqual([]);
});

describe('gen', () => {
  const generate = (dir, policy) => writeOutput(dir, withManifest(compiled(policy).files), new Set());
  const generated = (policy) => {
    const dir = join(scratch(), 'generated');
    generate(dir, policy);
    return dir;
  };

  test.each(Object.keys(FAILURES))(
    'stopped at each write in turn (%s) rolls back, or is finished by the next',
    async (failure) => {
      const [before, after] = [tree(generated(POLICY)), snapshot(generated(NEXT))];
      const [start, files] = [generated(POLICY), withManifest(compiled(NEXT).files)];
      let at = 1;
      for (; ; at += 1) {
        const dir = join(scratch(), 'generated');
        fs.cpSync(start, dir, { recursive: true });
        let message = '';
        const run = async () => {
          try {
            writeOutput(dir, files, new Set());
          } catch (error) {
            message = error.message;
          }
        };
        if (!(await withFailure(FAILURES[failure], at, run))) break;
        if (message.startsWith('Cannot write')) expect(tree(dir), `rollback after ${at}`).toEqual(before);
        writeOutput(dir, files, new Set());
        // A kill may leave an empty folder.
        expect(snapshot(dir), `gen after ${at}`).toEqual(after);
      }
      expect(at).toBeGreaterThan(15);
    },
  );
});

describe('the lock', () => {
  /** Makes the CLI run `code` just before it installs the agent. */
  function beforeAgent({ root, env }, code) {
    const preload = `const fs = require('node:fs'), real = fs.renameSync;
      fs.renameSync = (from, to) => { if (to.endsWith('qa.md')) { ${code} } real(from, to); };`;
    return { ...env, NODE_OPTIONS: `--require ${join(writeFiles(root, { 'preload.cjs': preload }), 'preload.cjs')}` };
  }

  test('is not kept by a process that was killed', () => {
    const space = workspace(POLICY, OWN);
    const { cwd, dir, run } = space;
    const before = tree(dir);
    const env = beforeAgent(space, "process.kill(process.pid, 'SIGKILL')");
    expect(spawnSync(process.execPath, [CLI, 'apply'], { cwd, env }).signal).toBe('SIGKILL');
    expect(Object.keys(tree(dir)).join()).toContain('/lock-');
    expect(run('drift').stdout).toContain('interrupted');
    expect(run('apply').status).toBe(0);
    expect(run('undo').status).toBe(0);
    expect(tree(dir)).toEqual(before);
  });

  test('makes runs at the same time take turns', async () => {
    const space = workspace(POLICY, OWN);
    const env = beforeAgent(space, 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 700)');
    const start = () => promisify(execFile)(process.execPath, [CLI, 'apply', '--json'], { cwd: space.cwd, env });
    const runs = await Promise.all([start(), start(), start()]);
    expect(runs.map(({ stdout }) => JSON.parse(stdout).outcome).sort()).toEqual(['applied', 'unchanged', 'unchanged']);
    expect(read(space.dir, 'settings.json')).toBe(read(await install(scratch(OWN)), 'settings.json'));
  });

  test('is released when a write fails, with the cause and the way on', () => {
    const space = workspace();
    const env = beforeAgent(space, "throw Object.assign(new Error(), { code: 'ENOSPC' })");
    expect(bylaw(['apply'], { cwd: space.cwd, env })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/Stopped at agents\/qa.md: the disk is full.*"bylaw undo"/s),
    });
    expect(Object.keys(tree(space.dir)).join()).not.toMatch(/\/lock-|\.tmp/);
  });
});
