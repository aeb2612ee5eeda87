import { expect, test } from 'vitest';
import { call, describeClient, runOnClient, spawnAgent } from '../support/client.ts';
import { command, has, POLICY, read, workspace } from './support.ts';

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
});
