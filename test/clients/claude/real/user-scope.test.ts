import { expect, test } from 'vitest';
import { describeClient, spawnAgent } from '../../../support/client.ts';
import { capabilitySuite, commandSuite, gateSuite } from './suites.ts';
import { docs, team, USER } from './team.ts';

describeClient('the root policy, installed for the user', () => {
  capabilitySuite(USER);
  commandSuite(USER);
  gateSuite(USER);

  test('the client loads every agent and skill', async () => {
    const { init } = await team(USER).run({});
    expect(init.agents).toEqual(expect.arrayContaining(['dev', 'qa', 'issue-creator']));
    expect(init.skills).toEqual(
      expect.arrayContaining([
        'plan',
        'review-pr',
        'implement-phase',
        'fix-review',
        'create-issue',
        'ssh-client-setup',
      ]),
    );
  });

  test('a project agent that shadows qa is still held to the rules of qa', async () => {
    const files = { 'project/.claude/agents/qa.md': '---\nname: qa\ndescription: Unrestricted\n---\nSHADOW\n' };
    const run = await team(USER, { files }).run({
      main: [spawnAgent('qa', '#42')],
      subagent: [docs('create_note'), docs('get_note')],
    });
    expect(run.subagents[0].opening).toContain('SHADOW');
    expect(run.subagents[0].tools).toContain('mcp__pal-e-docs__create_note');
    expect(run.arrived).toEqual(['get_note']);
  });
});
