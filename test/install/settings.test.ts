import { describe, expect, test } from 'vitest';
import { apply } from '../../src/install/apply.ts';
import { scratch, writeFiles } from '../support/project.ts';
import {
  brief,
  command,
  driftOf,
  EMPTY,
  editSettings,
  has,
  install,
  POLICY,
  read,
  settingsIn,
  targetFor,
  tree,
} from './support.ts';

const withSettings = (settings) =>
  scratch({ 'settings.json': typeof settings === 'string' ? settings : JSON.stringify(settings) });
const wanting = (settings) => ({ ...EMPTY, extra: settings });
const WIDER = { ...POLICY, capabilities: { writes: { tools: ['group:write', 'Bash', 'WebFetch'] } } };

describe('the layout', () => {
  const policy = wanting({ permissions: { deny: ['B'] }, model: 'opus' });

  test.each([
    [
      'tabs, CRLF and a BOM',
      '\ufeff{\r\n\t"permissions": {\r\n\t\t"deny": [\r\n\t\t\t"A"\r\n\t\t]\r\n\t}\r\n}',
      '\ufeff{\r\n\t"permissions": {\r\n\t\t"deny": [\r\n\t\t\t"A",\r\n\t\t\t"B"\r\n\t\t]\r\n\t},\r\n\t"model": "opus"\r\n}',
    ],
    [
      'lists on one line, odd numbers and escapes',
      '{\n    "z" : 1.0,\n\n    "2": "\\u00e9",\n    "permissions": { "deny": ["A"] }\n}\n',
      '{\n    "z" : 1.0,\n\n    "2": "\\u00e9",\n    "permissions": { "deny": ["A", "B"] },\n    "model": "opus"\n}\n',
    ],
    ['one line', '{"permissions":{"deny":["A"]}}', '{"permissions":{"deny":["A","B"]},"model":"opus"}'],
    [
      'a key given twice, and one named __proto__',
      '{"permissions":{"deny":[1]},"__proto__":{"a":1},"permissions":{"deny":["A"]}}',
      '{"permissions":{"deny":[1]},"__proto__":{"a":1},"permissions":{"deny":["A","B"]},"model":"opus"}',
    ],
  ])('survives with %s', async (_, before, after) => {
    const dir = await install(withSettings(before), policy);
    expect(read(dir, 'settings.json')).toBe(after);
    await install(dir, EMPTY);
    expect(read(dir, 'settings.json')).toBe(before);
  });

  test('of a new or blank file is that of the generated one', async () => {
    for (const dir of [scratch(), withSettings(' \n')]) {
      await install(dir, policy);
      expect(read(dir, 'settings.json')).toBe(`${JSON.stringify(policy.extra, null, 2)}\n`);
    }
  });
});

describe('when the client rewrites the file', () => {
  test('shuffled keys are no drift, and nothing is written', async () => {
    const dir = await install(scratch());
    const reversed = (_key, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
    writeFiles(dir, { 'settings.json': JSON.stringify(settingsIn(dir), reversed) });
    const before = tree(dir);
    expect(driftOf(dir)).toEqual([]);
    expect(tree(await install(dir))).toEqual(before);
  });

  test('stripped keys give no duplicate, and removal still works', async () => {
    const policy = wanting({ hooks: { Stop: [{ note: 'ours', hooks: [command('a', { id: 'ours' })] }] } });
    const dir = await install(scratch(), policy);
    const stripped = { hooks: { Stop: [{ matcher: '', hooks: [command('a')] }] } };
    writeFiles(dir, { 'settings.json': JSON.stringify(stripped) });
    expect(settingsIn(await install(dir, policy))).toEqual(stripped);
    expect(settingsIn(await install(dir, EMPTY))).toEqual({});
  });

  test('lost hooks come back, and the new rule stays', async () => {
    const dir = await install(scratch());
    const { hooks } = settingsIn(dir);
    editSettings(dir, (settings) => {
      delete settings.hooks;
      settings.permissions.allow = ['Bash(ls)'];
    });
    const { scan } = await apply(targetFor(dir));
    expect(brief(scan.findings)).toEqual(Object.keys(hooks).map((event) => `missing settings.json /hooks/${event}`));
    for (const { message } of scan.findings) expect(message).toContain('guard.sh is not registered');
    expect(settingsIn(dir)).toEqual({ hooks, permissions: { deny: ['Read(.env)'], allow: ['Bash(ls)'] } });
  });
});

describe('handlers', () => {
  test("the user's stay, with their matcher, when ours leave a shared group", async () => {
    const dir = await install(scratch());
    const stop = [{ hooks: [command('bell')] }];
    editSettings(dir, ({ hooks }) => {
      hooks.PreToolUse[0].hooks.unshift(command('mine'));
      hooks.Stop = stop;
    });
    const mine = { matcher: settingsIn(dir).hooks.PreToolUse[0].matcher, hooks: [command('mine')] };
    await install(dir, WIDER);
    expect(settingsIn(dir).hooks.PreToolUse).toMatchObject([mine, { matcher: expect.stringContaining('WebFetch') }]);
    await install(dir, EMPTY);
    expect(settingsIn(dir)).toEqual({ hooks: { PreToolUse: [mine], Stop: stop } });
  });

  test.each([
    ['timeout', (group) => Object.assign(group.hooks[0], { timeout: 1 })],
    ['onFailure', (group) => delete group.hooks[0].onFailure],
    ['async', (group) => Object.assign(group.hooks[0], { async: true })],
    ['if', (group) => Object.assign(group.hooks[0], { if: 'Bash(x)' })],
    ['command', (group) => Object.assign(group.hooks[0], { command: `true # ${group.hooks[0].command}` })],
    ['matcher', (group) => Object.assign(group, { matcher: 'Edit' })],
  ])('a change to the %s of a guard is an edit, which force fixes in place', async (_, change) => {
    const dir = await install(scratch());
    const installed = settingsIn(dir);
    editSettings(dir, ({ hooks }) => change(hooks.PreToolUse[0]));
    expect(driftOf(dir)).toEqual(['edited settings.json /hooks/PreToolUse/0/hooks/0']);
    // Once it is unwanted, it goes only by force, or else its script stays too.
    expect(driftOf(dir, EMPTY).join()).toMatch(/edited settings.json|unmanaged hooks\/bylaw\/guard.sh/);
    expect(settingsIn(await install(dir, POLICY, {}, { force: true }))).toEqual(installed);
  });

  test('one command under two conditions is two handlers', async () => {
    const hooks = (...rules) => ({ PreToolUse: rules.map((rule) => ({ hooks: [command('a', { if: rule })] })) });
    const dir = await install(withSettings({ hooks: hooks('Bash(a)') }), { ...EMPTY, hooks: hooks('Bash(b)') });
    expect(settingsIn(dir)).toEqual({ hooks: hooks('Bash(a)', 'Bash(b)') });
  });

  test("the user's own copy with other options is a conflict", () => {
    const hooks = (timeout) => ({ Stop: [{ hooks: [command('a', { timeout })] }] });
    expect(driftOf(withSettings({ hooks: hooks(1) }), { ...EMPTY, hooks: hooks(2) })).toEqual([
      'conflict settings.json /hooks/Stop/0/hooks/0',
    ]);
  });
});

describe('values', () => {
  test('a key goes through every state', async () => {
    const [opus, haiku] = [wanting({ model: 'opus' }), wanting({ model: 'haiku' })];
    expect(driftOf(withSettings({ model: 'mine' }), opus)).toEqual(['conflict settings.json /model']);
    const dir = scratch();
    expect(driftOf(dir, opus)).toEqual(['missing settings.json /model']);
    await install(dir, opus);
    expect(driftOf(dir, haiku)).toEqual(['stale settings.json /model']);
    expect(driftOf(dir, EMPTY)).toEqual(['orphaned settings.json /model']);
    writeFiles(dir, { 'settings.json': '{"model": "mine"}' });
    for (const policy of [opus, EMPTY]) expect(driftOf(dir, policy)).toEqual(['edited settings.json /model']);
  });

  test('rules are a set, and arguments are not', () => {
    const settings = (list) => ({ permissions: { deny: list }, sandbox: { ripgrep: { command: 'rg', args: list } } });
    expect(driftOf(withSettings(settings(['B', 'A'])), wanting(settings(['A', 'B'])))).toEqual([
      'conflict settings.json /sandbox/ripgrep/args',
    ]);
  });

  test('empty lists and objects are installed, and ask for nothing more', async () => {
    const empties = { permissions: { allow: [], deny: [] }, env: {}, hooks: { Stop: [], Setup: [{ hooks: [] }] } };
    const dir = await install(scratch(), wanting(empties));
    expect(settingsIn(dir)).toEqual(empties);
    editSettings(dir, ({ permissions }) => permissions.allow.push('Read'));
    expect(driftOf(dir, wanting(empties))).toEqual([]);
    expect(settingsIn(await install(dir, EMPTY))).toEqual({ permissions: { allow: ['Read'] } });
  });

  test("the user's empty list stays when our entries leave it", async () => {
    const settings = { permissions: { deny: [] }, hooks: {} };
    const dir = await install(await install(withSettings(settings)), WIDER);
    expect(settingsIn(await install(dir, EMPTY))).toEqual(settings);
  });

  test('a policy without settings makes no file', async () => {
    expect(has(await install(scratch(), EMPTY), 'settings.json')).toBe(false);
  });

  test('a value of the wrong shape is one conflict', async () => {
    const dir = withSettings({ hooks: [], permissions: { deny: 'A' } });
    expect(driftOf(dir).filter((line) => line.includes('settings.json'))).toEqual([
      'conflict settings.json /permissions/deny',
      'conflict settings.json /hooks',
    ]);
    expect(driftOf(await install(dir, POLICY, {}, { force: true }))).toEqual([]);
  });
});

test('a deny rule that the user had first outlives the policy, and one that the policy brought does not', async () => {
  const dir = await install(
    withSettings({ permissions: { deny: ['Mine'] } }),
    wanting({ permissions: { deny: ['Mine', 'Ours'] } }),
  );
  await install(dir, EMPTY);
  expect(settingsIn(dir)).toEqual({ permissions: { deny: ['Mine'] } });
  expect(driftOf(dir, EMPTY)).toEqual([]);
});
