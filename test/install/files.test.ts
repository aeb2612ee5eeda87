import { chmodSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply } from '../../src/install/apply.ts';
import { MAX_BACKUPS } from '../../src/install/journal.ts';
import { undo } from '../../src/install/undo.ts';
import { scratch, writeFiles } from '../support/project.ts';
import {
  brief,
  command,
  driftOf,
  EMPTY,
  editSettings,
  editText,
  GUARD,
  has,
  install,
  POLICY,
  read,
  settingsIn,
  targetFor,
  tree,
  withoutBackups,
} from './support.ts';

const AGENT = {
  ...EMPTY,
  agents: { qa: { description: 'Reviews: all', tools: ['Read', 'Grep'], maxTurns: 5, prompt: 'Go.' } },
};
const HAND_WRITTEN =
  '\ufeff---\r\n# mine\r\nmaxTurns: "5"\r\ntools: Grep, Read\r\ndescription: Reviews: all\r\nname: \'qa\'\r\n---\r\n\r\nGo.';

describe('comparison by meaning', () => {
  test('adopts an equal file without rewriting it, and undo leaves it', async () => {
    const dir = scratch({ 'agents/qa.md': HAND_WRITTEN });
    const before = tree(dir);
    expect(driftOf(dir, AGENT)).toEqual([]);
    await install(dir, AGENT);
    expect(tree(dir, /^\.bylaw/)).toEqual(before);
    await undo(dir);
    expect(tree(dir)).toEqual(before);
  });

  test('a list that the policy now spells another way is no drift', async () => {
    const dir = await install(scratch(), AGENT);
    const withTools = (tools) => ({ ...AGENT, agents: { qa: { ...AGENT.agents.qa, tools } } });
    expect(driftOf(dir, withTools('Grep, Read'))).toEqual([]);
    expect(driftOf(dir, withTools('Grep'))).toEqual(['stale agents/qa.md']);
  });

  test('removes an adopted file only with a backup that undo restores', async () => {
    const dir = await install(scratch({ 'agents/qa.md': HAND_WRITTEN }), AGENT);
    const before = withoutBackups(dir);
    const { scan } = await apply(targetFor(dir, EMPTY));
    expect(scan.findings).toMatchObject([{ state: 'orphaned', message: expect.stringContaining('there before') }]);
    expect(has(dir, 'agents/qa.md')).toBe(false);
    await undo(dir);
    expect(withoutBackups(dir)).toEqual(before);
  });

  test.each([
    ['no frontmatter', 'Go.\n', {}, []],
    ['yes for true', '---\nuser-invocable: yes\n---\nGo.\n', { 'user-invocable': true }, []],
    ['no for true', '---\nuser-invocable: no\n---\nGo.\n', { 'user-invocable': true }, ['conflict skills/s/SKILL.md']],
    [
      'arguments in another order',
      '---\narguments: b a\n---\nGo.\n',
      { arguments: ['a', 'b'] },
      ['conflict skills/s/SKILL.md'],
    ],
  ])('a skill with %s', (_, text, fields, expected) => {
    const policy = { ...EMPTY, skills: { s: { prompt: 'Go.', ...fields } } };
    expect(driftOf(scratch({ 'skills/s/SKILL.md': text }), policy)).toEqual(expected);
  });

  test.each([
    ['a comment that ends the frontmatter early', 'agents/qa.md', 'disallowedTools:', '# ---\ndisallowedTools:'],
    ['a blank line above the frontmatter', 'agents/qa.md', /^/, '\n'],
    ['CRLF in a script', GUARD, /\n/g, '\r\n'],
  ])('%s is an edit', async (_, path, from, to) => {
    const dir = await install(scratch());
    editText(dir, path, from, to);
    expect(driftOf(dir)).toEqual([`edited ${path}`]);
  });
});

test('a guard that lost its run bit is drift', async () => {
  const dir = await install(scratch());
  expect(tree(dir)[GUARD]).toMatch(/^755 /);
  chmodSync(join(dir, GUARD), 0o640);
  expect(driftOf(dir)).toEqual([`edited ${GUARD}`]);
  await install(dir, POLICY, {}, { force: true });
  expect(tree(dir)[GUARD]).toMatch(/^750 /);
  await undo(dir);
  expect(tree(dir)[GUARD]).toMatch(/^640 /);
});

test("somebody else's agent is never removed, and overwritten only by force", async () => {
  const dir = scratch({ 'agents/mine.md': 'Mine.', 'agents/qa.md': 'Also mine.' });
  const before = tree(dir);
  expect(brief((await apply(targetFor(dir))).refusals)).toEqual(['conflict agents/qa.md']);
  expect(tree(dir)).toEqual(before);
  await install(dir, POLICY, {}, { force: true });
  await install(dir, EMPTY);
  expect(readdirSync(join(dir, 'agents'))).toEqual(['mine.md']);
  await undo(dir);
  await undo(dir);
  expect(tree(dir)).toEqual(before);
});

describe('a file that left a skill', () => {
  const policy = { ...EMPTY, skills: { s: { prompt: 'Go.', files: 's' } } };
  const fewer = { 's/logo.png': Buffer.from([0xff, 0, 13, 10]) };
  const more = { ...fewer, 's/references/old.md': 'Old.' };
  const OLD = 'skills/s/references/old.md';

  test('is removed with its folder', async () => {
    const dir = await install(scratch(), policy, more);
    expect(driftOf(dir, policy, fewer)).toEqual([`orphaned ${OLD}`]);
    await install(dir, policy, fewer);
    expect(readdirSync(join(dir, 'skills/s')).sort()).toEqual(['SKILL.md', 'logo.png']);
  });

  test('stops apply if it was edited', async () => {
    const dir = writeFiles(await install(scratch(), policy, more), { [OLD]: 'Mine now.' });
    expect(brief((await apply(targetFor(dir, policy, fewer))).refusals)).toEqual([`edited ${OLD}`]);
  });

  test('is removed behind a link through which apply wrote it', async () => {
    const [dir, dotfiles] = [scratch(), scratch()];
    symlinkSync(dotfiles, join(dir, 'skills'));
    await install(dir, policy, more);
    await install(dir, EMPTY);
    expect(tree(dotfiles)).toEqual({});
    expect(tree(dir).skills).toBe(`-> ${dotfiles}`);
  });

  test('stays behind a link if it was only adopted, however many applies ago', async () => {
    const [dir, other] = [scratch(), scratch({ 'theirs.md': 'Theirs.', 'run.sh': '#!/bin/sh\n' })];
    symlinkSync(other, join(dir, 'rules'));
    const sources = { 'theirs.md': 'Theirs.', 'run.sh': '#!/bin/sh\n', 'ours.md': 'Ours.' };
    const files = Object.fromEntries(Object.keys(sources).map((name) => [`rules/${name}`, name]));
    await install(dir, { ...EMPTY, files }, sources);
    await install(dir, { ...EMPTY, files, settings: { model: 'opus' } }, sources);
    expect(driftOf(dir, EMPTY)).toEqual(
      expect.arrayContaining(['unmanaged rules/theirs.md', 'orphaned rules/ours.md']),
    );
    await install(dir, EMPTY, {}, { force: true });
    expect(Object.keys(tree(other)).sort()).toEqual(['run.sh', 'theirs.md']);
    expect(driftOf(dir, EMPTY)).toEqual([]);
  });

  test('may turn from a folder into a file, and back', async () => {
    const flat = { ...fewer, 's/references': 'A file.' };
    const dir = await install(scratch(), policy, more);
    const before = withoutBackups(dir);
    await install(dir, policy, flat);
    expect(read(dir, 'skills/s/references')).toBe('A file.');
    await install(dir, policy, more);
    expect(withoutBackups(dir)).toEqual(before);
    await undo(dir);
    expect(read(dir, 'skills/s/references')).toBe('A file.');
    await undo(dir);
    expect(withoutBackups(dir)).toEqual(before);
  });
});

test("a script stays for as long as somebody else's hook runs it", async () => {
  const dir = await install(scratch(), { ...EMPTY, files: { 'hooks/log.py': 'log.py' } }, { 'log.py': 'pass' });
  const hooks = { Stop: [{ hooks: [command('python .claude/hooks/log.py')] }] };
  writeFiles(dir, { 'settings.json': JSON.stringify({ hooks }) });
  await install(dir, EMPTY);
  expect(driftOf(dir, EMPTY)).toEqual(['unmanaged hooks/log.py']);
  writeFiles(dir, { 'settings.json': '{}' });
  expect(driftOf(dir, EMPTY)).toEqual(['orphaned hooks/log.py']);
});

describe('links', () => {
  test('a chain is written through, and keeps its links and the mode', async () => {
    const root = scratch({ 'dotfiles/settings.json': '{"model": "opus"}' });
    chmodSync(join(root, 'dotfiles/settings.json'), 0o600);
    mkdirSync(join(root, 'repo'));
    symlinkSync('repo', join(root, 'claude'));
    symlinkSync('dotfiles/settings.json', join(root, 'middle'));
    symlinkSync('../middle', join(root, 'repo/settings.json'));
    const before = tree(root);
    await install(join(root, 'claude'));
    expect(tree(root)).toMatchObject({
      ...before,
      'dotfiles/settings.json': expect.stringMatching(/^600 \{"model": "opus",.*guard/),
    });
    await undo(join(root, 'claude'));
    expect(tree(root)).toEqual(before);
  });

  test('of an orphan that is a link, only the link goes', async () => {
    const [dir, dotfiles] = [scratch({ 'agents/mine.md': '' }), scratch({ 'qa.md': HAND_WRITTEN })];
    symlinkSync(join(dotfiles, 'qa.md'), join(dir, 'agents/qa.md'));
    await install(await install(dir, AGENT), EMPTY);
    expect([has(dir, 'agents/qa.md'), has(dotfiles, 'qa.md')]).toEqual([false, true]);
    await undo(dir);
    expect(tree(dir)['agents/qa.md']).toBe(`-> ${dotfiles}/qa.md`);
  });
});

describe('undo', () => {
  test('keeps a file that was edited since, and the scripts that it registers', async () => {
    const dir = await install(scratch());
    editText(dir, 'agents/qa.md', 'You review.', 'You review well.');
    const { kept } = await undo(dir);
    expect(kept.map(({ path }) => path)).toEqual(
      expect.arrayContaining(['agents/qa.md', GUARD, 'hooks/bylaw/guard.cjs']),
    );
    expect(read(dir, 'agents/qa.md')).toContain('You review well.');
    expect([has(dir, GUARD), has(dir, 'skills'), has(dir, 'settings.json')]).toEqual([true, false, false]);
  });

  test('takes only its own part out of settings that changed since', async () => {
    const dir = scratch({ 'settings.json': '{"model": "opus", "theme": "dark", "permissions": {"deny": []}}' });
    await install(
      dir,
      { ...POLICY, settings: { ...POLICY.settings, model: 'haiku', verbose: true } },
      {},
      { force: true },
    );
    editSettings(dir, (settings) => {
      settings.hooks.PreToolUse[0].hooks.push(command('mine'));
      settings.verbose = false;
      delete settings.theme;
    });
    const { matcher } = settingsIn(dir).hooks.PreToolUse[0];
    expect((await undo(dir)).kept).toMatchObject([{ pointer: '/verbose' }]);
    expect(settingsIn(dir)).toEqual({
      model: 'opus',
      verbose: false,
      permissions: { deny: [] },
      hooks: { PreToolUse: [{ matcher, hooks: [command('mine')] }] },
    });
    expect(has(dir, 'hooks')).toBe(false);
  });

  test.each([
    ['settings that no longer parse', (dir) => writeFiles(dir, { 'settings.json': '{,' }), /not valid JSON/],
    ['a backup that lost a file', (dir) => rmSync(join(dir, '.bylaw/backups/1/before/settings.json')), /damaged/],
    [
      'a journal that names a path outside',
      (dir) => editText(dir, '.bylaw/backups/1/journal.json', '"agents/qa.md"', '"../qa.md"'),
      /damaged/,
    ],
  ])('changes nothing with %s', async (_, spoil, message) => {
    const dir = await install(scratch({ 'settings.json': '{}' }));
    spoil(dir);
    const before = tree(dir);
    await expect(undo(dir)).rejects.toThrow(message);
    expect(tree(dir)).toEqual(before);
  });

  test('reaches back through a bounded number of backups', async () => {
    const dir = scratch();
    for (let turn = 1; turn <= MAX_BACKUPS + 3; turn += 1)
      await install(dir, { ...EMPTY, settings: { cleanupPeriodDays: turn } });
    expect(readdirSync(join(dir, '.bylaw/backups')).filter((name) => name !== '.gitignore')).toHaveLength(MAX_BACKUPS);
    while ((await undo(dir)).hadBackup);
    expect(settingsIn(dir)).toEqual({ cleanupPeriodDays: 3 });
  });
});
