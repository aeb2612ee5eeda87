import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, claudeBin, clientFolders, describeClient, runOnClient, spawnAgent } from '../support/client.ts';
import { bylaw, compiled, install, scratch } from '../support/project.ts';
import { loggedRules, POLICY } from './support.ts';

const bash = (command: string) => call('Bash', { command });
const allowedTools = ['Bash', 'Agent', 'Skill', 'Write'];

const TOUCH = {
  ...POLICY,
  capabilities: {
    push: POLICY.capabilities.push,
    edits: POLICY.capabilities.edits,
    touch: { tools: ['Bash(touch *)'], holders: 'none', effect: 'warn' },
  },
};

describeClient('on the real Claude Code', () => {
  test.each(['user', 'project', 'plugin'])('main, a subagent and a forked skill are in the log (%s)', async (kind) => {
    const folders = clientFolders();
    const plugin = scratch();
    if (kind === 'plugin') install(compiled({ ...TOUCH, targets: ['plugin'] }), plugin, 'plugin');
    else if (kind === 'user') install(compiled(TOUCH), folders.configDir);
    else install(compiled({ ...TOUCH, scope: 'project' }), join(folders.projectDir, '.claude'));
    const prefix = kind === 'plugin' ? 'team:' : '';
    const run = await runOnClient({
      ...folders,
      allowedTools,
      extraArgs: kind === 'plugin' ? ['--plugin-dir', plugin] : [],
      main: [
        bash('git push'),
        bash('ls'),
        spawnAgent(`${prefix}dev`, '#1'),
        call('Skill', { skill: `${prefix}review` }),
      ],
      subagents: { 'You implement.': [bash('git push'), bash('touch made')], 'You review.': [bash('git push')] },
    });
    expect(loggedRules(folders.configDir)).toEqual([
      'main deny push',
      'dev deny push',
      'dev warn touch',
      'qa deny push',
    ]);
    expect(existsSync(join(folders.projectDir, 'made'))).toBe(true);
    const told = expect.stringContaining('Warning from the bylaw capability "touch"');
    expect(run.subagents[0].calls[1]).toMatchObject({ isError: false, followedBy: told });
    expect(run.main.calls[1]).toMatchObject({ isError: false, followedBy: expect.not.stringContaining('Warning') });
  });

  test('a warning does not approve the call, or stop a command inside a skill', async () => {
    const folders = clientFolders();
    install(
      compiled({ ...TOUCH, skills: { make: { description: 'Make.', prompt: '!`touch inline`' } } }),
      folders.configDir,
    );
    await runOnClient({ ...folders, main: [bash('touch unapproved')] });
    await runOnClient({ ...folders, allowedTools, main: [call('Skill', { skill: 'make' })] });
    expect(['unapproved', 'inline'].map((name) => existsSync(join(folders.projectDir, name)))).toEqual([false, true]);
    expect(loggedRules(folders.configDir)).toEqual(['main warn touch', 'main warn touch']);
  });

  test('a session that was recorded with no policy replays to the denials of that session under it', async () => {
    const policy = {
      ...TOUCH,
      capabilities: { ...TOUCH.capabilities, edits: { tools: ['Edit(src/**)'], gate: 'issue' } },
    };
    const bare = {
      version: 1,
      agents: { dev: { ...POLICY.agents.dev, can: [] }, qa: POLICY.agents.qa },
      skills: POLICY.skills,
    };

    async function record(installed) {
      const folders = clientFolders();
      install(compiled(installed), folders.configDir);
      const write = (path) => call('Write', { file_path: join(folders.projectDir, path), content: 'x' });
      const review = call('Skill', { skill: 'review' });
      const main = [
        bash('git push'),
        bash('ls'),
        spawnAgent('dev', 'Tidy'),
        spawnAgent('DEV', '#1'),
        review,
        spawnAgent(undefined),
      ];
      const subagents = {
        Tidy: [],
        'You implement.': [write('src/a'), bash('touch b')],
        'You review.': [write('src/c'), write('d')],
      };
      const session = { ...folders, allowedTools, subagents, subagent: [bash('cd . && git push -f')] };
      await runOnClient({ ...session, main });
      await runOnClient({ ...session, prompt: '/build Tidy' });
      await runOnClient({ ...session, extraArgs: ['--agent', 'qa'], main: [write('src/e')] });
      return folders.configDir;
    }

    const [withoutPolicy, withPolicy] = [await record(bare), await record(policy)];
    const options = {
      cwd: scratch({ 'policy.yaml': JSON.stringify(policy) }),
      env: { CLAUDE_CONFIG_DIR: withoutPolicy },
    };
    const { stopped, ...counts } = JSON.parse(bylaw(['replay', '--json'], options).stdout);
    const replayed = stopped.flatMap(({ agent, effect, by, count }) =>
      Array(count).fill(`${agent} ${effect} ${by.name}`),
    );
    expect(counts).toMatchObject({ sessions: 3, calls: 12, unjudged: 0, unreadable: 0 });
    expect(replayed).toHaveLength(7);
    expect(replayed.sort()).toEqual(loggedRules(withPolicy).sort());
  }, 120_000);

  test('verify sees each warning arrive, and writes no log', () => {
    const { publish, npm } = POLICY.capabilities;
    const policy = {
      version: 1,
      capabilities: { npm, publish, spawn: { tools: ['Agent', 'mcp__forge__merge'], holders: 'none', effect: 'warn' } },
      checks: { branch: { tools: ['Write'], notBranch: '^main$', effect: 'warn' } },
    };
    const options = { cwd: scratch({ 'policy.yaml': JSON.stringify(policy) }), env: { CLAUDE_CONFIG_DIR: scratch() } };
    const { results } = JSON.parse(bylaw(['verify', '--json', '--claude', claudeBin], options).stdout);
    expect(results.filter(({ status }) => status !== 'passed')).toEqual([]);
    const warned = results.filter(({ observed }) => observed === 'warn').map(({ rule }) => rule.name);
    expect([...new Set(warned)]).toEqual(expect.arrayContaining(['npm', 'spawn', 'branch']));
    expect(loggedRules(options.env.CLAUDE_CONFIG_DIR)).toEqual([]);
  }, 120_000);
});
