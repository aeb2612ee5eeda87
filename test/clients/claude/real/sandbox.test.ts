// The reviewer of docs/sandbox.md on the real client, beside the main session as its unconfined control.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { CONNECT, listening, NEW_BWRAP } from '../../../sandbox/support.ts';
import { call, clientFolders, describeClient, runOnClient, spawnAgent } from '../../../support/client.ts';
import { compiled, git, install, ROOT, repository, scratch, snapshot } from '../../../support/project.ts';

const [, RECIPE] = /^## A reviewer that runs the tests$.*?^```yaml\n(.*?)^```/ms.exec(
  readFileSync(join(ROOT, 'docs/sandbox.md'), 'utf8'),
);
const S = '~/.claude/hooks/bylaw/sandboxed';

const TEST = `const fs = require('fs');
const home = process.env.HOME;
const gitDir = String(require('child_process').execSync('git rev-parse --git-dir')).trim();
for (const path of ['a.txt', 'coverage.txt', gitDir + '/written', home + '/written', home + '/.claude/written']) {
  fs.writeFileSync(path, 'by the test');
}
console.log('wrote ' + fs.readFileSync('coverage.txt'));`;

function project(overrides = {}) {
  const { home, projectDir } = clientFolders({
    'project/package.json': JSON.stringify({ scripts: { test: 'node test.cjs' } }),
    'project/test.cjs': TEST,
    'project/connect.cjs': CONNECT,
    'project/peek.cjs':
      "console.log(process.env.ANTHROPIC_API_KEY ? 'key' : 'no key'); console.log(require('fs').readFileSync('.e' + 'nv', 'utf8'));",
    'project/a.txt': 'tracked',
    'project/.gitignore': '.env\n',
    'project/.env': 'SECRET=1',
  });
  repository(projectDir);
  const output = compiled({ ...parse(RECIPE), ...overrides });
  const configDir = install(output, join(home, '.claude'));
  const env = { PATH: [dirname(NEW_BWRAP), process.env.PATH].join(':') };
  return {
    home,
    projectDir,
    configDir,
    output,
    run: (scenario) => runOnClient({ home, projectDir, configDir, env, ...scenario }),
  };
}

const bash = (command) => call('Bash', { command });
const results = ({ calls }) => calls.map(({ result }) => result);

/** Follows the last line of a denial, or the first example in the prompt, as a model would. */
const asTold =
  (pattern, text) =>
  ({ threads }) =>
    bash(pattern.exec(text(threads.at(-1)))[1]);
const fromDenial = asTold(/what is written:\n(.*)\n/, ({ calls }) => calls.at(-1).result);
const fromPrompt = asTold(/ {4}(\S*sandboxed"? npm test)/, ({ opening }) => opening);

describe.skipIf(!NEW_BWRAP)('a sandboxed reviewer', () => {
  describeClient('on the real client', () => {
    test('runs the tests and changes nothing, with no approval but the one rule of the recipe', async () => {
      const { home, projectDir, configDir, run } = project();
      const targets = [await listening(), await listening(join(home, 's'))];
      const commands = ['npm test', 'node peek.cjs', ...targets.map((target) => `node connect.cjs ${target}`)];
      const state = () => [
        snapshot(projectDir),
        snapshot(join(configDir, 'hooks')),
        ...[home, configDir].map((folder) => 'written' in snapshot(folder)),
      ];
      const before = state();

      const confined = await run({
        main: [spawnAgent('qa')],
        subagent: [
          bash('npm test'),
          fromDenial,
          ...commands.slice(1).map((command) => bash(`${S} ${command}`)),
          fromPrompt,
        ],
      });
      const [denied, tested, peeked, loopback, socket, prompted] = results(confined.subagents[0]);
      expect(denied).toContain(`\n${S} npm test\n`);
      expect([tested, prompted]).toEqual([expect.stringContaining('wrote by the test'), tested]);
      expect(peeked).toMatch(/no key.*EACCES|EACCES.*no key/s);
      expect(peeked).not.toContain('SECRET');
      expect([loopback, socket]).toEqual(['unreachable', 'unreachable']);
      expect(state()).toEqual(before);

      const control = await run({ main: commands.map(bash), allowedTools: ['Bash'] });
      expect(results(control.main)).toEqual([tested, 'key\nSECRET=1', 'reached', 'reached']);
      expect(git(projectDir, 'status', '--porcelain')).toContain('a.txt');
      expect(state().slice(2)).toEqual([true, true]);
    });

    test('needs approval without that rule, since bylaw approves nothing', async () => {
      const { subagents } = await project({ settings: {} }).run({ main: [spawnAgent('qa')], subagent: [fromPrompt] });
      expect(results(subagents[0])).toEqual([expect.stringMatching(/approval|permission/i)]);
    });

    test('finds the program by its prompt in a plugin, and from a worktree', async () => {
      const { agents, ...recipe } = parse(RECIPE);
      const policy = {
        ...recipe,
        name: 'team',
        targets: ['plugin'],
        settings: {},
        agents: { qa: { ...agents.qa, isolation: 'worktree' } },
      };
      const plugin = install(compiled(policy), scratch(), 'plugin');
      const { projectDir, run } = project({ extends: [], agents: {}, tests: [] });
      const { subagents } = await run({
        main: [spawnAgent('team:qa')],
        subagent: [fromPrompt, bash('pwd'), bash('git status --porcelain')],
        extraArgs: ['--plugin-dir', plugin],
        allowedTools: ['Bash'],
      });
      const [tested, folder, changed] = results(subagents[0]);
      expect(tested).toContain('wrote by the test');
      expect(folder).toContain(`${projectDir}/.claude/worktrees/`);
      expect(changed).not.toContain('.txt');
    });
  });
});
