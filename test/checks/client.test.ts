import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runScenario } from '../../src/verify/harness/index.ts';
import { textOf } from '../../src/verify/harness/mock-model.ts';
import {
  assertIsolated,
  call,
  claudeBin,
  clientFolders,
  describeClient,
  runOnClient,
  spawnAgent,
} from '../support/client.ts';
import { describeInteractive, runInteractive } from '../support/interactive.ts';
import { hasPrivateMounts, withManagedFolder } from '../support/managed.ts';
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

  test('main is told of a background agent that a subagent started', async () => {
    const run = await session(compiled(TESTS), {
      main: [spawnAgent('qa', 'REVIEW')],
      subagents: {
        REVIEW: [
          spawnAgent('dev', 'BUILD', { run_in_background: true }),
          bash('until ls "$CLAUDE_CONFIG_DIR"/.bylaw/checks/v1/*.note; do sleep 0.2; done'),
        ],
        BUILD: [],
      },
    });
    expect(run.toldToMain()).toMatch(TOLD);
  });

  test('main is told if the user has Claude Code override a block before the tries are used up', async () => {
    const env = { CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: '1' };
    const run = await session(compiled(TESTS), { main: [spawnAgent('dev')], env });
    expect(run.triesOf(run.subagents[0])).toEqual(['1']);
    expect(run.toldToMain()).toContain('dev stopped anyway after being sent back 1 time');
  });

  test.skipIf(!hasPrivateMounts)('from the managed folder, dev is held and main is told', async () => {
    assertIsolated();
    const folders = clientFolders();
    const managed = install(compiled({ ...TESTS, targets: ['managed'] }), scratch(), 'managed');
    repository(folders.projectDir);
    const run = await runScenario({
      ...folders,
      claudeBin: withManagedFolder(claudeBin, managed),
      allowedTools: ['Agent'],
      main: [spawnAgent('dev'), spawnAgent('qa')],
    });
    const told = run.main.calls.map(({ followedBy }) => followedBy.includes('stopped anyway after being sent back 2'));
    expect(told).toEqual([true, false]);
  });

  test('a line that fails does not count for called, although Claude Code reports no error', async () => {
    const checks = { built: { when: 'stop', called: ['Bash(ls *)'], tries: 1 } };
    const turnsAfter = async (line) => {
      const run = await session(compiled({ version: 1, checks }), { main: [bash(line)] });
      return [run.main.calls[0].isError, run.turnsOf(run.main).length];
    };
    expect(await turnsAfter('ls && test -f missing')).toEqual([false, 3]);
    expect(await turnsAfter('ls && test -d .')).toEqual([false, 2]);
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

  test('under --agent, compacting runs no check, and a subagent of the same type is still held', async () => {
    const checks = { counted: { when: 'stop', agents: ['dev'], command: 'echo >> runs' } };
    const policy = compiled({ version: 1, agents: { dev: { description: 'Builds.' } }, checks });
    const prompts = ['Go', '/compact', 'Go on'];
    const run = await session(policy, {
      extraArgs: ['--agent', 'dev'],
      user: { type: () => prompts.shift(), permit: () => true },
      nextStep: (thread) =>
        thread.id === 'main' && prompts.length === 0 && thread.calls.length === 0 ? spawnAgent('dev') : 'done',
    });
    expect(JSON.stringify(run.events)).toContain('compact_boundary');
    // Two turns of the session, and the subagent.
    expect(readFileSync(join(run.projectDir, 'runs'), 'utf8')).toHaveLength(3);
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

describeInteractive('checks on teammates', () => {
  test.each(['in-process', 'tmux'])('%s, dev is held and the lead is told', { timeout: 200_000 }, async (mode) => {
    const folders = clientFolders();
    install(compiled(TESTS), folders.configDir);
    repository(folders.projectDir);
    const start = (subagent_type, name) =>
      call('Agent', { description: 'Work', prompt: `<${name}>`, subagent_type, name });
    const answers = (name) => [1, 2, 3, 4].map((turn) => `${name} ${turn}`);
    let lastHeard = '';
    await runInteractive({
      ...folders,
      args: ['--teammate-mode', mode, '--permission-mode', 'default', '--allowedTools', 'Agent'],
      env: { CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' },
      main: [start('dev', 'builder'), start('qa', 'checker')],
      subagents: { '<builder>': answers('BUILT'), '<checker>': answers('CHECKED') },
      until(_threads, heard) {
        lastHeard = heard;
        return ['BUILT', 'CHECKED', 'dev stopped anyway'].every((text) => heard.includes(text));
      },
      timeoutMs: 180_000,
    });
    expect(lastHeard.match(/(BUILT|CHECKED) \d/g).sort()).toEqual(['BUILT 3', 'CHECKED 1']);
  });
});
