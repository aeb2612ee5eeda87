import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, clientFolders, describeClient, runOnClient } from '../support/client.ts';
import { bylaw, scratch } from '../support/project.ts';
import { agent, hook, importFiles, settings, skill } from './support.ts';

const MANIFEST = '.claude-plugin/plugin.json';
const GUARD = hook('${CLAUDE_PLUGIN_ROOT}/hooks/guard.sh');
const PLUGIN = {
  [MANIFEST]: JSON.stringify({ name: 'safety-net', version: '1.2.0', author: { name: 'Ann' } }),
  'hooks/hooks.json': JSON.stringify({ description: 'Guards', hooks: { PreToolUse: [GUARD] } }),
  'hooks/guard.sh': '#!/bin/sh\n. "$CLAUDE_PLUGIN_ROOT/lib/words.sh"\nif grep -q "$WORD"; then exit 2; fi\n',
  'lib/words.sh': 'WORD=forbidden\n',
  'agents/qa.md': agent('qa'),
  'skills/review/SKILL.md': skill('context: fork\nagent: safety-net:qa'),
  'skills/_shared/util.sh': 'true\n',
  'commands/status.md': 'Say how it stands.\n',
  '.env': 'TOKEN=x\n',
};

test('a plugin becomes a policy for the plugin target, with its hooks and libraries', () => {
  const { policy, left } = importFiles(PLUGIN);
  expect(policy).toMatchObject({
    name: 'safety-net',
    targets: ['plugin'],
    plugin: { version: '1.2.0', author: { name: 'Ann' } },
    hooks: { PreToolUse: [GUARD] },
  });
  expect(Object.keys(policy.files).sort()).toEqual(['commands', 'hooks', 'lib', 'skills/_shared']);
  expect(Object.keys(left)).toEqual(['.env']);
});

test("the manifest's hooks are added, and what a policy cannot express is reported", () => {
  const [stop, start] = [hook('echo stop', ''), hook('sh "$CLAUDE_PLUGIN_ROOT/gone.sh"', '')];
  const hooks = ['./hooks/hooks.json', './more.json', { SessionStart: [start] }];
  const { policy, said } = importFiles({
    ...PLUGIN,
    [MANIFEST]: JSON.stringify({ name: 'Safety Net', hooks, userConfig: {} }),
    'more.json': JSON.stringify({ hooks: { Stop: [stop] } }),
  });
  expect([policy.name, policy.hooks]).toEqual([
    'safety-net',
    { PreToolUse: [GUARD], Stop: [stop], SessionStart: [start] },
  ]);
  for (const words of ['"userConfig"', 'It is "safety-net" now', 'gone.sh, which is not there'])
    expect(said).toContain(words);
});

test('a plugin needs no manifest, a broken hooks.json is reported, and so is one in a Claude folder', () => {
  const hooks = { 'hooks/hooks.json': JSON.stringify({ hooks: { PreToolUse: [hook('true')] } }) };
  expect(importFiles(hooks).policy).toMatchObject({ targets: ['plugin'], hooks: { PreToolUse: [hook('true')] } });
  expect(importFiles({ ...PLUGIN, 'hooks/hooks.json': '{,}' }).found).toContain('hooks/hooks.json:1:1 not-imported');
  const folder = importFiles({ ...hooks, ...settings({}) });
  expect([folder.policy.targets, folder.found]).toEqual([undefined, ['hooks/hooks.json:1:1 dead-hook']]);
});

describeClient('on the real client', () => {
  test("an imported plugin's hook still blocks, with its library", async () => {
    const [dir, cwd, folders] = [scratch(PLUGIN), scratch(), clientFolders()];
    chmodSync(join(dir, 'hooks/guard.sh'), 0o755);
    expect(bylaw(['import', '--dir', dir], { cwd }).stdout).toContain('claude --plugin-dir generated/plugin');
    expect(bylaw(['gen'], { cwd }).status).toBe(0);
    const { init } = await runOnClient({
      ...folders,
      extraArgs: ['--plugin-dir', join(cwd, 'generated/plugin')],
      allowedTools: ['Bash'],
      main: ['forbidden', 'fine'].map((name) => call('Bash', { command: `touch ${name}` })),
    });
    expect(['forbidden', 'fine'].map((name) => existsSync(join(folders.projectDir, name)))).toEqual([false, true]);
    expect(init.agents).toContain('safety-net:qa');
    expect(init.slash_commands).toEqual(expect.arrayContaining(['safety-net:review', 'safety-net:status']));
  });
});
