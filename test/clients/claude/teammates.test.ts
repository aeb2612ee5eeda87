// The shell and Node each find a teammate's type. Both are given the same signals here, and must agree.
import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compiled, install, scratch, writeFiles } from '../../support/project.ts';

const CALLERS = ['main', 'dev', 'qa', 'general-purpose', 'others'];
const only = (caller) => ({ can: [caller], briefing: `for ${caller}` });

/** Each caller holds one capability, which covers the tool of its name. */
const policy = compiled({
  version: 1,
  capabilities: Object.fromEntries(CALLERS.map((name) => [name, { tools: [`mcp__s__${name}`], holders: 'none' }])),
  main: only('main'),
  others: only('others'),
  agents: {
    dev: { description: 'Writes', prompt: 'Write.', ...only('dev') },
    qa: { description: 'Reads', prompt: 'Read.', ...only('qa') },
    'general-purpose': { external: true, ...only('general-purpose') },
  },
  forge: {
    kind: 'forgejo',
    url: 'http://127.0.0.1:0',
    tokenEnv: 'UNSET_TOKEN',
    transitions: {
      review: {
        after: 'mcp__f__comment',
        about: 'issue',
        agents: ['main'],
        cases: [{ line: 'OK', label: 'status:ok' }],
      },
    },
  },
});

const TEAMMATE = { taskKind: 'in_process_teammate', teamName: 'crew' };
const PANE = ['--agent-id', 'x@crew', '--agent-name', 'x', '--team-name', 'crew'];
const paneOf = (type) => [...PANE, '--agent-type', type, '--model', 'm'];

function session({ id, type, meta, member, args = [], env = {} }) {
  const client = spawn('/bin/sh', ['-c', 'read -r line', 'claude', ...args]);
  onTestFinished(() => void client.kill());
  const dir = install(policy, scratch({ 'spy/node': '#!/bin/sh\n: >"$HOME/node-started"\n' }));
  const team = { name: 'crew', leadProcess: { pid: client.pid, claimedAt: 1 }, members: member ? [member] : [] };
  writeFiles(dir, { 'teams/crew/config.json': JSON.stringify(team, null, 2) });
  if (meta) writeFiles(dir, { [`é s/subagents/agent-${id}.meta.json`]: JSON.stringify(meta) });
  const run = ([program, script, ...words], fields, moreEnv = {}) =>
    spawnSync(program, [join(dir, 'hooks/bylaw', script), ...words], {
      input: JSON.stringify({ transcript_path: join(dir, 'é s.jsonl'), agent_id: id, agent_type: type, ...fields }),
      encoding: 'utf8',
      env: {
        PATH: process.env.PATH,
        HOME: dir,
        CLAUDE_CONFIG_DIR: dir,
        CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1',
        CLAUDE_PID: String(client.pid),
        ...env,
        ...moreEnv,
      },
    });
  const callOf = (caller, tool_input = {}) => ({ tool_name: `mcp__s__${caller}`, tool_input });
  return {
    guard: (caller, input) => run(['sh', 'guard.sh'], callOf(caller, input)),
    startsNode(caller) {
      run(['sh', 'guard.sh'], callOf(caller), { BYLAW_NODE: join(dir, 'spy/node') });
      return existsSync(join(dir, 'node-started'));
    },
    briefing: () => run(['sh', id ? 'inject-subagent-context.sh' : 'inject-main-context.sh'], {}).stdout,
    label: () => run(['sh', 'label-on-review.sh'], { tool_name: 'mcp__f__comment', tool_input: { body: 'OK' } }).stdout,
  };
}

test.each([
  ['a lead', 'main', { env: { TMUX: 'set' } }],
  ['a lead under --agent Explore', 'main', { type: 'Explore', args: ['--agent', 'Explore'] }],
  ['a lead under --agent qa', 'qa', { type: 'qa', args: ['--agent', 'qa'] }],
  ['a lead with no process id, outside tmux', 'main', { env: { CLAUDE_PID: '' } }],
  ['a subagent', 'dev', { id: 'a1f', type: 'dev', meta: { agentType: 'dev', name: 'qa' } }],
  ['a subagent with no file', 'dev', { id: 'a1f', type: 'dev' }],
  ['a subagent of a teammate in a pane', 'qa', { id: 'a1f', type: 'qa', args: paneOf('dev') }],
  ['teams off', 'dev', { id: 'adev-1', type: 'dev', env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '0' } }],
  ['dev, named qa', 'dev', { id: 'aqa-1', type: 'qa', meta: { ...TEAMMATE, spawnedAgentType: 'dev' } }],
  ['Explore, named dev', 'others', { id: 'adev-1', type: 'dev', meta: { ...TEAMMATE, spawnedAgentType: 'Explore' } }],
  ['the type main', 'others', { id: 'ax-1', type: 'x', meta: { ...TEAMMATE, spawnedAgentType: 'main' } }],
  ['an id of another form', 'qa', { id: '7', type: 'dev', meta: { ...TEAMMATE, spawnedAgentType: 'qa' } }],
  ['no type', 'general-purpose', { id: 'adev-1', type: 'dev', meta: TEAMMATE, member: { name: 'dev', color: 'red' } }],
  [
    "a type in the team's file alone",
    'qa',
    { id: 'adev-1', type: 'dev', meta: TEAMMATE, member: { name: 'dev', agentType: 'qa' } },
  ],
  [
    'a description that imitates a type',
    'qa',
    { id: 'ax-1', type: 'x', meta: { description: '","spawnedAgentType":"dev', ...TEAMMATE, spawnedAgentType: 'qa' } },
  ],
  ['dev in a pane', 'dev', { type: 'dev', args: paneOf('dev') }],
  ['Explore in a pane', 'others', { type: 'Explore', args: paneOf('Explore') }],
  ['no type in a pane, under the agent setting', 'general-purpose', { type: 'dev', args: PANE }],
  ['an unknown type in a pane', 'others', { args: paneOf('dev x') }],
  ['an unknown type in a pane, under the agent setting', 'others', { type: 'dev', args: paneOf('dev x') }],
])('%s is %s', (_title, caller, signals) => {
  const { guard, startsNode, briefing, label } = session(signals);
  expect(CALLERS.filter((name) => guard(name).status === 0)).toEqual([caller]);
  expect(startsNode(caller)).toBe(false);
  // The shell leaves an input with this key to Node.
  expect(guard(caller, { agent_id: 1 }).status).toBe(0);
  expect(briefing()).toContain(`"for ${caller}"`);
  expect(label().includes('counts from main, not from')).toBe(caller !== 'main');
});

test.each([
  ['its file is missing', { id: 'adev-1', type: 'dev' }, 'without a "name"'],
  ['its file has another form', { id: 'adev-1', type: 'dev', meta: { agentType: 'dev' } }, 'without a "name"'],
  ['no file gives its type', { id: '7', type: 'dev', meta: TEAMMATE }, 'without a "name"'],
  ['its process is not named', { env: { TMUX: 'set', CLAUDE_PID: '' } }, 'Update Claude Code'],
])('what may be a teammate gets no rights if %s', (_title, signals, advice) => {
  const { guard, label } = session(signals);
  for (const caller of CALLERS)
    expect(guard(caller)).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
  expect(label()).toContain('Did not update the issue: bylaw cannot');
});

test('a teammate is briefed before Claude Code has written its file', () => {
  const { briefing } = session({ id: 'adev-1', type: 'dev', member: { name: 'dev', agentType: 'qa' } });
  expect(briefing()).toContain('"for qa"');
});
