import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/project.ts';
import { blocks, expectDone, expectError, installHooks, payloadFor, runHook, TRANSITIONS } from './hooks.ts';
import { APP, standIn, TOKEN } from './stand-in.ts';

const hooks = installHooks();
const PULL = { ...APP, pr_number: 7 };
const COMMENT = 'POST /issues/42/comments';
const LABEL = 'POST /issues/42/labels';
const submit = (forge, env = {}) => runHook(hooks, 'pr', payloadFor('pr', PULL), { ...forge.env, ...env });
const tries = (forge, action) => forge.requests.filter((request) => request === action).length;

/** Answers one action with each of `answers` in turn, and then as usual. */
const failing = (wanted, answers) => (action) => (action === wanted ? answers.shift() : undefined);

describe('retries', () => {
  test('a label is tried again after a passing failure', async () => {
    const forge = await standIn('forgejo', { intercept: failing(LABEL, [[502], 'drop']) });
    expectDone(await submit(forge));
    expect(forge.attached).toEqual(['type:bug', 'status:qa']);
  });

  test('there are three tries at most, and the old status stays', async () => {
    const forge = await standIn('forgejo', { intercept: failing(LABEL, Array(9).fill([503])) });
    expectError(await submit(forge), /Did not set status:qa .* 503/);
    expect([tries(forge, LABEL), forge.attached]).toEqual([3, ['type:bug', 'status:in-progress']]);
  });

  test.concurrent.for([
    [429, () => '2'],
    [403, () => '2'],
    [503, () => new Date(Date.now() + 3000).toUTCString()],
  ])('a %i with Retry-After is waited for', async ([status, value], { onTestFinished }) => {
    const times = [];
    const intercept = (action) =>
      action === LABEL && times.push(Date.now()) === 1 ? [status, {}, { 'retry-after': value() }] : undefined;
    expectDone(await submit(await standIn('forgejo', { intercept, finished: onTestFinished })));
    expect(times[1] - times[0]).toBeGreaterThan(1900);
  });

  test('after a long Retry-After nothing more is sent', async () => {
    const forge = await standIn('forgejo', { intercept: failing(LABEL, [[429, {}, { 'retry-after': '60' }]]) });
    expectError(await submit(forge), /Did not set status:qa .* next 60 s.* Did not post the comment/);
    expect([tries(forge, LABEL), tries(forge, COMMENT)]).toEqual([1, 0]);
  });

  test('a comment that was turned away is sent again', async () => {
    const forge = await standIn('forgejo', { intercept: failing(COMMENT, [[429]]) });
    expectDone(await submit(forge));
    expect(forge.comments).toHaveLength(1);
  });

  test.concurrent.for([[[502]], ['drop'], ['hang']])(
    'a comment that may have arrived is never sent again (%j)',
    async ([answer], { onTestFinished }) => {
      const intercept = (action, serve) => (action === COMMENT ? serve() && answer : undefined);
      const forge = await standIn('forgejo', { intercept, finished: onTestFinished });
      expectError(await submit(forge), /set status:qa.* Did not post the comment.*may have arrived/);
      expect(forge.comments).toHaveLength(1);
    },
  );

  test.concurrent('a server that hangs is given up on', async ({ onTestFinished }) => {
    const forge = await standIn('forgejo', { intercept: failing(LABEL, ['hang', 'hang']), finished: onTestFinished });
    expectError(await submit(forge), /Did not set status:qa or post the comment .*timed out/);
    expect([tries(forge, LABEL), tries(forge, COMMENT)]).toEqual([2, 0]);
  });

  test('a server that is down is reported', async () => {
    const forge = await standIn('forgejo');
    forge.close();
    expectError(await submit(forge), /Did not set status:qa or post the comment.*ECONNREFUSED.*running/);
  });

  test.each(['GET /pulls/7', LABEL, COMMENT])('a login page in answer to %s is no success', async (action) => {
    const forge = await standIn('forgejo', { intercept: failing(action, [[200, '<html>Sign in</html>']]) });
    expectError(await submit(forge), 'does not answer as a forgejo server does');
  });
});

describe('credentials', () => {
  test.each([301, 302, 307, 308])('do not follow a %i', async (status) => {
    const other = await standIn('forgejo');
    const forge = await standIn('forgejo', { intercept: () => [status, '', { location: `${other.url}/moved` }] });
    expectError(await submit(forge), 'was not followed');
    expect(other.requests).toEqual([]);
  });

  test('do not go to an address in a result', async () => {
    const [forge, other] = [await standIn('forgejo'), await standIn('forgejo')];
    const response = blocks(`Opened ${other.url}/acme/app/pulls/7`);
    expectDone(await runHook(hooks, 'pr', payloadFor('pr', APP, { response }), forge.env));
    expect(other.requests).toEqual([]);
    expect(forge.comments).toEqual([`PR #7 submitted: ${forge.url}/acme/app/pull/7`]);
  });

  test('are cut out of what the server says', async () => {
    const forge = await standIn('forgejo', { intercept: () => [401, { message: `no token ${TOKEN}` }] });
    expectError(await submit(forge), '("no token [hidden]")');
  });

  test.each([
    [() => ({ FORGEJO_TOKEN: undefined }), 'FORGEJO_TOKEN is not set'],
    [() => ({ FORGEJO_URL: ' ' }), 'FORGEJO_URL is not set'],
    [() => ({ FORGEJO_TOKEN: `${TOKEN}\n${TOKEN}` }), 'FORGEJO_TOKEN contains more than a token'],
    [() => ({ FORGEJO_URL: TOKEN }), 'FORGEJO_URL is not an address'],
    [(url) => ({ FORGEJO_URL: url.replace('//', `//me:${TOKEN}@`) }), 'FORGEJO_URL contains credentials'],
  ])('that are absent or misplaced are reported, not shown (%#)', async (env, words) => {
    const forge = await standIn('forgejo');
    const report = await submit(forge, env(forge.url));
    expectError(report, words);
    expect(report.model).not.toContain(TOKEN);
    expect(forge.requests).toEqual([]);
  });
});

describe('a call', () => {
  test.each([
    ['whose result reports a failure', PULL, { response: blocks({ error: 'exists' }) }, 'reports a failure'],
    ['with a path for a name', { ...PULL, repo: '..' }, {}, 'is not a valid one'],
    ['without a number', APP, {}, 'set "fields.number"'],
  ])('%s sends nothing, and says so', async (_, input, rest, words) => {
    const forge = await standIn('forgejo');
    expectError(await runHook(hooks, 'pr', payloadFor('pr', input, rest), forge.env), words);
    expect(forge.requests).toEqual([]);
  });

  test.each([
    ['with no verdict', 'verdict', { ...PULL, body: 'Thanks!' }, {}],
    ['of another tool', 'pr', PULL, { tool_name: 'mcp__forgejo__submit_pr_draft' }],
    ['that failed', 'pr', PULL, { hook_event_name: 'PostToolUseFailure' }],
  ])('%s needs no credentials and gets no answer', async (_, name, input, rest) => {
    expect(await runHook(hooks, name, payloadFor(name, input, rest), {})).toEqual({});
  });

  test.each([
    [{ body: '### Verdict: approved ✅' }, 'exactly "### VERDICT: APPROVED" or "### VERDICT: NOT APPROVED"'],
    [{ text: '### VERDICT: APPROVED' }, 'set "fields.body"'],
  ])('that meant to give a verdict gets the reason why it gave none (%j)', async (input, words) => {
    expectError(await runHook(hooks, 'verdict', payloadFor('verdict', { ...PULL, ...input }), {}), words);
  });

  test('may use the names under "fields"', async () => {
    const fields = { repo: 'project', number: 'target.id', body: 'review.text' };
    const folder = installHooks({ transitions: { verdict: { ...TRANSITIONS.verdict, fields } } });
    const input = { project: 'acme/app', number: 1, target: { id: '7' }, review: { text: 'VERDICT: APPROVED' } };
    const forge = await standIn('forgejo');
    expectDone(await runHook(folder, 'verdict', payloadFor('verdict', input), forge.env));
    expect(forge.comments).toEqual(['PR #7 approved.\n\nVERDICT: APPROVED']);
  });
});

describe('the caller', () => {
  const folder = installHooks({}, { name: 'agency', targets: ['claude', 'plugin'] });
  test.each([
    [{}, true],
    [{ agent: 'qa' }, true],
    [{ agent: 'agency:qa' }, true],
    [{ agent_type: 'qa' }, true],
    [{ agent: 'dev' }, false],
    [{ agent_type: 'dev' }, false],
    [{ agent: 'other:qa' }, false],
    [{ agent: 'main' }, false],
    [{ agent: 'general-purpose' }, false],
  ])('%j may give a verdict: %s', async (caller, counts) => {
    const forge = await standIn('forgejo');
    const input = { ...PULL, body: 'VERDICT: APPROVED', agent_type: 'qa' };
    await runHook(folder, 'verdict', payloadFor('verdict', input, caller), forge.env);
    expect(forge.attached).toEqual(['type:bug', counts ? 'status:approved' : 'status:in-progress']);
  });
});

describe('a broken installation does not block', () => {
  test.each(['', 'not json', '[]', '{}', '{"tool_name":5}'])('with the payload %j', async (payload) => {
    expectError(await runHook(hooks, 'pr', payload, {}), 'Did not update the issue, because the payload');
  });

  test('without Node', async () => {
    expectError(await runHook(hooks, 'pr', payloadFor('pr', PULL), { PATH: scratch() }), 'Install Node 20');
  });

  test.each(['labels.cjs', 'labels.json'])('with %s emptied or missing', async (file) => {
    const folder = installHooks();
    for (const damage of [(path) => writeFileSync(path, ''), rmSync]) {
      damage(join(folder, file));
      expectError(await runHook(folder, 'pr', payloadFor('pr', PULL), {}), new RegExp(`${file}.*bylaw apply`));
    }
  });
});

describe('the lock', () => {
  test('keeps two hooks from removing the status of one another', async () => {
    // Without the lock, both labels are added before the pause ends, and each reply lists both.
    let pause: Promise<void> | undefined;
    const intercept = async (action, serve) => {
      if (action !== LABEL) return undefined;
      serve();
      pause ??= new Promise((resolve) => setTimeout(resolve, 1000));
      await pause;
      return [200, forge.attached.map((name) => ({ id: known.indexOf(name) + 1, name }))];
    };
    const known = ['status:qa', 'status:approved'];
    const forge = await standIn('forgejo', { intercept, known, attached: [] });
    const env = { ...forge.env, TMPDIR: scratch() };
    const approval = payloadFor('verdict', { ...PULL, body: 'VERDICT: APPROVED' });
    await Promise.all([submit(forge, env), runHook(hooks, 'verdict', approval, env)]);
    expect(forge.attached).toHaveLength(1);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });

  test.each(['has ended', 'is long overdue'])('is taken from a holder that %s', async (holder) => {
    const TMPDIR = scratch();
    let path = '';
    const intercept = (action) => {
      if (action === LABEL) path = join(TMPDIR, readdirSync(TMPDIR)[0]);
    };
    const forge = await standIn('forgejo', { intercept });
    await submit(forge, { TMPDIR });
    const ended = spawn('true');
    await once(ended, 'exit');
    path = path.replace(/\d+$/, String(holder === 'has ended' ? ended.pid : process.pid));
    writeFileSync(path, '');
    if (holder === 'is long overdue') utimesSync(path, 1, 1);
    expectDone(await submit(forge, { TMPDIR }));
    expect(readdirSync(TMPDIR)).toEqual([]);
  });

  test('is done without, with a warning, where none can be made', async () => {
    const forge = await standIn('forgejo');
    expectError(await submit(forge, { TMPDIR: join(scratch(), 'absent') }), 'No lock could be made');
    expect(forge.attached).toEqual(['type:bug', 'status:qa']);
  });
});
