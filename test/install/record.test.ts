import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply } from '../../src/install/apply.ts';
import { sha256 } from '../../src/util/digest.ts';
import { scratch, writeFiles } from '../support/project.ts';
import {
  brief,
  driftOf,
  EMPTY,
  editJson,
  editText,
  install,
  POLICY,
  RECORD,
  read,
  settingsIn,
  targetFor,
  tree,
} from './support.ts';

const LOSSES = [
  ['lost', (dir) => rmSync(join(dir, '.bylaw'), { recursive: true })],
  ['cut short', (dir) => writeFiles(dir, { [RECORD]: read(dir, RECORD).slice(0, 99) })],
  ['of another shape', (dir) => writeFiles(dir, { [RECORD]: '{"version": 1, "files": 5}' })],
];

test.each(LOSSES)('a record that is %s is rebuilt, and nothing else changes', async (_, lose) => {
  const dir = await install(scratch());
  const before = tree(dir, /^\.bylaw/);
  lose(dir);
  await install(dir);
  expect(tree(dir, /^\.bylaw/)).toEqual(before);
  expect(driftOf(dir, EMPTY)).toContain('orphaned agents/qa.md');
});

test.each(LOSSES)('with a record that is %s, a changed policy gives no duplicate hook', async (_, lose) => {
  const dir = await install(scratch(), {
    ...POLICY,
    capabilities: { ...POLICY.capabilities, web: { tools: ['WebSearch'] } },
  });
  lose(dir);
  const next = { ...POLICY, capabilities: { writes: { tools: ['Write'] } } };
  expect(brief((await apply(targetFor(dir, next))).refusals)).toContain('conflict agents/qa.md');
  await install(dir, next, {}, { force: true });
  expect(settingsIn(dir)).toEqual(settingsIn(await install(scratch(), next)));
});

test('a record with CRLF and a BOM is read, and left as it is', async () => {
  const dir = await install(scratch());
  editText(dir, RECORD, /\n/g, '\r\n');
  editText(dir, RECORD, /^/, '\ufeff');
  expect((await apply(targetFor(dir))).steps).toEqual([]);
});

test('a newer record is an error, even with force', async () => {
  const dir = scratch({ [RECORD]: '{"version": 2}' });
  await expect(apply(targetFor(dir), { force: true })).rejects.toThrow(/newer bylaw/);
  expect(Object.keys(tree(dir))).toEqual(['.bylaw', RECORD]);
});

test.each([
  '../outside/victim',
  'agents/../../outside/victim',
  'ROOT/outside/victim',
  'link/victim',
  'inward/config',
  '.git/config',
  '.credentials.json',
  'projects/a.jsonl',
])('a record that lists %s, with the right hash, deletes nothing', async (path) => {
  const victims = ['outside/victim', 'claude/.git/config', 'claude/.credentials.json', 'claude/projects/a.jsonl'];
  const root = scratch(Object.fromEntries(victims.map((victim) => [victim, 'precious'])));
  const dir = await install(join(root, 'claude'));
  symlinkSync('../outside', join(dir, 'link'));
  symlinkSync('.git', join(dir, 'inward'));
  editJson(dir, RECORD, ({ files }) => files.push({ path: path.replace('ROOT', root), sha256: sha256('precious') }));
  const before = tree(root, /\.bylaw/);
  await install(dir, POLICY, {}, { force: true });
  expect(tree(root, /\.bylaw/)).toEqual(before);
  expect(driftOf(dir)).toEqual([]);
});

test('a record cannot claim settings.json as a whole', async () => {
  const dir = await install(scratch({ 'settings.json': '{"model": "opus"}' }), EMPTY);
  editJson(dir, RECORD, ({ files }) => files.push({ path: 'settings.json', sha256: sha256('{"model": "opus"}') }));
  expect(settingsIn(await install(dir, EMPTY, {}, { force: true }))).toEqual({ model: 'opus' });
});

test.each([
  ['.bylaw', '../outside'],
  ['.bylaw/backups', '../../outside'],
  [RECORD, '../../outside/1/notes'],
])("%s as a link into somebody's folder is an error", async (link, target) => {
  const root = scratch({ 'outside/1/notes': 'precious' });
  mkdirSync(join(root, 'claude', link, '..'), { recursive: true });
  symlinkSync(target, join(root, 'claude', link));
  const before = tree(root);
  await expect(apply(targetFor(join(root, 'claude')))).rejects.toThrow(/link/);
  expect(tree(root)).toEqual(before);
});

test.each([
  ['claude', 'pi'],
  ['pi', 'claude'],
])('a folder that %s owns is refused to %s, even with force, until it is emptied', async (owner, other) => {
  const dir = scratch();
  const run = (policy, target) =>
    apply(targetFor(dir, { ...policy, targets: [owner, other] }, {}, target), { force: true });
  await run(POLICY, owner);
  const before = tree(dir);
  expect((await run(POLICY, other)).refusals).toMatchObject([
    { path: RECORD, message: expect.stringContaining(`Pass --target ${owner}`) },
  ]);
  expect(tree(dir)).toEqual(before);
  await run(EMPTY, owner);
  expect((await run(POLICY, other)).refusals).toEqual([]);
});

test('an empty policy removes what was adopted, unless .bylaw was deleted first', async () => {
  const mine = { 'commands/x.md': 'Mine.', 'settings.json': '{"model": "opus"}' };
  const policy = { ...EMPTY, files: { 'commands/x.md': 'commands/x.md' }, settings: { model: 'opus' } };
  const [managed, released] = [await install(scratch(mine), policy, mine), await install(scratch(mine), policy, mine)];
  rmSync(join(released, '.bylaw'), { recursive: true });
  expect(tree(await install(released, EMPTY), /^\.bylaw/)).toEqual(tree(scratch(mine)));
  expect(JSON.stringify(tree(await install(managed, EMPTY), /^\.bylaw/))).not.toMatch(/Mine|opus/);
});
