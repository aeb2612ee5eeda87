import { describe, expect, test } from 'vitest';
import { apiRoot } from '../../src/forge/runtime/address.ts';
import { expectDone, expectError, installHooks, payloadFor, runHook, STATUSES } from './hooks.ts';
import { APP, standIn } from './stand-in.ts';

const hooks = { github: installHooks({ kind: 'github' }), forgejo: installHooks() };
const submit = (kind, { env }) => runHook(hooks[kind], 'pr', payloadFor('pr', { ...APP, pullNumber: 7 }), env);

test.each([
  ['github', 'https://github.com', 'https://api.github.com'],
  ['github', 'https://api.github.com/', 'https://api.github.com'],
  ['github', 'https://acme.ghe.com', 'https://api.acme.ghe.com'],
  ['github', 'https://git.example.com/', 'https://git.example.com/api/v3'],
  ['github', 'https://git.example.com/api/v3/', 'https://git.example.com/api/v3'],
  ['github', 'https://github.com.example.com', 'https://github.com.example.com/api/v3'],
  ['forgejo', 'HTTPS://Example.com:3000/git//', 'https://example.com:3000/git/api/v1'],
  ['gitea', 'http://example.com/api/v1', 'http://example.com/api/v1'],
])('the API of %s at %s is %s', (kind, address, api) => {
  expect(apiRoot(kind, address)).toBe(api);
});

describe('GitHub', () => {
  test('removes a label by its name', async () => {
    const forge = await standIn('github');
    expectDone(await submit('github', forge));
    expect(forge.attached).toEqual(['type:bug', 'status:qa']);
    expect(forge.requests).toContain('DELETE /issues/42/labels/status%3Ain-progress');
    expect(forge.comments).toEqual([`PR #7 submitted: ${forge.url}/acme/app/pull/7`]);
  });

  test('finds statuses on every page, in any letter case and with any characters', async () => {
    const areas = Array.from({ length: 120 }, (_, index) => `area:${index}`);
    const old = 'Status: 50% / done?';
    const forge = await standIn('github', { known: [...areas, old, 'STATUS:QA'], attached: [...areas, old] });
    expectDone(await submit('github', forge));
    expect(forge.attached).toEqual([...areas, 'STATUS:QA']);
  });

  test('a status that someone else removed first is not an error', async () => {
    const intercept = (action, serve) => void (action.startsWith('DELETE') && serve());
    const forge = await standIn('github', { intercept });
    expectDone(await submit('github', forge));
    expect(forge.attached).toEqual(['type:bug', 'status:qa']);
  });

  test('a review at the length limit is still mirrored', async () => {
    const forge = await standIn('github');
    const body = '### VERDICT: APPROVED\n'.padEnd(65_536, 'x');
    expectDone(
      await runHook(hooks.github, 'verdict', payloadFor('verdict', { ...APP, issue_number: 7, body }), forge.env),
    );
    expect(forge.comments[0]).toMatch(/^PR #7 approved.*x…$/s);
  });

  test('a policy of the wrong kind is reported', async () => {
    const forge = await standIn('github');
    expectError(await submit('forgejo', { env: forge.env }), 'Did not set status:qa');
    expect(forge.attached).toEqual(['type:bug', 'status:in-progress']);
  });
});

describe('Forgejo', () => {
  test('works below a sub-path', async () => {
    const forge = await standIn('forgejo', { subPath: '/git' });
    expectDone(await submit('forgejo', { env: { ...forge.env, FORGEJO_URL: `${forge.url}/git/\r\n` } }));
    expect(forge.attached).toEqual(['type:bug', 'status:qa']);
  });

  test.each([[['1']], [[]]])(
    'a label named as the id of a status is not taken for it (attached: %j)',
    async (others) => {
      const forge = await standIn('forgejo', {
        known: [...STATUSES, '1'],
        attached: [...others, 'status:in-progress'],
      });
      expectDone(await submit('forgejo', forge));
      expect(forge.attached).toEqual([...others, 'status:qa']);
    },
  );

  test('a removal that the server ignores is reported', async () => {
    const forge = await standIn('forgejo', {
      intercept: (action) => (action.startsWith('DELETE') ? [204] : undefined),
    });
    expectError(
      await submit('forgejo', forge),
      /set status:qa and posted the comment\. Did not remove status:in-progress/,
    );
  });
});
