import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { call, clientFolders, describeClient, runOnClient, spawnAgent } from '../support/client.ts';

const GET = 'mcp__docs__get_note';
const CREATE = 'mcp__docs__create_note';
const UPDATE = 'mcp__docs__update_note';

const hook = (matcher, command) => [{ matcher, hooks: [{ type: 'command', command }] }];

afterEach(() => vi.unstubAllEnvs());

test('no client starts outside the namespace', async () => {
  vi.stubEnv('BYLAW_ISOLATED', '0');
  await expect(runOnClient({ configDir: 'unused', projectDir: 'unused' })).rejects.toThrow(/loopback-only/);
});

describeClient('the harness', () => {
  test.each([
    ['the Agent tool', { main: [spawnAgent('qa')] }],
    ['a slash command', { prompt: '/review 1' }],
  ])('follows an agent started by %s, and sees which calls arrive', async (_, entry) => {
    const folders = clientFolders({
      'config/settings.json': JSON.stringify({ hooks: { PreToolUse: hook(UPDATE, 'echo no updates >&2; exit 2') } }),
      'config/agents/qa.md': `---\nname: qa\ndescription: QA\ndisallowedTools: ${CREATE}\n---\nYou review.\n`,
      'config/skills/review/SKILL.md': '---\ndescription: Review\ncontext: fork\nagent: qa\n---\nReview $ARGUMENTS\n',
    });
    const run = await runOnClient({
      ...folders,
      ...entry,
      mcpServers: { docs: ['get_note', 'create_note', 'update_note'] },
      allowedTools: ['mcp__docs'],
      subagents: { 'You review.': [call(GET, { slug: 'a' }), call(CREATE), call(UPDATE)] },
    });
    const [qa] = run.subagents;
    expect(run.exitCode).toBe(0);
    expect(qa.tools).toContain(GET);
    expect(qa.tools).not.toContain(CREATE);
    expect(qa.calls.map((made) => made.isError)).toEqual([false, true, true]);
    expect(qa.calls[2].result).toContain('no updates');
    expect(run.mcpCalls).toEqual([{ server: 'docs', tool: 'get_note', input: { slug: 'a' } }]);
  });

  test('hands scripted stub replies to the hooks', async () => {
    const log = hook('*', 'cat >> payloads.jsonl');
    const folders = clientFolders({
      'config/settings.json': JSON.stringify({ hooks: { PostToolUse: log, PostToolUseFailure: log } }),
    });
    const tools = {
      plain: async ({ title }) => ({ text: `made ${title}` }),
      structured: () => ({ text: 'made', structured: { number: 7 } }),
      failing: () => ({ text: 'no such repo', isError: true }),
      broken: () => ({ rpcError: 'server fell over' }),
    };
    await runOnClient({
      ...folders,
      mcpServers: { 'my.forge': tools },
      allowedTools: ['mcp__my_forge'],
      main: Object.keys(tools).map((tool) => call(`mcp__my_forge__${tool}`, { title: 'é' })),
    });
    const lines = readFileSync(join(folders.projectDir, 'payloads.jsonl'), 'utf8').trim().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toMatchObject([
      { tool_name: 'mcp__my_forge__plain', tool_response: [{ type: 'text', text: 'made é' }] },
      { tool_response: '{"number":7}', mcp_server: { name: 'my.forge' } },
      { hook_event_name: 'PostToolUseFailure', error: expect.stringContaining('no such repo') },
      { hook_event_name: 'PostToolUseFailure', error: expect.stringContaining('server fell over') },
    ]);
  });

  test('gives the client only the variables that the scenario names', async () => {
    vi.stubEnv('FROM_OUTSIDE', 'leaked');
    const run = await runOnClient({
      ...clientFolders(),
      env: { FROM_SCENARIO: 'given' },
      allowedTools: ['Bash'],
      main: [call('Bash', { command: 'env' })],
    });
    expect(run.main?.calls[0].result).toContain('FROM_SCENARIO=given');
    expect(run.main?.calls[0].result).not.toContain('FROM_OUTSIDE');
  });

  test('raises what a stub tool throws', async () => {
    const get_note = () => {
      throw new Error('a mistake in the stub');
    };
    const scenario = { mcpServers: { docs: { get_note } }, allowedTools: [GET], main: [call(GET)] };
    await expect(runOnClient({ ...clientFolders(), ...scenario })).rejects.toThrow('a mistake in the stub');
  });
});
