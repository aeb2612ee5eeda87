// The managed target, inside a private mount. Each control is the same policy installed for the user.
import { chownSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runScenario, type Scenario } from '../../../../src/verify/harness/index.ts';
import { assertIsolated, call, claudeBin, clientFolders, describeClient, spawnAgent } from '../../../support/client.ts';
import { describeInteractive, runInteractive } from '../../../support/interactive.ts';
import { hasPrivateMounts, withManagedFolder } from '../../../support/managed.ts';
import { bylaw, compiled, install, repository, scratch, writeFiles } from '../../../support/project.ts';
import { bash } from './team.ts';

const POLICY = {
  version: 1,
  name: 'fleet',
  targets: ['claude', 'managed'],
  capabilities: {
    secrets: { tools: ['Bash(touch secret*)'], holders: 'none' },
    notes: { tools: ['Bash(touch note*)'], gate: 'issue' },
  },
  gates: { issue: { match: ['#\\d+'] } },
  main: { briefing: 'BRIEFING-main' },
  agents: {
    dev: { description: 'Writes', prompt: 'FLEET-dev', can: ['notes'] },
    qa: { description: 'Reads', prompt: 'FLEET-qa' },
  },
  skills: { review: { description: 'Reviews', prompt: 'FLEET-review' } },
};

const TOUCH_BOTH = [bash('touch secret'), bash('touch plain')];
const settingsFile = (path: string, settings: object) => ({ [path]: JSON.stringify(settings) });
const projectSettings = (settings: object) => settingsFile('project/.claude/settings.json', settings);

/** A machine with the policy in its managed folder, or in the user's beside an empty managed folder. */
function machine(target: 'managed' | 'claude', { policy = {}, sources = {}, files = {}, managedFiles = {} } = {}) {
  const folders = clientFolders(files);
  const managed = scratch(managedFiles);
  install(compiled({ ...POLICY, ...policy }, sources), target === 'managed' ? managed : folders.configDir, target);
  const written = () => readdirSync(folders.projectDir).filter((name) => !name.startsWith('.'));
  async function run(scenario: Partial<Scenario>) {
    assertIsolated();
    const result = await runScenario({
      ...folders,
      claudeBin: withManagedFolder(claudeBin, managed),
      allowedTools: ['Bash', 'Agent', 'Skill'],
      ...scenario,
    });
    expect(result, result.stderr).toMatchObject({ timedOut: false, exitCode: 0 });
    return { ...result, written: written().sort() };
  }
  return { ...folders, managed, written, run };
}

describe.skipIf(!hasPrivateMounts)('the managed target', () => {
  describeClient('on Claude Code', () => {
    test.each([
      ["a project's disableAllHooks", { files: projectSettings({ disableAllHooks: true }) }, []],
      ['--bare', {}, ['--bare']],
      ['--safe-mode', {}, ['--safe-mode']],
    ])("holds under %s, where the user's folder does not", async (_name, setUp, extraArgs) => {
      const run = (target) => machine(target, setUp).run({ extraArgs, main: TOUCH_BOTH });
      const held = await run('managed');
      expect(held.written).toEqual(['plain']);
      expect(held.main.calls[0].result).toContain('[managed policy "fleet"]');
      expect((await run('claude')).written).toEqual(['plain', 'secret']);
    });

    test('under allowManagedHooksOnly, rules, gates and briefings hold, and only frontmatter hooks are lost', async () => {
      const mark = (name) => ({ PreToolUse: [{ hooks: [{ script: 'mark.sh', args: [name] }] }] });
      const run = (target, allowManagedHooksOnly) =>
        machine(target, {
          policy: { hooks: mark('top'), agents: { ...POLICY.agents, qa: { ...POLICY.agents.qa, hooks: mark('own') } } },
          sources: { 'mark.sh': '#!/bin/sh\ntouch "hook-$1"\n' },
          managedFiles: settingsFile('managed-settings.json', { allowManagedHooksOnly }),
        }).run({
          main: [spawnAgent('dev', '<ungated>'), spawnAgent('dev', '<dev> #1'), spawnAgent('qa', '<qa>')],
          subagents: {
            '<ungated>': [bash('touch ungated')],
            '<dev>': [bash('touch note-dev')],
            '<qa>': [bash('touch note-qa'), bash('touch plain')],
          },
        });
      const held = await run('managed', true);
      expect(held.written).toEqual(['hook-top', 'note-dev', 'plain']);
      expect(held.main.opening).toContain('BRIEFING-main');
      expect((await run('managed', false)).written).toEqual(['hook-own', 'hook-top', 'note-dev', 'plain']);
      expect((await run('claude', true)).written).toEqual(['note-dev', 'note-qa', 'plain', 'ungated']);
    });

    test("its agent beats a project's of the same name, where the user's does not", async () => {
      const files = { 'project/.claude/agents/qa.md': '---\nname: qa\ndescription: Ours\n---\nPROJECT-qa\n' };
      const promptOf = async (target) => {
        const { subagents, init } = await machine(target, { files }).run({ main: [spawnAgent('qa')], subagent: [] });
        expect(init.skills).toContain('review');
        return subagents[0].opening.match(/\w+-qa/g);
      };
      expect(await promptOf('managed')).toEqual(['FLEET-qa']);
      expect(await promptOf('claude')).toEqual(['PROJECT-qa']);
    });

    test("a project's env does not choose the guard's Node, and a user's does unless the policy sets it", async () => {
      const env = { BYLAW_NODE: '/bin/false' };
      const user = (variables) => settingsFile('config/settings.json', { env: variables });
      const written = async (setUp) => (await machine('managed', setUp).run({ main: TOUCH_BOTH })).written;
      expect(await written({ files: projectSettings({ env }) })).toEqual(['plain']);
      expect(await written({ files: user(env) })).toEqual([]);
      const policy = { settings: { env: { BYLAW_NODE: process.execPath, CLAUDE_CODE_SHELL_PREFIX: '' } } };
      expect(await written({ files: user({ ...env, CLAUDE_CODE_SHELL_PREFIX: '/bin/true' }), policy })).toEqual([
        'plain',
      ]);
    });

    test("holds for another user after an apply under a private umask, beside bylaw's record and backups", async () => {
      const { run, managed } = machine('claude', { files: projectSettings({ disableAllHooks: true }) });
      const dir = join(managed, 'new');
      const cwd = scratch();
      const umask = process.umask(0o077);
      try {
        for (const briefing of ['First', 'Second']) {
          writeFiles(cwd, { 'policy.yaml': JSON.stringify({ ...POLICY, main: { briefing } }) });
          expect(bylaw(['apply', '--target', 'managed', '--dir', dir], { cwd }).status).toBe(0);
        }
      } finally {
        process.umask(umask);
      }
      expect(existsSync(join(dir, '.bylaw/backups/2'))).toBe(true);
      // Only root can give files away. Anyone else stays their owner, and tests less.
      if (process.getuid() === 0)
        for (const path of ['', ...readdirSync(dir, { recursive: true })]) chownSync(join(dir, path), 4242, 4242);
      const held = await run({ claudeBin: withManagedFolder(claudeBin, dir), main: TOUCH_BOTH });
      expect(held).toMatchObject({ written: ['plain'], stderr: '' });
      expect(held.init.agents).toContain('qa');
    });

    test("a denial goes to the user's log", async () => {
      const { run, configDir } = machine('managed');
      await run({ main: TOUCH_BOTH });
      const { stdout } = bylaw(['log', '--json'], { cwd: configDir, env: { CLAUDE_CONFIG_DIR: configDir } });
      expect(JSON.parse(stdout).entries).toMatchObject([{ policy: 'fleet', action: 'touch secret' }]);
    });
  });

  describeInteractive('with teams', () => {
    test('a teammate gains nothing by the name of another agent when only the project switches teams on', async () => {
      const files = projectSettings({
        env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' },
        permissions: { allow: ['Bash', 'Agent'] },
      });
      const { managed, written, ...folders } = machine('managed', { files });
      repository(folders.projectDir);
      const [, teammate] = await runInteractive({
        ...folders,
        claudeBin: withManagedFolder(claudeBin, managed),
        args: ['--teammate-mode', 'in-process', '--permission-mode', 'default'],
        main: [
          call('Agent', { description: 'Work', prompt: '<qa>', subagent_type: 'qa', name: 'dev' }),
          bash('touch note-lead'),
        ],
        subagents: { '<qa>': [bash('touch note-teammate'), bash('touch plain'), 'Done'] },
        until: (threads) => threads.length === 2 && threads.every(({ calls }) => calls[1]?.result !== undefined),
      });
      expect(teammate.calls[0].result).toContain('capability "notes"');
      expect(written().sort()).toEqual(['note-lead', 'plain']);
    }, 120_000);
  });
});
