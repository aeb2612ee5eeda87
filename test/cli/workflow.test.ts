// Runs the steps of the workflow in docs/review.md as a runner would, in a fresh clone.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { serveOnLoopback } from '../../src/verify/harness/loopback.ts';
import { describeGitea, OWNER, useGitea } from '../forge/gitea.ts';
import { bylaw, CLI, git, ROOT, repository, scratch, writeFiles } from '../support/project.ts';

const page = readFileSync(join(ROOT, 'docs/review.md'), 'utf8');
const { steps } = parse(/^```yaml\n(name: policy[\s\S]*?)^```/m.exec(page)[1]).jobs.policy;

/** Every expression of the workflow. One that is missing here fails the test. */
const EXPRESSIONS = {
  'github.token': ({ token }) => token,
  'github.event.pull_request.number': ({ number }) => number,
  'github.event.pull_request.head.repo.full_name == github.repository': ({ isFork }) => !isFork,
  "!contains(github.event.pull_request.labels.*.name, 'widening-approved')": ({ labels = [] }) =>
    !labels.includes('widening-approved'),
};

const evaluate = (expression: string, event) => EXPRESSIONS[expression.replace(/^\$\{\{ | \}\}$/g, '')](event);

/** GitHub checks out the merge of a pull request, and Forgejo its head. */
function checkOut({ remote, isMerged }) {
  const cwd = scratch();
  git(cwd, 'clone', '-q', remote, '.');
  git(cwd, 'checkout', '-q', '--detach', isMerged ? 'origin/main' : 'origin/topic');
  if (isMerged) git(cwd, 'merge', '-q', '--no-ff', 'origin/topic', '-m', 'Merge');
  // In place of `npm ci`.
  writeFiles(cwd, { 'node_modules/.bin/bylaw': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
  return cwd;
}

/** Gives the step that failed, if any, with its output. */
async function runJob(event) {
  const cwd = checkOut(event);
  const home = scratch({ env: '', summary: '' });
  const read = (name) => readFileSync(join(home, name), 'utf8');
  for (const step of steps.filter(({ run }) => run !== undefined && run !== 'npm ci')) {
    if (step.if !== undefined && !evaluate(step.if, event)) continue;
    const env = {
      PATH: process.env.PATH,
      TMPDIR: process.env.TMPDIR,
      HOME: home,
      CLAUDE_CONFIG_DIR: join(home, 'claude'),
      PI_CODING_AGENT_DIR: join(home, 'pi'),
      BYLAW_MANAGED_DIR: join(home, 'managed'),
      GITHUB_API_URL: event.api,
      GITHUB_REPOSITORY: event.repository,
      GITHUB_BASE_REF: 'main',
      GITHUB_ENV: join(home, 'env'),
      GITHUB_STEP_SUMMARY: join(home, 'summary'),
      ...Object.fromEntries([...read('env').matchAll(/^(\w+)=(.*)/gm)].map(([, name, value]) => [name, value])),
      ...Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, evaluate(value, event)])),
    };
    try {
      await promisify(execFile)('bash', ['-e', '-c', step.run], { cwd, env });
    } catch ({ stdout, stderr }) {
      return { failed: step.name ?? step.run, output: stdout + stderr, summary: read('summary') };
    }
  }
  return { failed: undefined, output: '', summary: read('summary') };
}

const capabilities = { fetch: { tools: ['WebFetch'] } };
const POLICY = {
  version: 1,
  name: 'app',
  scope: 'project',
  capabilities,
  tests: [{ agent: 'main', tool: 'WebFetch', expect: 'allow' }],
};
const WIDER = { others: { can: ['fetch'] } };

function commitPolicy(cwd: string, more = {}) {
  writeFiles(cwd, { 'policy.yaml': JSON.stringify({ ...POLICY, ...more }, null, 1) });
  for (const command of ['gen', 'apply']) expect(bylaw([command], { cwd }).status).toBe(0);
  git(cwd, 'add', '-A');
  git(cwd, 'commit', '-q', '-m', 'Change the policy');
}

/** A repository with the policy on main, and the branch `topic` checked out. */
function project() {
  const cwd = repository(scratch());
  commitPolicy(cwd);
  git(cwd, 'checkout', '-q', '-b', 'topic');
  return cwd;
}

describeGitea('the workflow, on a real Gitea', () => {
  const gitea = useGitea();

  test('a second push updates the one comment, and a widening fails until it is approved', async () => {
    const token = await gitea.token(['write:issue', 'write:repository']);
    const { name, path, comments } = await gitea.repository({ labels: [] });
    const remote = `${gitea.url.replace('//', `//${OWNER}:${token}@`)}/${OWNER}/${name.repo}.git`;
    const cwd = project();
    commitPolicy(cwd, { capabilities: { ...capabilities, search: { tools: ['WebSearch'] } } });
    git(cwd, 'push', '-q', '--force', remote, 'main', 'topic');
    const { number } = await gitea.api('POST', `${path}/pulls`, { title: 'Rules', head: 'topic', base: 'main' });
    const event = { remote, token, number, api: `${gitea.url}/api/v1`, repository: `${OWNER}/${name.repo}` };

    expect(await runJob(event)).toMatchObject({ failed: undefined, output: '' });
    expect(await comments(number)).toEqual([expect.stringContaining('### Narrowings')]);

    // From the same account, as another job's comment would be.
    const other = 'Coverage is fine.\n> <!-- bylaw diff -->';
    await gitea.api('POST', `${path}/issues/${number}/comments`, { body: other });
    commitPolicy(cwd, WIDER);
    git(cwd, 'push', '-q', remote, 'topic');
    const refused = await runJob(event);
    expect(refused).toMatchObject({ failed: 'Refuse a widening', output: expect.stringMatching(/^::error .*fetch/) });
    expect(await comments(number)).toEqual([`<!-- bylaw diff -->\n${refused.summary}`, other]);
    expect(refused.summary).toContain('### Widenings');
    expect(await runJob({ ...event, labels: ['widening-approved'] })).toMatchObject({ failed: undefined });
    expect(await comments(number)).toHaveLength(2);
  }, 240_000);
});

test("it finds its comment on a later page of GitHub's list", async () => {
  const writes = [];
  const server = await serveOnLoopback((request, _body, response) => {
    if (request.method !== 'GET') writes.push(`${request.method} ${request.url}`);
    const isFirst = !request.url.includes('page=2');
    if (isFirst) response.setHeader('link', `<${server.url}${request.url}?page=2>; rel="next"`);
    response.end(JSON.stringify([isFirst ? { id: 1, body: 'Nice.' } : { id: 2, body: '<!-- bylaw diff -->\nOld' }]));
  });
  onTestFinished(server.close);
  const event = { remote: project(), token: 'dummy', number: 7, api: server.url, repository: 'acme/app' };
  expect(await runJob(event)).toMatchObject({ failed: undefined });
  expect(writes).toEqual(['PATCH /repos/acme/app/issues/comments/2']);
}, 120_000);

test("a fork's branch that is behind its base passes with no widening and no comment, merged or not", async () => {
  const remote = project();
  writeFiles(remote, { 'notes.md': 'Text.\n' });
  git(remote, 'add', '-A');
  git(remote, 'commit', '-q', '-m', 'Add notes');
  git(remote, 'checkout', '-q', 'main');
  commitPolicy(remote, { capabilities: { ...capabilities, search: { tools: ['WebSearch'] } } });
  for (const isMerged of [false, true]) {
    const job = await runJob({ remote, isMerged, isFork: true });
    expect(job).toMatchObject({ failed: undefined, summary: expect.stringContaining('no change in effect') });
  }
  git(remote, 'checkout', '-q', 'topic');
  expect(bylaw(['diff', 'main', '--fail-on', 'widening'], { cwd: remote }).status).toBe(1);
}, 120_000);

test('disableAllHooks in the committed .claude fails the job', async () => {
  const remote = project();
  const settings = JSON.parse(readFileSync(join(remote, '.claude/settings.json'), 'utf8'));
  writeFiles(remote, { '.claude/settings.json': JSON.stringify({ ...settings, disableAllHooks: true }) });
  git(remote, 'commit', '-q', '-a', '-m', 'Switch hooks off');
  expect(await runJob({ remote, isFork: true })).toMatchObject({
    failed: expect.stringContaining('drift'),
    output: expect.stringMatching(/^::error file=\.claude\/settings\.json,.*disableAllHooks/),
  });
}, 120_000);

test('the comment does not stay on an earlier push when a check fails', async () => {
  const bodies = [];
  const server = await serveOnLoopback((request, body, response) => {
    if (request.method !== 'GET') bodies.push(JSON.parse(body).body);
    response.end('[]');
  });
  onTestFinished(server.close);
  const remote = project();
  const event = { remote, token: 'dummy', number: 7, api: server.url, repository: 'acme/app' };
  for (const more of [WIDER, { agnets: {} }]) {
    writeFiles(remote, { 'policy.yaml': JSON.stringify({ ...POLICY, ...more }) });
    git(remote, 'commit', '-q', '-a', '-m', 'Change the policy, and forget gen');
    expect(await runJob(event)).toMatchObject({
      failed: expect.stringContaining('gen --check'),
      output: expect.stringMatching(/^::error /m),
    });
  }
  expect(bodies).toEqual([expect.stringContaining('gains fetch'), expect.stringContaining('cannot be listed')]);
}, 120_000);

test('a pull request that repairs a broken policy passes once it is approved', async () => {
  const remote = repository(scratch({ 'policy.yaml': 'version: 1\nagnets: {}\n' }));
  git(remote, 'checkout', '-q', '-b', 'topic');
  commitPolicy(remote);
  expect(await runJob({ remote, isFork: true })).toMatchObject({ failed: 'Refuse a widening' });
  expect(await runJob({ remote, isFork: true, labels: ['widening-approved'] })).toMatchObject({ failed: undefined });
}, 120_000);
