import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { textOf } from '../../src/verify/harness/mock-model.ts';
import { call, clientFolders, describeClient, runOnClient, spawnAgent } from '../support/client.ts';
import { compiled, install, repository, rootPolicy, scratch } from '../support/project.ts';

const SENT_BACK = /dev may not finish yet \(try (\d) of 2\)/;
const TOLD = /The bylaw check "tests" failed, and dev stopped anyway after being sent back 2 times:.*\n3 failing/s;

const TESTS = {
  version: 1,
  agents: { dev: { description: 'Builds.', isolation: 'worktree' }, qa: { description: 'Reviews.' } },
  skills: { build: { description: 'Builds.', agent: 'dev', prompt: 'Build.', silence: ['fork-ignores-isolation'] } },
  checks: {
    tests: { when: 'stop', agents: ['dev'], tries: 2, command: 'test -f fixed || { echo 3 failing; exit 1; }' },
  },
};

async function session(policy, scenario, { target = 'claude', files = {} } = {}) {
  const folders = clientFolders(files);
  const plugin = target === 'plugin' ? ['--plugin-dir', install(policy, scratch(), target)] : undefined;
  if (plugin === undefined) install(policy, folders.configDir);
  repository(folders.projectDir);
  const allowedTools = ['Agent', 'Skill', 'Bash', 'Write', 'mcp__forgejo'];
  const run = await runOnClient({ ...folders, allowedTools, extraArgs: plugin, ...scenario });
  /** For each turn of a thread, what was new to it. */
  const turnsOf = (thread) =>
    run.requests
      .filter((request) => request.thread === thread.id)
      .map(({ body: { messages } }) => messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1))
      .map((messages) => messages.map(({ content }) => textOf(content)).join('\n'));
  return {
    ...run,
    ...folders,
    turnsOf,
    triesOf: (thread) => turnsOf(thread).flatMap((text) => SENT_BACK.exec(text)?.[1] ?? []),
    toldToMain: () => turnsOf(run.main).join('\n'),
  };
}

const bash = (command) => call('Bash', { command });

describeClient('checks on Claude Code', () => {
  test('dev is sent back until the command passes in its own worktree, and qa is not', async () => {
    const run = await session(compiled(TESTS), {
      main: [spawnAgent('dev', 'BUILD'), spawnAgent('qa')],
      subagents: { BUILD: ['done', bash('touch fixed'), 'done'] },
    });
    const [dev, qa] = run.subagents;
    expect([run.triesOf(dev), run.turnsOf(dev).length, run.turnsOf(qa).length]).toEqual([['1'], 3, 1]);
    expect(run.turnsOf(dev)[1]).toContain('3 failing');
    expect(existsSync(join(run.projectDir, 'fixed'))).toBe(false);
    expect(run.toldToMain()).not.toContain('stopped anyway');
  });

  // Each call in between resets the count that Claude Code keeps.
  const busy = Array(6)
    .fill(['done', bash('true')])
    .flat();

  test.each([
    ['in the foreground', spawnAgent('dev'), 'claude'],
    ['in the background', spawnAgent('dev', 'go', { run_in_background: true }), 'claude'],
    ['by a forked skill', call('Skill', { skill: 'build' }), 'claude'],
    ['from a plugin', spawnAgent('policy:dev'), 'plugin'],
  ])('started %s, dev stops after its tries, and main is told', async (_name, start, target) => {
    const run = await session(compiled({ ...TESTS, targets: [target] }), { main: [start], subagent: busy }, { target });
    expect([run.triesOf(run.subagents[0]), run.subagents[0].calls.length]).toEqual([['1', '2'], 2]);
    expect(run.toldToMain()).toMatch(TOLD);
  });

  test('a typed skill is held too', async () => {
    const run = await session(compiled(TESTS), { prompt: '/build', subagent: busy });
    expect(run.triesOf(run.subagents[0])).toEqual(['1', '2']);
  });

  test('under --agent the session is held, and then the user is told', async () => {
    const policy = compiled({ ...TESTS, agents: { dev: { description: 'Builds.' } }, skills: {} });
    const run = await session(policy, { main: busy, extraArgs: ['--agent', 'dev'] });
    expect(run.triesOf(run.main)).toEqual(['1', '2']);
    expect(JSON.stringify(run.events)).toContain('dev stopped anyway');
    const control = await session(policy, { main: busy });
    expect(control.turnsOf(control.main)).toHaveLength(1);
  });

  test('the main session is held until its work is committed', async () => {
    const policy = compiled({ version: 1, checks: { saved: { when: 'stop', agents: ['main'], git: 'clean' } } });
    const commit = 'git add -A && git -c user.name=T -c user.email=t@example.invalid commit -qm Work';
    const run = await session(policy, { main: [bash('touch new.txt'), 'done', bash(commit), 'done'] });
    expect(run.turnsOf(run.main).map((text) => text.includes('"?? new.txt"'))).toEqual([false, false, true, false]);
  });

  test("with settings.json dropped, the agent's own file holds it", async () => {
    const policy = compiled(TESTS);
    const files = policy.files.filter(({ path }) => !path.endsWith('settings.json'));
    const run = await session({ files }, { main: [spawnAgent('dev')] });
    expect(run.triesOf(run.subagents[0])).toEqual(['1', '2']);
  });

  test("the root policy's qa is sent back until a comment has really been posted", async () => {
    const comment = (body) => call('mcp__forgejo__comment_on_pr', { body });
    const comment_on_pr = ({ body }) => ({ text: body === 'Fine.' ? '{"id": 1}' : 'No.', isError: body !== 'Fine.' });
    const run = await session(rootPolicy(), {
      mcpServers: { forgejo: { comment_on_pr }, 'pal-e-docs': ['get_note'] },
      main: [spawnAgent('qa', 'Review #42')],
      subagent: [comment('Refused.'), 'done', comment('Fine.'), 'done'],
    });
    const sentBack = run.turnsOf(run.subagents[0]).map((text) => text.includes('qa may not finish yet'));
    expect([sentBack, run.mcpCalls.length]).toEqual([[false, false, true, false], 2]);
    expect(run.toldToMain()).not.toContain('stopped anyway');
  });

  test("a linter's complaint reaches the model, and a file's name runs nothing", async () => {
    const lint = { when: 'after', tools: ['Edit(**/*.py)'], command: '! grep -n "import os" "$BYLAW_FILE"' };
    const write = (file_path, content) => call('Write', { file_path, content });
    const run = await session(compiled({ version: 1, checks: { lint } }), {
      main: [write('$(touch x).py', 'import os\n'), write('good.py', 'pass\n'), write('notes.md', 'import os\n')],
    });
    expect(run.main.calls.map(({ isError, followedBy }) => [isError, followedBy.includes('1:import os')])).toEqual([
      [false, true],
      [false, false],
      [false, false],
    ]);
    expect(['$(touch x).py', 'x'].map((name) => existsSync(join(run.projectDir, name)))).toEqual([true, false]);
  });
});
