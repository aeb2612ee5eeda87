import { beforeAll, expect, test } from 'vitest';
import { describeGitea, OWNER, PASSWORD, useGitea } from './gitea.ts';
import { blocks, expectDone, expectError, installHooks, payloadFor, runHook, STATUSES } from './hooks.ts';

describeGitea('on a real Gitea', () => {
  const gitea = useGitea();
  const hooks = installHooks();
  let app: Awaited<ReturnType<typeof gitea.repository>>;
  beforeAll(async () => {
    app = await gitea.repository();
  });

  const fire = (name, input, { env, folder = hooks, repo = app, ...rest } = {}) =>
    runHook(folder, name, payloadFor(name, { ...repo.name, ...input }, rest), { ...gitea.env, ...env });

  async function work(repo = app, labels = ['status:qa', 'type:bug']) {
    const issue = await repo.issue(labels);
    return { issue, pull: await repo.pull(`${issue}-fix-login`) };
  }

  test.each(['forgejo', 'gitea'])('as %s, an issue goes through every status and keeps its type', async (kind) => {
    const folder = installHooks({ kind });
    const { issue, pull } = await work(app, ['type:bug']);
    const review = (body) => fire('verdict', { pr_number: pull.number, body }, { folder, agent: 'qa' });

    expectDone(await fire('branch', { title: 'Fix' }, { folder, response: blocks({ issue_number: issue }) }));
    expect(await app.labels(issue)).toEqual(['status:in-progress', 'type:bug']);
    expectDone(await fire('pr', {}, { folder, response: JSON.stringify(pull) }), 'removed status:in-progress');
    expect(await app.labels(issue)).toEqual(['status:qa', 'type:bug']);
    expectDone(await review('No test.\r\n\r\n### VERDICT: NOT APPROVED'));
    expect(await app.labels(issue)).toEqual(['status:needs-fix', 'type:bug']);
    expectDone(await review('Keeps {{url}}, $& and "é".\n### VERDICT: APPROVED'));
    expect(await app.labels(issue)).toEqual(['status:approved', 'type:bug']);

    expect(await app.comments(issue)).toEqual([
      `PR #${pull.number} submitted: ${pull.html_url}`,
      `PR #${pull.number} needs fixes.\n\nNo test.\r\n\r\n### VERDICT: NOT APPROVED`,
      `PR #${pull.number} approved.\n\nKeeps {{url}}, $& and "é".\n### VERDICT: APPROVED`,
    ]);
    expect(await app.labels(pull.number)).toEqual([]);
  });

  test('dev cannot approve its own work, and a quoted or fenced verdict is none', async () => {
    const { issue, pull } = await work();
    const review = (agent, body) => fire('verdict', { pr_number: pull.number, body }, { agent });
    expectError(await review('dev', '### VERDICT: APPROVED'), 'counts from qa or main, not from dev');
    expect(await review('qa', '> ### VERDICT: APPROVED')).toEqual({});
    expect(await review('qa', '```\n### VERDICT: APPROVED\n```')).toEqual({});
    expect([await app.labels(issue), await app.comments(issue)]).toEqual([['status:qa', 'type:bug'], []]);
    expectDone(await review('qa', '### VERDICT: APPROVED'));
    expect(await app.labels(issue)).toEqual(['status:approved', 'type:bug']);
  });

  test('a deleted branch still finds its issue', async () => {
    const { issue, pull } = await work();
    await gitea.api('DELETE', `${app.path}/branches/${pull.head.ref}`);
    expect((await gitea.api('GET', `${app.path}/pulls/${pull.number}`)).head.ref).toMatch(/^refs\/pull\//);
    expectDone(await fire('verdict', { pr_number: pull.number, body: 'VERDICT: APPROVED' }));
    expect(await app.labels(issue)).toEqual(['status:approved', 'type:bug']);
  });

  test('the description counts when the branch names no issue', async () => {
    const orphan = await app.pull('tidy-up');
    expectError(await fire('pr', { pr_number: orphan.number }), /No issue was found.*Closes #42/);
    expectError(await fire('branch', { issue_number: orphan.number }), 'is a pull request, not an issue');
    for (const branch of ['login', '9999-is-no-issue', `${orphan.number}-is-a-pull`]) {
      const issue = await app.issue();
      expectDone(await fire('pr', { pr_number: (await app.pull(branch, `Closes #${issue}`)).number }));
      expect(await app.labels(issue)).toEqual(['status:qa']);
    }
    expect(await app.labels(orphan.number)).toEqual([]);
  });

  test('the issues that the description closes all move, and the one that the branch seems to name does not', async () => {
    const issues = [await app.issue(), await app.issue(), await app.issue()];
    const pull = await app.pull(`${issues[0]}-way-merge`, `Closes #${issues[1]}, closes #${issues[2]}`);
    expectDone(await fire('pr', { pr_number: pull.number }));
    expect(await Promise.all(issues.map(app.labels))).toEqual([[], ['status:qa'], ['status:qa']]);
  });

  test('a label that does not exist leaves the old status, and the comment is still posted', async () => {
    const repo = await gitea.repository({ labels: ['status:in-progress', 'Status:QA'] });
    const { issue, pull } = await work(repo, ['status:in-progress']);
    const report = await fire('pr', { pr_number: pull.number }, { repo });
    expectError(report, /posted the comment\. Did not set status:qa .* has no label "status:qa"\. Create it/);
    expect(await repo.labels(issue)).toEqual(['status:in-progress']);
    expect(await repo.comments(issue)).toHaveLength(1);
  });

  test("an organisation's labels are set and removed", async () => {
    await gitea.api('POST', '/orgs', { username: 'acme' });
    for (const name of STATUSES) await gitea.api('POST', '/orgs/acme/labels', { name, color: '#00aabb' });
    const repo = await gitea.repository({ org: 'acme', labels: ['type:bug'] });
    const issue = await repo.issue(['status:qa', 'status:approved', 'type:bug']);
    expectDone(await fire('branch', { issue_number: issue }, { repo }));
    expect(await repo.labels(issue)).toEqual(['status:in-progress', 'type:bug']);
  });

  test('a user name and password work too', async () => {
    const folder = installHooks({
      urlEnv: undefined,
      url: `${gitea.url}/`,
      tokenEnv: undefined,
      userEnv: 'U',
      passwordEnv: 'P',
    });
    const issue = await app.issue();
    expectError(await fire('branch', { issue }, { folder, env: { U: OWNER, P: 'wrong' } }), /401.*in U and P/);
    expectDone(await fire('branch', { issue }, { folder, env: { U: OWNER, P: PASSWORD } }));
    expect(await app.labels(issue)).toEqual(['status:in-progress']);
  });

  test('each error says what was not done and how to fix it', async () => {
    const { issue, pull } = await work(app, ['status:in-progress']);
    const submit = (token, input) =>
      fire('pr', { pr_number: pull.number, ...input }, { env: token && { FORGEJO_TOKEN: token } });
    const notDone = 'Did not set status:qa or post the comment on the issue';

    const revoked = '0123456789abcdef0123456789abcdef01234567';
    const refused = await submit(revoked);
    expectError(refused, new RegExp(`${notDone}.* 401.*credentials in FORGEJO_TOKEN`));
    expect(refused.model).not.toContain(revoked);
    expectError(await submit(await gitea.token(['write:issue'])), /403.*write:issue and read:repository/);
    expectError(await submit(await gitea.token(['read:issue', 'read:repository'])), /Did not set status:qa .*403/);
    expectError(await submit(undefined, { repo: 'no-such' }), /404.*Check the number, the repository's name/);
    expectError(await submit(undefined, { pr_number: 9999 }), '404');
    expect([await app.labels(issue), await app.comments(issue)]).toEqual([['status:in-progress'], []]);
  });

  test('a renamed repository is reported with its new name', async () => {
    const repo = await gitea.repository();
    const issue = await repo.issue();
    await gitea.api('PATCH', repo.path, { name: 'renamed' });
    expectError(await fire('branch', { issue }, { repo }), /Did not set .* 301.*tester\/renamed.*use its new name/);
    expect(await repo.labels(issue)).toEqual([]);
    expectDone(await fire('branch', { issue, repo: 'renamed' }, { repo }));
  });

  test('with 70 labels, 50 rounds of concurrent hooks leave one status and lose no other label', async () => {
    const areas = Array.from({ length: 66 }, (_, index) => `area:${index}`);
    const repo = await gitea.repository({ labels: [...areas, ...STATUSES] });
    const { issue, pull } = await work(repo, []);
    for (let round = 0; round < 50; round += 1) {
      const body = round % 2 ? 'VERDICT: APPROVED' : 'VERDICT: NOT APPROVED';
      const running = Promise.all([
        fire('pr', { pr_number: pull.number }, { repo }),
        fire('verdict', { pr_number: pull.number, body }, { repo }),
      ]);
      // Spread over the time that the hooks take, so that some rounds land between their requests.
      await new Promise((resolve) => setTimeout(resolve, round * 4));
      await repo.addLabels(issue, [areas[round]]);
      for (const report of await running) expectDone(report);
      const labels = await repo.labels(issue);
      expect(labels.filter((name) => STATUSES.includes(name))).toHaveLength(1);
      expect(labels.filter((name) => !STATUSES.includes(name))).toEqual(areas.slice(0, round + 1).sort());
    }
    expect(await repo.comments(issue)).toHaveLength(100);
  }, 300_000);
});
