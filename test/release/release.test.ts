// The two promises to release 0.1.0: what it stored still opens, and what it offered still works.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFrontmatter } from '../../src/clients/claude/facts/frontmatter.ts';
import { CATALOGUE } from '../../src/diagnostics/catalogue.ts';
import { payloadOf, registered, runCommand } from '../clients/claude/run-guard.ts';
import { claudeBin, describeClient } from '../support/client.ts';
import { bylaw, CLI, scratch, snapshot, writeFiles } from '../support/project.ts';
import { POLICY, session, USER_FILES, verifyFields } from './session.ts';

const fixture = (name) =>
  JSON.parse(readFileSync(new URL(`../fixtures/release-0.1.0/${name}`, import.meta.url), 'utf8'));
const FOLDER = fixture('installed-folder.json');
const INTERFACE = fixture('interface.json');

function oldInstall() {
  const dir = scratch();
  for (const [path, entry] of Object.entries(FOLDER)) {
    writeFiles(dir, { [path]: Buffer.from(entry.slice(4), 'latin1') });
    chmodSync(join(dir, path), Number.parseInt(entry.slice(0, 3), 8));
  }
  const cwd = scratch({ 'policy.yaml': POLICY });
  return { dir, run: (...args) => bylaw([...args, '--dir', dir], { cwd }) };
}

/** `undo` keeps what a guard wrote: the log and the code cache. */
const withoutGuardData = (dir) =>
  Object.fromEntries(Object.entries(snapshot(dir)).filter(([path]) => !/^\.bylaw\/(log|cache)\//.test(path)));

const statuses = (commands, dir) =>
  ['qa', undefined].map((agentType) =>
    Math.max(...commands.map((command) => runCommand(command, dir, payloadOf({ agentType, tool: 'Write' })).status)),
  );

test('its folder upgrades with a plain apply, and each undo goes one step back to the start', () => {
  const { dir, run } = oldInstall();
  const states = JSON.parse(run('drift', '--json').stdout).findings.map(({ state }) => state);
  expect(new Set(states)).toEqual(new Set(['missing', 'stale', 'orphaned', 'unmanaged']));
  expect(run('apply').status).toBe(0);
  expect(run('drift').status).toBe(0);
  expect(registered(dir, 'PreToolUse', 'Write')).toEqual([expect.stringContaining('/guard.sh')]);
  expect(statuses(registered(dir, 'PreToolUse', 'Write'), dir)).toEqual([2, 0]);
  expect(JSON.parse(readFileSync(join(dir, 'settings.json'), 'utf8'))).toMatchObject({
    model: 'opus',
    permissions: { allow: ['Bash(ls)'], deny: ['WebSearch'] },
  });

  expect(run('undo').status).toBe(0);
  expect(withoutGuardData(dir)).toEqual(FOLDER);
  expect(statuses(registered(dir, 'PreToolUse', 'Write'), dir)).toEqual([2, 0]);
  expect([run('undo').status, run('undo').status]).toEqual([0, 0]);
  expect(withoutGuardData(dir)).toEqual(snapshot(scratch(USER_FILES)));
});

test('an agent file that still names one of its scripts stays guarded', () => {
  const { dir, run } = oldInstall();
  const old = readFileSync(join(dir, 'agents/qa.md'), 'utf8');
  writeFileSync(join(dir, 'agents/copy.md'), old.replace('name: qa', 'name: copy'));
  expect(run('apply').status).toBe(0);
  const commands = readFrontmatter(old).values.hooks.PreToolUse.map(({ hooks }) => hooks[0].command);
  expect(commands.join()).toContain('/block-writes.sh');
  expect(statuses(commands, dir)).toEqual([2, 0]);
});

const stillOffers = ({ status, fields }) => ({ status, fields: expect.arrayContaining(fields) });

test('its exit statuses, JSON fields and generated paths are all still there', () => {
  const { commands, paths } = session(CLI);
  expect(Object.keys(commands)).toEqual(Object.keys(INTERFACE.commands));
  for (const [line, old] of Object.entries(INTERFACE.commands)) expect(commands[line], line).toEqual(stillOffers(old));
  expect(paths).toEqual(expect.arrayContaining(INTERFACE.paths));
});

test('its diagnostic codes are all still there, and no warning became an error', () => {
  expect(Object.keys(CATALOGUE)).toEqual(expect.arrayContaining([...INTERFACE.errors, ...INTERFACE.warnings]));
  expect(INTERFACE.warnings.filter((code) => CATALOGUE[code].severity !== 'warning')).toEqual([]);
});

describeClient('on the real client', () => {
  test('verify still has its JSON fields', () => {
    expect(verifyFields(CLI, claudeBin)).toEqual(stillOffers(INTERFACE.verify));
  });
});
