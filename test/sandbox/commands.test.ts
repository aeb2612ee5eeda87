// What drift and verify say of the sandbox.
import { appendFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findProgram } from '../../src/util/find-program.ts';
import { assertIsolated, claudeBin, describeClient } from '../support/client.ts';
import { bylaw, compiled, install, scratch, writeFiles } from '../support/project.ts';
import { NEW_BWRAP, OLD_BWRAP, REVIEWER } from './support.ts';

/** Without a bubblewrap, the PATH has only what the guard needs. */
function pathWith(bwrap) {
  if (bwrap) return `${dirname(bwrap)}:${process.env.PATH}`;
  const folder = scratch();
  for (const name of ['node', 'sh', 'cat', 'bash', 'git']) symlinkSync(findProgram(name), join(folder, name));
  return folder;
}

function drift(bwrap, edit = (_dir) => {}) {
  const cwd = scratch({ 'policy.yaml': JSON.stringify(REVIEWER) });
  const dir = join(scratch(), 'claude');
  const options = { cwd, env: { PATH: pathWith(bwrap), CLAUDE_CONFIG_DIR: dir } };
  expect(bylaw(['apply'], options).status).toBe(0);
  edit(dir);
  return bylaw(['drift'], options);
}

describe('drift', () => {
  test('warns where the sandbox cannot run', () => {
    const { status, output } = drift(undefined);
    expect(output).toMatch(/^warning: .*hooks\/bylaw\/sandboxed.*It runs no command here/ms);
    expect(status).toBe(0);
  });

  test.skipIf(!OLD_BWRAP)('warns of a bubblewrap without overlays', () => {
    expect(drift(OLD_BWRAP).output).toContain('Overlays need bubblewrap 0.11');
  });

  test.skipIf(!NEW_BWRAP)('says nothing where it works', () => {
    expect(drift(NEW_BWRAP).output).not.toContain('sandboxed');
  });

  test('does not run a program that was edited', () => {
    const { status, output } = drift(undefined, (dir) =>
      appendFileSync(join(dir, 'hooks/bylaw/sandboxed'), '# mine\n'),
    );
    expect(output).not.toContain('It runs no command');
    expect(status).toBe(1);
  });
});

describeClient('verify', () => {
  const policy = { ...REVIEWER, capabilities: { ...REVIEWER.capabilities, spawn: undefined } };

  function verify(bwrap, ...flags) {
    assertIsolated();
    const cwd = scratch({ 'policy.yaml': JSON.stringify(policy) });
    const { status, stdout } = bylaw(['verify', '--claude', claudeBin, '--json', ...flags], {
      cwd,
      env: { PATH: pathWith(bwrap) },
    });
    const { results } = JSON.parse(stdout);
    return { status, results, ofSandbox: results.filter(({ rule }) => rule?.kind === 'sandbox') };
  }

  test.skipIf(!NEW_BWRAP)('shows each limit by effect, and that only qa may use the program', () => {
    const { status, results, ofSandbox } = verify(NEW_BWRAP);
    expect(ofSandbox.map((result) => result.status)).toEqual(Array(9).fill('passed'));
    const uses = results.filter(({ input }) => input.command?.includes('bylaw/sandboxed'));
    expect(uses.map(({ agent, observed }) => `${agent} ${observed}`)).toEqual(['qa allow', 'others deny']);
    expect(status).toBe(0);
  });

  test('fails a program that confines nothing', () => {
    const dir = writeFiles(install(compiled(policy), scratch()), { 'hooks/bylaw/sandboxed': '#!/bin/sh\nexec "$@"\n' });
    const { status, ofSandbox } = verify(process.execPath, '--dir', dir);
    expect(ofSandbox.map((result) => result.status)).toEqual(Array(9).fill('failed'));
    expect(status).toBe(1);
  });

  test('reports the limits as untried without bubblewrap', () => {
    const { status, ofSandbox } = verify(undefined);
    expect(ofSandbox.map((result) => result.status)).toEqual(Array(9).fill('untried'));
    expect(ofSandbox.at(-1).messages[0]).toContain('Nothing was run');
    expect(status).toBe(0);
  });
});
