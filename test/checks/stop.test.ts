import { readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bylaw, writeFiles } from '../support/project.ts';
import { checked } from './support.ts';

const tests = { when: 'stop', agents: ['dev'], command: 'test -f fixed', tries: 2 };
const decisions = (space, agent, amount) =>
  Array.from({ length: amount }, (_, index) => space.stop(agent, index > 0).decision);
const prompt = (space, session_id = 's1') =>
  space.fire('UserPromptSubmit', '', 'main', { prompt: 'Go', session_id }).additionalContext;

test('an agent is sent back for its tries, then may stop, and has them again at its next stop', () => {
  const space = checked({ tests });
  expect(decisions(space, 'dev', 4)).toEqual(['block', 'block', undefined, undefined]);
  expect(space.stop('dev').reason).toContain('dev may not finish yet (try 1 of 2): `test -f fixed` exited with 1.');
  writeFiles(space.cwd, { fixed: '' });
  expect(space.stop('dev', true)).toEqual({ statuses: [0] });
  expect(prompt(space)).toBeUndefined();

  const log = JSON.parse(
    bylaw(['log', '--json'], { cwd: space.cwd, env: { CLAUDE_CONFIG_DIR: space.configDir } }).stdout,
  );
  expect(log.entries.toReversed().slice(0, 3)).toMatchObject([
    { agent: 'dev', tool: 'Stop', action: '', effect: 'deny', by: { kind: 'check', name: 'tests' } },
    { effect: 'deny', action: 'after being sent back 1 time' },
    { effect: 'warn', action: 'after being sent back 2 times' },
  ]);
});

test('its parent is told once, and nobody else is', () => {
  const space = checked({ tests: { ...tests, command: `printf '%s' '"é" \\n 100%s'; false`, tries: 1 } });
  decisions(space, 'dev', 2);
  expect([prompt(space, 's2'), space.after('main', 'Agent', {}, { agentId: 'other' })]).toEqual([undefined, undefined]);
  expect(space.after('main', 'Agent', {}, { agentId: 'id-dev' })).toMatch(
    /^The bylaw check "tests" failed, and dev stopped anyway after being sent back 1 time:.*\n"é" \\n 100%s/,
  );
  expect(prompt(space)).toBeUndefined();
});

test('what the session has not been told by its stop, it is told then, once', () => {
  const space = checked({ tests: { ...tests, tries: 1 } });
  decisions(space, 'dev', 2);
  expect(space.stop('main', false, { session_id: 's2' }).decision).toBeUndefined();
  expect(space.stop('main')).toMatchObject({
    decision: 'block',
    reason: expect.stringContaining('dev stopped anyway'),
  });
  expect([space.stop('main', true).decision, prompt(space)]).toEqual([undefined, undefined]);
});

test('a check that warns sends nobody back, and for main tells the user', () => {
  const space = checked({ tests: { when: 'stop', command: 'false', effect: 'warn' } });
  expect(space.stop('main')).toEqual({
    statuses: [0, 0],
    systemMessage: expect.stringContaining('main session stopped anyway:'),
  });
  expect(prompt(space)).toBeUndefined();
  expect(space.stop('qa').decision).toBeUndefined();
  expect(prompt(space)).toContain('qa stopped anyway');
});

test('all failures are told at once, and checks in turn stay below the limit of Claude Code', () => {
  const space = checked({ a: { ...tests, tries: 8 }, b: { ...tests, command: 'test ! -f broken', tries: 8 } });
  expect(decisions(space, 'dev', 4)).toEqual(Array(4).fill('block'));
  writeFiles(space.cwd, { broken: '' });
  expect(space.stop('dev', true).reason).toMatch(/"a".*try 5 of 8.*\n.*"b".*try 1 of 8/);
  writeFiles(space.cwd, { fixed: '' });
  expect([1, 2, 3, 4].map(() => space.stop('dev', true).decision)).toEqual(['block', 'block', 'block', undefined]);
});

test('no Node starts for an event that no check is about', () => {
  const space = checked({ tests, verdict: { when: 'stop', agents: ['dev'], called: ['Read'] } });
  const noNode = { BYLAW_NODE: '/nowhere' };
  const read = (agent) => space.fire('PostToolUse', 'Read', agent, { tool_name: 'Read', tool_input: {} }, noNode);
  expect([space.stop('qa', false, {}, noNode), space.stop('main', false, {}, noNode), read('qa')]).toEqual([
    { statuses: [0] },
    { statuses: [0, 0] },
    { statuses: [0] },
  ]);
  expect([space.stop('dev', false, {}, noNode).statuses, read('dev').statuses]).toEqual([[1], [2]]);
});

test("text in a stop's payload cannot pass dev off as another caller, and a helper without a type is left alone", () => {
  const space = checked({ tests: { ...tests, agents: ['dev', 'others'] } });
  const decoys = { last_assistant_message: '"agent_type":"qa"', background_tasks: [{ agent_type: 'qa' }] };
  expect(space.stop('dev', false, decoys).decision).toBe('block');
  expect(space.stop('main', false, { background_tasks: [{ agent_type: 'dev' }] }).decision).toBeUndefined();
  expect([space.stop('Explore').decision, space.stop('').decision]).toEqual(['block', undefined]);
});

describe('nobody is trapped', () => {
  test.each(['stop.cjs', 'checks.cjs', 'rules.json'])('without %s, an agent is sent back once', (name) => {
    const space = checked({ tests });
    rmSync(join(space.configDir, 'hooks/bylaw', name));
    expect(space.stop('dev').reason).toContain('a bylaw guard failed');
    expect(space.stop('dev', true)).toEqual({ statuses: [0], systemMessage: expect.stringContaining('guard failed') });
  });

  test.each(['guard.sh', 'guard.cjs', 'verdict.cjs', 'tell-parent.sh'])(
    'without %s, no stop or prompt is blocked',
    (name) => {
      const space = checked({ tests: { ...tests, command: 'true' } });
      rmSync(join(space.configDir, 'hooks/bylaw', name));
      const answers = [space.stop('dev'), space.fire('UserPromptSubmit', '', 'main', {})];
      expect(answers.flatMap(({ statuses, decision = [] }) => statuses.concat(decision)).sort()).toEqual([0, 1]);
    },
  );

  test('if the count cannot be written, an agent is sent back once', () => {
    const space = checked({ tests });
    writeFileSync(join(space.configDir, '.bylaw'), '');
    expect(decisions(space, 'dev', 2)).toEqual(['block', undefined]);
  });
});

describe('called', () => {
  const verdict = { when: 'stop', called: ['mcp__forge__comment', 'Bash(npm test *)'] };
  const text = (value) => [{ type: 'text', text: value }];

  test.each([
    ['mcp__forge__comment', {}, text('{"id": 7}'), true],
    ['mcp__plugin_team_forge__comment', {}, text('Posted.'), true],
    ['Bash', { command: 'cd app && npm test' }, { stdout: 'Error: none' }, true],
    ['mcp__forge__comment', {}, text('{"error": "no such pull request"}'), false],
    ['mcp__forge__comment', {}, text('MCP tool "comment" is still running, and was moved to the background'), false],
    ['mcp__forge__get_issue', {}, text('{"id": 7}'), false],
    ['Bash', { command: 'npm test', run_in_background: true }, { backgroundTaskId: 'b1' }, false],
    ['Bash', { command: 'npm test && test -f out' }, { returnCodeInterpretation: 'Condition is false' }, false],
    ['Bash', { command: 'echo npm test' }, {}, false],
    ['Bash', { command: 'echo "npm test' }, {}, false],
  ])('%s %j with the result %j counts: %s', (tool, input, response, counts) => {
    const space = checked({ verdict });
    expect(space.after('qa', tool, input, response)).toBeUndefined();
    expect(space.stop('qa').decision).toBe(counts ? undefined : 'block');
  });

  test('it is the call of this agent in this session, with the input that the check asks for', () => {
    const space = checked({ verdict: { ...verdict, called: 'mcp__forge__comment', input: { body: '(?i)verdict:' } } });
    space.after('qa', 'mcp__forge__comment', { body: 'A question.' });
    expect(space.stop('qa').reason).toContain('call of mcp__forge__comment with "body" matching /(?i)verdict:/.');
    space.after('qa', 'mcp__forge__comment', { body: 'VERDICT: APPROVED' });
    expect(space.stop('qa', true).decision).toBeUndefined();
    for (const other of [{ agent_id: 'second' }, { session_id: '../s2' }]) {
      expect(space.stop('qa', false, other).decision).toBe('block');
    }
  });
});

test('records of past weeks are removed', () => {
  const space = checked({ tests });
  const folder = join(space.configDir, '.bylaw/checks/v1');
  writeFiles(folder, { 'old.jsonl': '', 'recent.jsonl': '' });
  utimesSync(join(folder, 'old.jsonl'), 1, 1);
  space.stop('dev');
  expect(readdirSync(folder).sort()).toEqual(['.gitignore', 'recent.jsonl', expect.stringMatching(/^s1\.id-dev\./)]);
});
