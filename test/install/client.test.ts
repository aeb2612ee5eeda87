import { expect, test } from 'vitest';
import { POLICY as RELEASED } from '../release/session.ts';
import { call, claudeBin, describeClient, runOnClient, spawnAgent } from '../support/client.ts';
import { bylaw, CLI, repository, writeFiles } from '../support/project.ts';
import { command, editSettings, has, lastRelease, POLICY, read, workspace } from './support.ts';

describeClient('on the real client', () => {
  test.each(['user', 'project'])(
    'a %s folder with its own settings enforces the policy until undo, and its own hook still fires',
    async (scope) => {
      const settings = {
        hooks: { PreToolUse: [{ matcher: 'Write', hooks: [command('echo fired >> "$HOME/own.log"')] }] },
      };
      const { root, cwd, config, run } = workspace(
        { ...POLICY, scope },
        { 'settings.json': JSON.stringify(settings, null, '\t') },
      );
      const write = (name) => call('Write', { file_path: `${cwd}/${name}`, content: 'x' });
      // No file defines general-purpose, so only the merged settings.json can stop it.
      const session = () =>
        runOnClient({
          home: root,
          configDir: config,
          projectDir: cwd,
          allowedTools: ['Write'],
          main: [write('by-main'), spawnAgent('general-purpose')],
          subagent: [write('by-agent')],
        });

      expect(run('apply').status).toBe(0);
      const { subagents, init } = await session();
      expect(init.agents).toContain('qa');
      expect(subagents[0].calls).toMatchObject([{ isError: true, result: expect.stringContaining('writes') }]);
      expect([has(cwd, 'by-main'), has(cwd, 'by-agent')]).toEqual([true, false]);
      expect(read(root, 'own.log')).toBe('fired\nfired\n');
      expect(run('drift').status).toBe(0);

      expect(run('undo').status).toBe(0);
      expect((await session()).init.agents).not.toContain('qa');
      expect(has(cwd, 'by-agent')).toBe(true);
    },
  );

  const write = (name) => call('Write', { file_path: name, content: 'x' });
  const session = ({ root, config, cwd }, more) =>
    runOnClient({ home: root, configDir: config, projectDir: cwd, allowedTools: ['Write', 'Edit', 'Bash'], ...more });
  const unnamedAgentWrites = async (space, more = {}) => {
    const { subagents } = await session(space, {
      main: [spawnAgent('general-purpose')],
      subagent: [write('by-agent')],
      ...more,
    });
    return !subagents[0].calls[0].isError;
  };

  test.each([
    ['user', { CLAUDE_CODE_SIMPLE: '1' }, true],
    ['user', { CLAUDE_CODE_SAFE_MODE: ' Yes ' }, true],
    ['user', { CLAUDE_CODE_SIMPLE: '0' }, false],
    ['project', { CLAUDE_CODE_SIMPLE: '1', CLAUDE_CODE_SAFE_MODE: '1' }, false],
  ])('in %s settings, %j fails drift exactly if it switches the guard off', async (scope, env, isOff) => {
    const space = workspace({ ...POLICY, scope, main: { cannot: ['writes'] } });
    space.run('apply');
    editSettings(space.dir, (settings) => Object.assign(settings, { env }));
    await session(space, { main: [call('Bash', { command: 'touch ran' })] });
    expect([has(space.cwd, 'ran'), space.run('drift').status]).toEqual([isOff, Number(isOff)]);
  });

  test('verify --dir fails on a folder whose env switches the guard off', () => {
    const { cwd, dir, run } = workspace({ version: 1, capabilities: { writes: { tools: ['Write'] } } });
    const verify = () => bylaw(['verify', '--dir', dir, '--claude', claudeBin], { cwd });
    run('apply');
    expect(verify().status).toBe(0);
    editSettings(dir, (settings) => Object.assign(settings, { env: { CLAUDE_CODE_SAFE_MODE: '1' } }));
    expect(verify()).toMatchObject({ status: 1, stdout: expect.stringContaining('env.CLAUDE_CODE_SAFE_MODE') });
  }, 120_000);

  test.each([
    [{ '.gitignore': '.claude\n' }, true],
    [{ '.gitignore': '.claude\n', '.worktreeinclude': '.claude/\n' }, false],
    [{}, false],
  ])('with %j, drift fails exactly if a new worktree has no guard', async (files, isOff) => {
    const space = workspace({ ...POLICY, scope: 'project' }, {}, files);
    space.run('apply');
    const drift = bylaw(['drift'], { cwd: repository(space.cwd) });
    expect([await unnamedAgentWrites(space, { extraArgs: ['-w', 'task'] }), drift.status]).toEqual([
      isOff,
      Number(isOff),
    ]);
  });

  test("explain agrees with the client on a project's agent under a user's policy", async () => {
    const agents = { builder: { description: 'Builds.', can: ['writes'] } };
    const space = workspace({ ...POLICY, name: 'shop', scope: 'project', skills: {}, agents });
    const outcome = async (name) => {
      await session(space, { main: [spawnAgent('builder')], subagent: [write(name)] });
      return [has(space.cwd, name), JSON.parse(space.run('explain', 'builder', 'Write', name, '--json').stdout).effect];
    };
    space.run('apply');
    expect(await outcome('alone')).toEqual([true, 'allow']);
    writeFiles(space.root, { 'user.yaml': JSON.stringify(POLICY) });
    space.run('apply', '--policy', '../user.yaml');
    expect(await outcome('both')).toEqual([false, 'deny']);
  });

  test.each(['this release', 'release 0.1.0'])(
    'a rename that is applied during a session of %s blocks nobody',
    async (release) => {
      const space = workspace();
      const renamed = RELEASED.replaceAll('writes', 'edits').replace('  branch:', '  topic:');
      writeFiles(space.cwd, { 'policy.yaml': RELEASED });
      if (release === 'this release') space.run('apply');
      else lastRelease(space.dir);
      writeFiles(space.cwd, { 'policy.yaml': renamed });
      repository(space.cwd, 'work');
      const { main, subagents } = await session(space, {
        main: [
          call('Bash', { command: `"${process.execPath}" "${CLI}" apply` }),
          spawnAgent('dev', 'Fix #1'),
          spawnAgent('dev', 'No issue'),
        ],
        subagent: [write('by-dev')],
        env: { BYLAW_MANAGED_DIR: space.env.BYLAW_MANAGED_DIR },
      });
      expect(main.calls.map(({ isError }) => isError)).toEqual([false, false, true]);
      expect([subagents.length, has(space.cwd, 'by-dev'), has(space.dir, 'hooks/bylaw/block-edits.sh')]).toEqual([
        1,
        true,
        true,
      ]);
    },
  );
});
