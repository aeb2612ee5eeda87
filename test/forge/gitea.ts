// A throwaway Gitea on loopback, for the tests that need a real forge.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, chownSync, copyFileSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, vi } from 'vitest';
import { serveOnLoopback } from '../../src/verify/harness/loopback.ts';
import { ROOT, writeFiles } from '../support/project.ts';
import { STATUSES } from './hooks.ts';

export const OWNER = 'tester';
export const PASSWORD = 'pass:wörd 1234';

function installedGitea() {
  const cache = join(ROOT, '.cache');
  const folders = existsSync(cache) ? readdirSync(cache).filter((name) => name.startsWith('gitea-')) : [];
  return folders.map((name) => join(cache, name, 'bin/gitea')).findLast(existsSync);
}

const giteaBin = process.env.GITEA_BIN || installedGitea();
if (giteaBin === undefined) {
  process.stderr.write('The tests on a real Gitea were SKIPPED. Run .ci/install-gitea.sh, or set GITEA_BIN.\n');
}

export const describeGitea = describe.skipIf(giteaBin === undefined);

const settings = (folder: string, port: string) => `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 10000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
`;

/** Gitea refuses root. Its stand-in, nobody, can reach neither the tests' TMPDIR nor, perhaps, the checkout. */
function prepare(port: string) {
  const isRoot = process.getuid() === 0;
  const folder = mkdtempSync(join(isRoot ? '/tmp' : tmpdir(), 'bylaw-gitea-'));
  writeFiles(folder, { 'custom/conf/app.ini': settings(folder, port) });
  const env = { PATH: process.env.PATH, HOME: folder, GITEA_WORK_DIR: folder, USER: userInfo().username };
  if (!isRoot) return { folder, bin: giteaBin, options: { cwd: folder, env } };
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  const bin = join(folder, 'gitea');
  copyFileSync(giteaBin, bin);
  chmodSync(bin, 0o755);
  for (const path of ['', ...readdirSync(folder, { recursive: true })]) chownSync(join(folder, path), uid, gid);
  return { folder, bin, options: { cwd: folder, uid, gid, env: { ...env, PATH: '/usr/bin:/bin', USER: 'nobody' } } };
}

/** Starts a server before the tests of the enclosing `describe`, and stops it after them. */
export function useGitea() {
  let stop = async () => {};
  let repositories = 0;
  let adminToken = '';

  async function api(method: string, path: string, body?: object, authorization = `token ${adminToken}`) {
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(`${gitea.url}/api/v1${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text === '' ? undefined : JSON.parse(text);
  }

  async function token(scopes: string[], user = OWNER) {
    const basic = `Basic ${Buffer.from(`${user}:${PASSWORD}`).toString('base64')}`;
    return (await api('POST', `/users/${user}/tokens`, { name: scopes.join(), scopes }, basic)).sha1;
  }

  async function repository({ labels = [...STATUSES, 'type:bug'], org = '', isPrivate = false } = {}) {
    repositories += 1;
    const name = { owner: org || OWNER, repo: `app-${repositories}` };
    const path = `/repos/${name.owner}/${name.repo}`;
    await api('POST', org ? `/orgs/${org}/repos` : '/user/repos', {
      name: name.repo,
      auto_init: true,
      private: isPrivate,
    });
    for (const label of labels) await api('POST', `${path}/labels`, { name: label, color: '#00aabb' });
    const addLabels = (number: number, names: string[]) =>
      api('POST', `${path}/issues/${number}/labels`, { labels: names });
    return {
      name,
      path,
      addLabels,
      async issue(names: string[] = []) {
        const { number } = await api('POST', `${path}/issues`, { title: 'Fix the login' });
        if (names.length > 0) await addLabels(number, names);
        return number;
      },
      async pull(branch: string, body = '') {
        await api('POST', `${path}/branches`, { new_branch_name: branch });
        return api('POST', `${path}/pulls`, { title: 'Fix', head: branch, base: 'main', body });
      },
      labels: async (number: number) =>
        (await api('GET', `${path}/issues/${number}/labels`)).map((label) => label.name).sort(),
      comments: async (number: number) =>
        (await api('GET', `${path}/issues/${number}/comments`)).map((comment) => comment.body),
    };
  }

  const gitea = { url: '', env: {}, api, token, repository };

  beforeAll(async () => {
    const placeholder = await serveOnLoopback(() => {});
    placeholder.close();
    gitea.url = placeholder.url;
    const { folder, bin, options } = prepare(new URL(gitea.url).port);
    const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    stop = async () => remove();
    const user = ['--username', OWNER, '--password', PASSWORD, '--email', 'tester@example.invalid'];
    execFileSync(bin, ['migrate'], options);
    execFileSync(bin, ['admin', 'user', 'create', ...user, '--admin', '--must-change-password=false'], options);

    // In a process group of its own, so that its git processes end with it.
    const server = spawn(bin, ['web'], { ...options, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
    const exited = once(server, 'exit');
    let log = '';
    for (const stream of [server.stdout, server.stderr]) {
      stream.on('data', (data) => {
        log += data;
      });
    }
    stop = async () => {
      if (server.exitCode === null) process.kill(-server.pid, 'SIGKILL');
      await exited;
      remove();
    };
    adminToken = await vi.waitFor(
      () => {
        if (!log.includes('Starting new Web server')) throw new Error(`Gitea did not start:\n${log}`);
        return token(['all']);
      },
      { timeout: 60_000, interval: 100 },
    );
    // The smallest scopes that the docs name.
    gitea.env = { FORGEJO_URL: gitea.url, FORGEJO_TOKEN: await token(['write:issue', 'read:repository']) };
  });
  afterAll(() => stop());
  return gitea;
}
