// Agent teams on the interactive client, judged by which files come to exist.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, clientFolders, describeClient, runOnClient, spawnAgent } from '../../../support/client.ts';
import { describeInteractive, runInteractive } from '../../../support/interactive.ts';
import { compiled, install, repository } from '../../../support/project.ts';

const TIMEOUT = 240_000;

const POLICY = {
  version: 1,
  name: 'crew',
  capabilities: {
    write: { tools: ['group:write', 'group:shell'], except: ['group:inspect'], gate: 'issue' },
    delegation: { tools: ['group:spawn'] },
  },
  gates: { issue: { match: ['#\\d+'] } },
  main: { briefing: 'BRIEFING-main' },
  others: { briefing: 'BRIEFING-others' },
  agents: {
    dev: { description: 'Writes', prompt: 'Write.', briefing: 'BRIEFING-dev', can: ['write'], isolation: 'worktree' },
    listed: { description: 'Has a list of tools', prompt: 'Read.', tools: ['Read', 'Bash'] },
    qa: { description: 'Reads', prompt: 'Read.', briefing: 'BRIEFING-qa' },
    'general-purpose': { external: true, briefing: 'BRIEFING-general' },
  },
};

// Bash, since no agent's file takes it away: only the guard can stop it.
const touch = (file) => call('Bash', { command: `touch ${file}` });
const send = (to) => call('SendMessage', { to, summary: 'Report', message: 'Done' });

/**
 * The lead starts each of `starts`, which writes the file of its key, reports, and tries to wake another agent.
 * It ends once the lead has the final answer of each.
 */
async function runTeam({ mode, starts, policy = POLICY, target = 'claude', agent = undefined, teams = '1' }) {
  const folders = clientFolders();
  const plugin = join(folders.home, 'plugin');
  install(compiled(policy), target === 'plugin' ? plugin : folders.configDir, target);
  repository(folders.projectDir);
  const entries = Object.entries(starts);
  const settings = { agent, permissions: { allow: ['Bash', 'Agent', 'SendMessage'] } };
  const threads = await runInteractive({
    ...folders,
    args: [
      ...['--teammate-mode', mode, '--permission-mode', 'default', '--settings', JSON.stringify(settings)],
      ...(target === 'plugin' ? ['--plugin-dir', plugin] : []),
    ],
    env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: teams },
    main: [
      ...entries.map(([key, [subagent_type, name, issue = '']]) =>
        call('Agent', { description: 'Work', prompt: `<${key}> ${issue}`, subagent_type, name }),
      ),
      touch('lead'),
    ],
    subagents: Object.fromEntries(
      entries.map(([key]) => [`<${key}>`, [touch(key), send('team-lead'), send('backend'), `ANSWER-${key}`]]),
    ),
    until([lead], heard) {
      if (lead?.calls[entries.length]?.result === undefined) return false;
      return entries.every(([key], index) => lead.calls[index].isError || heard.includes(`ANSWER-${key}`));
    },
    timeoutMs: TIMEOUT - 20_000,
  });
  const [lead, ...teammates] = threads;
  const byKey = (read) => Object.fromEntries(teammates.map((thread) => [thread.key.slice(1, -1), read(thread)]));
  return {
    teammates,
    written: readdirSync(folders.projectDir)
      .filter((name) => !name.startsWith('.'))
      .sort(),
    starts: Object.fromEntries(entries.map(([key], index) => [key, lead.calls[index]])),
    briefings: byKey(({ opening }) => [...opening.matchAll(/BRIEFING-(\w+)/g)].map(([, whose]) => whose).join()),
    writes: byKey(({ calls }) => calls[0].result),
  };
}

const DENIED = expect.stringContaining('Blocked by the bylaw capability "write"');

for (const mode of ['in-process', 'tmux']) {
  describeInteractive(`teammates, ${mode}`, () => {
    test('each has the rights and the briefing of its type, whatever its name', { timeout: TIMEOUT }, async () => {
      const run = await runTeam({
        mode,
        starts: {
          noIssue: ['dev', 'backend'],
          first: ['dev', 'backend', '#42'],
          second: ['Dev', 'backend', '#42'],
          builtIn: ['Explore', 'dev'],
          renamed: ['qa', 'Dev'],
          noType: [undefined, 'qa'],
          unknownType: ['dev x', 'helper'],
          asMain: ['qa', 'main'],
          asLead: ['qa', 'team-lead'],
          oddName: ['qa', 'dev@'],
        },
      });
      // In the lead's checkout, in spite of dev's isolation.
      expect(run.written).toEqual(['first', 'lead', 'second']);
      expect(run.writes).toMatchObject({ builtIn: DENIED, renamed: DENIED, noType: DENIED, unknownType: DENIED });
      expect(run.starts.noIssue.result).toContain('Blocked by the bylaw gate "issue"');
      expect(run.starts.second.result).toContain('name: backend-2');
      for (const key of ['asMain', 'asLead', 'oddName'])
        expect(run.starts[key].result).toContain('InputValidationError');
      expect(run.briefings).toEqual({
        first: 'dev',
        second: 'dev',
        builtIn: 'others',
        renamed: 'qa',
        noType: 'general',
        unknownType: 'others',
      });
      for (const { calls } of run.teammates) {
        expect(calls[1].result).toContain("Message sent to team-lead's inbox");
        expect(calls[2].result).toContain('Blocked by the bylaw capability "delegation"');
      }
    });

    test('in a plugin with no gate, and under a lead that runs as dev', { timeout: TIMEOUT }, async () => {
      const { gate, ...write } = POLICY.capabilities.write;
      const run = await runTeam({
        mode,
        target: 'plugin',
        policy: { ...POLICY, targets: ['plugin'], capabilities: { write }, gates: {} },
        agent: 'crew:dev',
        starts: {
          real: ['crew:dev', 'qa'],
          bare: ['dev', 'dev'],
          noType: [undefined, 'helper'],
          listed: ['crew:listed', 'reader'],
        },
      });
      expect(run.written).toEqual(['lead', 'real']);
      expect(run.writes).toMatchObject({ bare: DENIED, noType: DENIED, listed: DENIED });
      const listed = run.teammates.find(({ key }) => key === '<listed>');
      expect(listed.tools.includes('SendMessage')).toBe(mode === 'in-process');
      expect(run.briefings).toEqual({ real: 'dev', bare: 'others', noType: 'general', listed: '' });
    });
  });
}

describeClient('with teams on, and no terminal', () => {
  test('subagents, forked skills and a session under --agent keep their rights', async () => {
    const folders = clientFolders();
    const agents = { ...POLICY.agents, dev: { ...POLICY.agents.dev, isolation: undefined } };
    const skills = { build: { description: 'Builds', prompt: '<forked>', agent: 'dev' } };
    install(compiled({ ...POLICY, agents, skills }), folders.configDir);
    await runOnClient({
      ...folders,
      env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1', TMUX: 'set' },
      allowedTools: ['Bash', 'Agent', 'Skill'],
      extraArgs: ['--agent', 'claude'],
      main: [
        spawnAgent('dev', '<named> #42', { name: 'dev' }),
        spawnAgent('qa', '<reader>'),
        call('Skill', { skill: 'build', args: '#42' }),
        touch('lead'),
      ],
      subagents: Object.fromEntries(['named', 'reader', 'forked'].map((key) => [`<${key}>`, [touch(key)]])),
    });
    expect(readdirSync(folders.projectDir).sort()).toEqual(['forked', 'lead', 'named']);
  });
});

describeInteractive('with teams off', () => {
  test('an agent with a name is an ordinary subagent', { timeout: TIMEOUT }, async () => {
    const starts = { real: ['dev', 'backend', '#42'], named: ['qa', 'dev'] };
    const run = await runTeam({ mode: 'tmux', teams: '', starts });
    expect(run.written).toEqual(['lead']);
    // In its own worktree.
    expect(run.teammates.find(({ key }) => key === '<real>').calls[0].isError).toBe(false);
    expect(run.writes.named).toEqual(DENIED);
  });
});
