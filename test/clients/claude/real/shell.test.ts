// Rules that follow what a command does, on the real client.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, clientFolders, describeClient, runOnClient } from '../../../support/client.ts';
import { compiled, install } from '../../../support/project.ts';

function installed(policy, files = {}) {
  const folders = clientFolders(files);
  install(compiled({ version: 1, ...policy }), folders.configDir);
  return {
    folder: folders.projectDir,
    has: (name) => existsSync(join(folders.projectDir, name)),
    async run(...commands) {
      const main = commands.map((command) => call('Bash', { command }));
      const run = await runOnClient({ ...folders, allowedTools: ['Bash'], main });
      return run.main.calls.map((made) => JSON.stringify(made));
    },
  };
}

const isBlocked = (result) => result.includes('Blocked by the bylaw');

describeClient('on the real client', () => {
  test('path rules stop the commands that name their files', async () => {
    // The exceptions keep both rules out of permissions.deny, so only the guard can stop these.
    const files = {
      tools: ['Read(**/.env*)', 'Edit(gen/**)'],
      except: ['Read(**/.env.example)', 'Edit(gen/keep)'],
      holders: 'none',
    };
    const project = installed(
      { capabilities: { files } },
      { 'project/.env': 'KEY=hidden', 'project/.env.example': 'KEY=shown', 'project/gen/a': '' },
    );
    const results = await project.run('f=.env; grep KEY $f', 'grep KEY .env.example', 'touch gen/b', 'touch gen/keep');
    expect(results.map(isBlocked)).toEqual([true, false, true, false]);
    expect(results.join()).not.toContain('hidden');
    expect(results[1]).toContain('shown');
    expect(['gen/b', 'gen/keep'].map(project.has)).toEqual([false, true]);
  });

  test('a branch check follows a switch in the line', async () => {
    const project = installed({ checks: { 'off-main': { tools: ['Edit(**)'], notBranch: '^main$' } } });
    execFileSync('git', ['init', '-q', '-b', 'main'], { cwd: project.folder });
    const results = await project.run('touch a', 'git switch -c topic && touch b');
    expect(results.map(isBlocked)).toEqual([true, false]);
    expect(['a', 'b'].map(project.has)).toEqual([false, true]);
  });

  test("group:forge-read, and the policy's own readers and wrappers, let only their commands through", async () => {
    const project = installed({
      shell: { wrappers: ['with-env'], readers: ['Bash(tool get *)'] },
      capabilities: {
        shell: { tools: ['group:shell'], except: ['group:inspect', 'group:forge-read'], holders: 'none' },
      },
    });
    const results = await project.run(
      'gh --version',
      'gh pr merge 1',
      'tool get a',
      'tool set a',
      'with-env ls',
      'with-env rm a',
    );
    expect(results.map(isBlocked)).toEqual([false, true, false, true, false, true]);
  });
});
