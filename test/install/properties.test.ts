import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { apply } from '../../src/install/apply.ts';
import { findIneffective } from '../../src/install/ineffective/index.ts';
import { scanDrift } from '../../src/install/scan.ts';
import { printSettings } from '../../src/install/settings/print.ts';
import { undo } from '../../src/install/undo.ts';
import { findUnmanaged } from '../../src/install/unmanaged.ts';
import { findingsAsJson } from '../../src/report/drift.ts';
import { scratch, writeFiles } from '../support/project.ts';
import {
  command,
  driftOf,
  EMPTY,
  editSettings,
  has,
  install,
  settingsIn,
  targetFor,
  tree,
  withoutBackups,
} from './support.ts';

const RUNS = { seed: Number(process.env.BYLAW_SEED ?? 4), numRuns: Number(process.env.BYLAW_RUNS ?? 30) };

const some = (shape) => fc.record(shape, { requiredKeys: [], noNullPrototype: true });
const oneOf = fc.constantFrom;

/** `owner` marks the values. Two sides with one owner collide often. */
function settingsOf(owner) {
  const rules = fc.subarray(['a', 'b', 'c'].map((name) => `Bash(${owner} ${name})`));
  const handler = fc
    .tuple(oneOf('a', 'b'), some({ timeout: oneOf(1, 2) }))
    .map(([name, more]) => command(`${owner} ${name}`, more));
  const group = fc
    .tuple(some({ matcher: oneOf('', 'Bash', 'Edit|Write') }), fc.array(handler, { maxLength: 2 }))
    .map(([rest, hooks]) => ({ ...rest, hooks, note: owner }));
  const groups = fc.array(group, { maxLength: 2 });
  return some({
    permissions: some({ allow: rules, deny: rules }),
    env: some({ [`${owner}/~`]: oneOf('1', '2') }),
    hooks: some({ PreToolUse: groups, Stop: groups }),
    [owner]: fc.oneof(
      oneOf(1, null, 'x'),
      rules,
      some({ args: fc.shuffledSubarray(['x', 'y']), inner: oneOf(1, {}, [1]) }),
    ),
  });
}

const agent = some({ model: oneOf('opus', 'haiku') }).map((fields) => ({
  description: 'An agent.',
  prompt: 'Go.',
  ...fields,
}));
const capability = fc.subarray(['Write', 'Edit', 'WebFetch'], { minLength: 1 }).map((tools) => ({ tools }));
const policies = fc
  .record({
    capabilities: some({ one: capability, two: capability }),
    agents: some({ qa: agent, dev: agent }),
    skills: some({ plan: fc.record({ prompt: oneOf('Plan.', 'Think.') }) }),
    extra: settingsOf('Ours'),
  })
  .map((parts) => ({ ...EMPTY, ...parts }));

const foldersOf = (owner, files) =>
  fc
    .tuple(fc.option(settingsOf(owner), { freq: 8 }), oneOf(0, 2, '\t'), oneOf('\n', '\r\n'), fc.subarray(files))
    .map(([settings, indent, newline, paths]) => ({
      ...Object.fromEntries(paths.map((path) => [path, 'Mine.'])),
      ...(settings && { 'settings.json': JSON.stringify(settings, null, indent).replaceAll('\n', newline) }),
    }));

const FOREIGN_FILES = ['agents/mine.md', 'skills/plan/notes.md', 'hooks/bylaw/mine.sh'];
const history = fc.array(policies, { minLength: 1, maxLength: 3 });

/** Whether all of `part` is in `whole`, and in the same order. */
function contains(whole, part) {
  if (typeof part !== 'object' || part === null) return whole === part;
  if (Array.isArray(part)) return part.every((item, index) => isDeepStrictEqual(whole[index], item));
  return Object.keys(part).every((key, index) => Object.keys(whole)[index] === key && contains(whole[key], part[key]));
}

test('apply twice equals apply once, and apply then undo changes nothing', async () => {
  const property = fc.asyncProperty(
    foldersOf('Ours', [...FOREIGN_FILES, 'agents/qa.md']),
    history,
    async (files, versions) => {
      const dir = scratch(files);
      const befores = [];
      for (const policy of versions) {
        const before = withoutBackups(dir);
        const { refusals, steps } = await apply(targetFor(dir, policy));
        if (refusals.length > 0) {
          expect(withoutBackups(dir)).toEqual(before);
          await install(dir, policy, {}, { force: true });
        }
        if (steps.length > 0) befores.unshift(before);
        const once = tree(dir);
        expect(driftOf(dir, policy)).toEqual([]);
        expect(tree(await install(dir, policy))).toEqual(once);
      }
      for (const before of befores) {
        await undo(dir);
        expect(withoutBackups(dir)).toEqual(before);
      }
    },
  );
  await fc.assert(property, RUNS);
});

test('nothing foreign is ever lost, and nothing of ours is left behind', async () => {
  const property = fc.asyncProperty(foldersOf('Mine', FOREIGN_FILES), history, async (files, versions) => {
    const dir = scratch(files);
    const mine = JSON.parse(files['settings.json'] ?? '{}');
    const myFiles = tree(dir, /^settings/);
    const now = () => (has(dir, 'settings.json') ? settingsIn(dir) : {});
    for (const policy of [...versions, EMPTY]) {
      await install(dir, policy);
      expect(contains(now(), mine), JSON.stringify(now())).toBe(true);
      expect(tree(dir)).toMatchObject(myFiles);
    }
    expect(now()).toEqual(mine);
    expect(tree(dir, /^(settings|\.bylaw)/)).toEqual(myFiles);
  });
  await fc.assert(property, RUNS);
});

test('undo keeps what the user added to the settings since', async () => {
  const property = fc.asyncProperty(settingsOf('Mine'), policies, async (mine, policy) => {
    const dir = await install(scratch({ 'settings.json': JSON.stringify(mine) }), policy);
    editSettings(dir, (settings) => Object.assign(settings, { later: true }));
    await undo(dir);
    expect(settingsIn(dir)).toEqual({ ...mine, later: true });
  });
  await fc.assert(property, RUNS);
});

test('settings of any shape are compared without a crash, and merge into what is wanted', () => {
  const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), oneOf({}, [], 'Bash', { toString: 1 }));
  const or = (shape) => fc.oneof({ arbitrary: shape, weight: 3 }, junk);
  const handler = or(some({ type: or(oneOf('command')), command: junk, args: junk }));
  const group = or(some({ matcher: junk, hooks: or(fc.array(handler, { maxLength: 2 })) }));
  const settings = some({
    hooks: or(some({ PreToolUse: or(fc.array(group, { maxLength: 2 })) })),
    permissions: or(some({ deny: junk })),
    other: junk,
  });
  const site = targetFor(scratch());
  const property = fc.property(settings, oneOf(0, 2), (given, indent) => {
    writeFiles(site.dir, { 'settings.json': JSON.stringify(given, null, indent) });
    const found = scanDrift(site);
    findingsAsJson([...found.findings, ...findIneffective(found, {}).findings, ...findUnmanaged(found)], 'claude');
    writeFiles(site.dir, { 'settings.json': printSettings(found.settings.merged) });
    expect(scanDrift(site).settings.differences).toEqual([]);
    expect(JSON.stringify(settingsIn(site.dir).other)).toBe(JSON.stringify(given.other));
  });
  fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns * 10 });
});
