import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  call,
  clientFolders,
  describeClient,
  runClientCommand,
  runOnClient,
  spawnAgent,
} from '../../../support/client.ts';
import { compiled, git, install, repository, teamPolicy, writeFiles } from '../../../support/project.ts';
import { capabilitySuite, commandSuite, gateSuite } from './suites.ts';
import { docs, type Installation, team } from './team.ts';

const PLUGIN: Installation = {
  overrides: { targets: ['plugin'] },
  prefix: 'agency:',
  install: (output, { home }) => ['--plugin-dir', install(output, join(home, "the team's plugin"), 'plugin')],
};

const agentFile = (name: string) => `---\nname: ${name}\ndescription: Not ours\n---\nHelp.\n`;

async function succeed(folders, ...args: string[]) {
  const { exitCode, stdout, stderr } = await runClientCommand(['plugin', ...args], folders);
  expect(exitCode, stdout + stderr).toBe(0);
}

describeClient('the root policy, with only --plugin-dir', () => {
  capabilitySuite(PLUGIN);
  commandSuite(PLUGIN);
  gateSuite(PLUGIN);

  test.each([
    [['plugin'], ['agency:dev']],
    [
      ['claude', 'plugin'],
      ['dev', 'agency:dev'],
    ],
  ])('with the targets %j, only %j hold what dev holds', async (targets, holders) => {
    const files = {
      'config/agents/dev.md': agentFile('dev'),
      'home/other/.claude-plugin/plugin.json': '{"name": "other"}',
      'home/other/agents/dev.md': agentFile('dev'),
    };
    const project = team({ ...PLUGIN, overrides: { targets } }, { files });
    const types = ['dev', 'agency:dev', 'other:dev'];
    const run = await project.run({
      extraArgs: ['--plugin-dir', join(project.home, 'other')],
      main: types.map((type) => spawnAgent(type, 'Review #42')),
      subagent: [call('mcp__forgejo__review_pr'), docs('get_note')],
    });
    expect(run.subagents.map(({ calls }) => calls.map(({ isError }) => isError))).toEqual(
      types.map((type) => [!holders.includes(type), false]),
    );
  });

  test("a second policy's plugin, whose guard has the very same command, is enforced too", async () => {
    const project = team(PLUGIN);
    const capabilities = { reads: { tools: ['mcp__pal-e-docs__get_note'] } };
    const second = compiled({ version: 1, name: 'second', targets: ['plugin'], capabilities });
    const run = await project.run({
      extraArgs: ['--plugin-dir', install(second, join(project.home, 'second'), 'plugin')],
      main: [spawnAgent('Explore'), docs('update_note')],
      subagent: [docs('get_note'), docs('create_note')],
    });
    expect(run.subagents[0].calls.map(({ result }) => /capability "(.*?)"/.exec(result)?.[1])).toEqual([
      'reads',
      'docs-writes',
    ]);
    expect(run.arrived).toEqual(['update_note']);
  });

  test('the label hook runs, and tells the model what it lacks', async () => {
    const run = await team(PLUGIN).run({
      mcpServers: { forgejo: ['submit_pr'] },
      main: [call('mcp__forgejo__submit_pr', { owner: 'acme', repo: 'app', number: 43 })],
    });
    expect(JSON.stringify(run.requests.at(-1).body.messages)).toContain('FORGEJO_URL');
  });

  test('a skill answers to its bare name too, behind the same gate', async () => {
    const project = team(PLUGIN);
    const called = await project.run({
      main: ['next', '#43'].map((args) => call('Skill', { skill: 'review-pr', args })),
    });
    expect(called.main.calls.map(({ isError }) => isError)).toEqual([true, false]);
    expect(called.subagents[0].opening).toContain('You review one pull request');
    expect((await project.run({ prompt: '/review-pr next' })).subagents).toHaveLength(0);
    expect((await project.run({ prompt: '/review-pr #43' })).subagents).toHaveLength(1);
  });
});

describeClient('a plugin', () => {
  const script = (name: string) => `#!/bin/sh\ntouch "$CLAUDE_PROJECT_DIR/${name}"\n`;
  const hook = (name: string) => ({ PreToolUse: [{ hooks: [{ script: name }] }] });
  const varied = () =>
    compiled(
      {
        version: 1,
        name: 'team',
        targets: ['plugin'],
        plugin: {
          version: '1.2.0',
          author: 'The team',
          license: 'MIT',
          homepage: 'https://example.com',
          keywords: ['a'],
        },
        capabilities: { edits: { tools: ['Write'] } },
        hooks: hook('session.sh'),
        files: { 'CLAUDE.md': 'notes.md' },
        agents: {
          dev: {
            ...{ description: 'Writes', prompt: 'I am dev.', can: ['edits'], output: 'agents/core/dev.md' },
            ...{ skills: ['style'], permissionMode: 'plan', mcpServers: ['docs'], hooks: hook('session.sh') },
          },
          lead: { description: 'Leads', tools: 'Read, Agent(dev, Plan)', initialPrompt: 'Go' },
          mine: { external: true },
        },
        skills: {
          style: { description: 'Style', prompt: 'OUR STYLE', hooks: hook('skill.sh') },
          ...Object.fromEntries(
            ['Plan', 'mine'].map((agent) => [`as-${agent.toLowerCase()}`, { description: 'Go', agent, prompt: 'Go' }]),
          ),
        },
      },
      { 'session.sh': script('by-session'), 'skill.sh': script('by-skill'), 'notes.md': 'Notes' },
    );

  test.each([
    ['the root policy', () => teamPolicy({ targets: ['claude', 'plugin', 'pi'] })],
    ['a policy with fields that a plugin ignores', varied],
    ['an empty policy', () => compiled({ version: 1, targets: ['plugin'] })],
  ])('from %s passes plugin validate --strict', async (_, make) => {
    const folders = clientFolders();
    const folder = install(make(), join(folders.home, 'plugin'), 'plugin');
    await succeed(folders, 'validate', '--strict', folder);
  });

  test('keeps nested agents, preloads, Agent(...) lists, wiring and scripted hooks working', async () => {
    const folders = clientFolders({
      'config/agents/mine.md': agentFile('mine'),
      'config/skills/style/SKILL.md': '---\ndescription: Style\n---\nTHEIR STYLE\n',
    });
    const extraArgs = PLUGIN.install(varied(), folders);
    const path = (name: string) => join(folders.projectDir, name);
    const led = await runOnClient({
      ...folders,
      extraArgs: [...extraArgs, '--agent', 'team:lead'],
      allowedTools: ['Write'],
      main: [spawnAgent('team:dev')],
      subagent: [call('Write', { file_path: path('by-dev'), content: 'x' })],
    });
    expect(led.subagents[0].opening).toContain('OUR STYLE');
    const wired = await runOnClient({
      ...folders,
      extraArgs,
      allowedTools: ['Skill'],
      main: ['style', 'as-plan', 'as-mine'].map((name) => call('Skill', { skill: `team:${name}` })),
    });
    expect(wired.subagents[0].tools).not.toContain('Write');
    expect(wired.subagents[1].opening).toContain('Help.');
    expect(['by-dev', 'by-session', 'by-skill'].filter((name) => !existsSync(path(name)))).toEqual([]);
  });

  const writable = async (folders, name: string) => {
    const file_path = join(folders.projectDir, name);
    await runOnClient({ ...folders, allowedTools: ['Write'], main: [call('Write', { file_path, content: 'x' })] });
    return existsSync(file_path);
  };
  const forbidding = (file: string) =>
    compiled({
      version: 1,
      targets: ['plugin'],
      capabilities: { keep: { tools: [`Edit(${file})`], holders: 'none' } },
    });

  test('installs from its own folder', async () => {
    const folders = clientFolders();
    await succeed(folders, 'marketplace', 'add', install(forbidding('a'), join(folders.home, 'plugin'), 'plugin'));
    await succeed(folders, 'install', 'policy@policy');
    expect([await writable(folders, 'a'), await writable(folders, 'b')]).toEqual([false, true]);
  });

  test('installs from a subfolder of a git repository, and an update brings a changed rule', async () => {
    const marketplace = {
      name: 'policy',
      owner: { name: 'x' },
      plugins: [{ name: 'policy', source: './generated/plugin' }],
    };
    const folders = clientFolders({ 'home/repo/.claude-plugin/marketplace.json': JSON.stringify(marketplace) });
    const [repo, url] = [join(folders.home, 'repo'), 'https://git.example.invalid/policy.git'];
    // The client takes no file:// address, so git is told that this one is the local folder.
    writeFiles(folders.home, { '.gitconfig': `[url "${repo}"]\ninsteadOf = ${url}\n` });
    install(forbidding('a'), join(repo, 'generated/plugin'), 'plugin');
    repository(repo);
    await succeed(folders, 'marketplace', 'add', url);
    await succeed(folders, 'install', 'policy@policy');
    expect(await writable(folders, 'a')).toBe(false);

    install(forbidding('b'), join(repo, 'generated/plugin'), 'plugin');
    git(repo, 'commit', '-qam', 'Change the rule');
    await succeed(folders, 'marketplace', 'update', 'policy');
    await succeed(folders, 'update', 'policy@policy');
    rmSync(repo, { recursive: true });
    expect([await writable(folders, 'a'), await writable(folders, 'b')]).toEqual([true, false]);
  });
});
