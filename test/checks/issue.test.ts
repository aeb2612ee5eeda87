import { execFile } from 'node:child_process';
import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveOnLoopback } from '../../src/verify/harness/loopback.ts';
import { payloadOf, registered } from '../clients/claude/run-guard.ts';
import { describeGitea, useGitea } from '../forge/gitea.ts';
import { call, describeClient, runOnClient, spawnAgent } from '../support/client.ts';
import { git } from '../support/project.ts';
import { checked } from './support.ts';

const forge = { kind: 'gitea', urlEnv: 'FORGEJO_URL', tokenEnv: 'FORGEJO_TOKEN' };
const CHECKS = { issue: { tools: ['Edit(**)'], agents: ['dev'], issue: 'open' } };

function checkout(remote, env, branch = 'main') {
  const space = checked(CHECKS, { rest: { forge }, env, branch });
  git(space.cwd, 'remote', 'add', 'origin', remote);
  function edit(on = branch, moreEnv = {}) {
    git(space.cwd, 'switch', '-qC', on);
    return space.before('dev', 'Write', { file_path: space.path('a.ts') }, {}, moreEnv);
  }
  return { ...space, edit };
}

test('a forge that cannot be asked denies, and the message says why', async () => {
  const closed = await serveOnLoopback(() => {});
  closed.close();
  const space = checkout(`${closed.url}/team/app.git`, { FORGEJO_URL: closed.url, FORGEJO_TOKEN: 'secret' }, '7-login');
  expect(space.edit()).toMatch(/#7 could not be looked up\. The forge at .* did not answer .*ECONNREFUSED/);
  expect(space.edit('7-login', { FORGEJO_TOKEN: '' })).toContain('FORGEJO_TOKEN is not set');
  expect(space.edit('login')).toContain('the branch must be named after an issue');
  git(space.cwd, 'remote', 'remove', 'origin');
  expect(space.edit()).toContain("no remote on the policy's forge");
  expect(space.before('qa', 'Write', { file_path: space.path('a.ts') })).toBeUndefined();
});

describeGitea('on a real Gitea', () => {
  const gitea = useGitea();
  const remoteOf = ({ name }) => `${gitea.url}/${name.owner}/${name.repo}.git`;
  const setState = (app, number, state) => gitea.api('PATCH', `${app.path}/issues/${number}`, { state });

  test('dev edits on the branch of an open issue, and not on that of a closed or missing one', async () => {
    const app = await gitea.repository({ labels: [], isPrivate: true });
    const [open, closed, pull] = [await app.issue(), await app.issue(), await app.pull('work')];
    await setState(app, closed, 'closed');
    const space = checkout(remoteOf(app), gitea.env);
    expect(space.edit(`${open}-login`, { FORGEJO_TOKEN: 'wrong' })).toContain('refused the credentials');
    expect(space.edit(`${open}-login`)).toBeUndefined();
    expect(space.edit(`${closed}-login`)).toContain(`${app.name.repo}#${closed} is closed`);
    expect(space.edit('99-login')).toContain('#99 does not exist');
    expect(space.edit(`${pull.number}-login`)).toContain('is a pull request');
    await setState(app, closed, 'open');
    expect(space.edit(`fix/${closed}-login`)).toBeUndefined();

    // A fork's issues are upstream.
    const fork = checkout(remoteOf(await gitea.repository({ labels: [] })), gitea.env, `${open}-login`);
    expect(fork.edit()).toContain('does not exist');
    git(fork.cwd, 'remote', 'add', 'upstream', `git@127.0.0.1:${app.name.owner}/${app.name.repo}.git`);
    expect(fork.edit()).toBeUndefined();
  });

  test('a hundred edits make one request, and an old answer is not trusted', { timeout: 300_000 }, async () => {
    const app = await gitea.repository({ labels: [] });
    const issue = await app.issue();
    const requests = [];
    const counter = await serveOnLoopback(async ({ url, headers: { authorization } }, _body, response) => {
      requests.push(url);
      const reply = await fetch(gitea.url + url, { headers: { authorization } });
      response.writeHead(reply.status).end(await reply.text());
    });
    const { configDir, cwd, path } = checkout(remoteOf(app), {}, `${issue}-login`);
    const env = { ...gitea.env, FORGEJO_URL: counter.url, PATH: process.env.PATH, CLAUDE_CONFIG_DIR: configDir };
    const [command] = registered(configDir, 'PreToolUse', 'Write');
    // Not the synchronous call of the other tests, since this process has to answer meanwhile.
    const edit = (name) =>
      new Promise((resolve) => {
        const payload = payloadOf({ agentType: 'dev', tool: 'Write', input: { file_path: path(name) }, cwd });
        execFile('/bin/sh', ['-c', command], { env }, (error) => resolve(error?.code ?? 0)).stdin.end(payload);
      });
    for (let index = 0; index < 100; index += 1) expect(await edit(`${index}.ts`)).toBe(0);
    expect(requests).toEqual([`/api/v1${app.path}/issues/${issue}`]);

    await setState(app, issue, 'closed');
    const folder = join(configDir, '.bylaw/checks/v1');
    const sixMinutesAgo = Date.now() / 1000 - 360;
    for (const name of readdirSync(folder)) utimesSync(join(folder, name), sixMinutesAgo, sixMinutesAgo);
    expect([await edit('late.ts'), requests.length]).toEqual([2, 2]);
    counter.close();
  });

  describeClient('and Claude Code', () => {
    test("dev's file is written only on the open issue's branch", async () => {
      const app = await gitea.repository({ labels: [] });
      const [open, closed] = [await app.issue(), await app.issue()];
      await setState(app, closed, 'closed');
      const { configDir, cwd, path } = checkout(remoteOf(app), {});
      const numbers = [open, closed, 99];
      await runOnClient({
        configDir,
        projectDir: cwd,
        env: gitea.env,
        allowedTools: ['Agent', 'Bash', 'Write'],
        main: [spawnAgent('dev')],
        subagent: numbers.flatMap((number) => [
          call('Bash', { command: `git switch -c ${number}-login` }),
          call('Write', { file_path: path(`${number}.ts`), content: 'Text.' }),
        ]),
      });
      expect(numbers.map((number) => existsSync(path(`${number}.ts`)))).toEqual([true, false, false]);
    });
  });
});
