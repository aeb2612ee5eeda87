// Which calls trigger a transition, and which only seem to.
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, repository, scratch } from '../support/project.ts';
import { blocks, expectDone, expectError, installHooks, payloadFor, runHook, TRANSITIONS } from './hooks.ts';
import { APP, standIn } from './stand-in.ts';

describe('an MCP call', () => {
  const hooks = installHooks();
  async function fire(name, input, rest) {
    const forge = await standIn('forgejo');
    return { forge, report: await runHook(hooks, name, payloadFor(name, { ...APP, ...input }, rest), forge.env) };
  }

  test.each([{ branch: '42-fix-login' }, { branchName: 'refs/heads/fix/42-login' }, { issue: 42, branch: '3-way' }])(
    'finds the issue in %j',
    async (input) => expectDone((await fire('branch', input)).report, '#42'),
  );

  test('says so when the branch names no issue', async () => {
    expectError((await fire('branch', { branch: 'tidy-up' })).report, 'named after no issue');
  });

  test("counts under a plugin's name for the server, and not under that of another server", async () => {
    const as = async (server) => (await fire('pr', { pr: 7 }, { tool_name: `mcp__${server}__submit_pr` })).report;
    expectDone(await as('plugin_team-tools_forgejo'));
    expect(await as('plugin_team_old_forgejo')).toEqual({});
  });

  test.each([
    'MCP tool "forgejo/submit_pr" is still running after 120s. It was moved to the background as task k1.',
    'MCP tool "forgejo/submit_pr" was moved to the background as task k1. You can keep working in the meantime.',
  ])('moves nothing when its result is %j', async (text) => {
    const { forge, report } = await fire('pr', { pr: 7 }, { response: blocks(text) });
    expectError(report, /Did not set status:qa .* still running in the background/);
    expect(forge.requests).toEqual([]);
  });

  test('succeeds although its title speaks of the background', async () => {
    const response = blocks('Created PR #7: Uploads are moved to the background');
    expectDone((await fire('pr', {}, { response })).report);
  });
});

describe('a command', () => {
  const hooks = installHooks({
    transitions: {
      pr: { ...TRANSITIONS.pr, after: 'Bash(gh pr create *)' },
      approve: { after: 'Bash(gh pr review * --approve *)', about: 'pull', label: 'status:approved' },
      verdict: { ...TRANSITIONS.verdict, after: 'Bash(gh pr comment *)' },
    },
  });
  const checkout = (...remotes) => {
    const folder = repository(scratch());
    for (const [index, remote] of remotes.entries()) git(folder, 'remote', 'add', `r${index}`, remote);
    return folder;
  };
  const home = checkout('git@127.0.0.1:acme/app.git', 'https://mirror.invalid/other/app');

  /** LINK stands for the pull request's page. */
  async function fire(command, { stdout = '', cwd = home, env = {}, ...response } = {}) {
    const forge = await standIn('forgejo');
    const linked = (text) => text.replace('LINK', `${forge.url}/acme/app/pull/7`);
    const name = { review: 'approve', comment: 'verdict' }[/review|comment/.exec(command)?.[0]] ?? 'pr';
    const tool_response = { stdout: linked(stdout), stderr: '', interrupted: false, ...response };
    const payload = { cwd, tool_name: 'Bash', tool_input: { command: linked(command) }, tool_response };
    return { forge, report: await runHook(hooks, name, payload, { ...forge.env, ...env }) };
  }

  test.each([
    ['GH_PAGER= timeout 60 gh pr create --fill', { stdout: 'LINK' }],
    ['gh pr create --fill 2>&1 | tail -1', { stdout: 'LINK' }],
    ['url=$(gh pr create --fill); echo "$url"', { stdout: 'LINK' }],
    ['npm test; gh pr review 7 --approve -b 9 && echo done', {}],
    ['gh pr review LINK --approve', { cwd: '/' }],
    ['gh pr review 7 --approve && cat next', { stdout: 'https://other.invalid/acme/app/pull/8' }],
    ['gh pr review -R acme/app 7 --approve', { cwd: '/' }],
    [`cd ${home} && gh pr review 7 --approve`, { cwd: '/' }],
    [`gh pr comment --body="$(cat <<'EOF'\nCosts $5.\nVERDICT: APPROVED\nEOF\n)"`, { stdout: 'LINK#issuecomment-1' }],
  ])('moves the issue: %j', async (command, options) => expectDone((await fire(command, options)).report, '#42'));

  test.each([
    'echo gh pr create',
    'git commit -m "gh pr create"',
    'gh pr create --help',
    'gh pr create --dry-run',
    'gh pr review 7 --comment --body "use --approve"',
    'gh pr comment 7 --body "Thanks"',
  ])('is passed over: %j', async (command) => {
    const { forge, report } = await fire(command, { stdout: 'LINK' });
    expect([report, forge.requests]).toEqual([{}, []]);
  });

  const UNSURE = 'does not show whether the command succeeded';
  test.each([
    ['gh pr review 7 --approve || true', {}, UNSURE],
    ['true || gh pr review 7 --approve', {}, UNSURE],
    ['gh pr review 7 --approve; echo LINK', { stdout: 'LINK' }, UNSURE],
    ['if false; then gh pr review 7 --approve; fi', {}, UNSURE],
    ['! gh pr review 7 --approve', {}, UNSURE],
    ['gh pr review 7 --approve &', {}, UNSURE],
    ['gh pr review 7 --approve && grep a b', { returnCodeInterpretation: 'No matches found' }, UNSURE],
    ['gh pr create 2>&1 | cat', { stdout: 'a pull request for branch "x" already exists:\nLINK' }, UNSURE],
    ['gh pr review 7 --approve', { backgroundTaskId: 'b1' }, 'background'],
    ['gh pr create --fill && $next', { stdout: 'LINK' }, 'cannot be judged'],
    ['gh pr create --title "open', { stdout: 'LINK' }, 'cannot be judged'],
    ['gh pr review "$n" --approve', {}, 'gives a number'],
    ['gh pr create', { stdout: 'https://other.invalid/acme/app/pull/7' }, 'another forge'],
    ['gh pr review 7 --approve -R other.invalid/acme/app', {}, 'no repository on'],
    ['cd ../other && gh pr review 7 --approve', {}, 'not certain which repository'],
    ['GH_REPO=a/b gh pr review 7 --approve', {}, 'not certain which repository'],
    ['gh pr review 7 --approve', { cwd: checkout('git@127.0.0.1:acme/app', 'git@127.0.0.1:me/app') }, 'more than one'],
    ['gh pr comment 7 --body-file review.md', {}, 'cannot see the text'],
    ['gh pr comment 7 --body "VERDICT: APPROVED$but"', {}, 'cannot see the text'],
  ])('moves nothing, and says why: %j', async (command, options, words) => {
    const { forge, report } = await fire(command, options);
    expectError(report, words);
    expect(forge.requests).toEqual([]);
  });

  test("starts Node only if the command has the rule's words", async () => {
    const folder = scratch({ node: '#!/bin/sh\n: > "$0.started"\nexit 20\n' });
    chmodSync(join(folder, 'node'), 0o755);
    const startsNode = async (command) => {
      await fire(command, { stdout: 'run gh pr create', env: { PATH: `${folder}:${process.env.PATH}` } });
      return existsSync(join(folder, 'node.started'));
    };
    expect([await startsNode('git push'), await startsNode('gh pr list')]).toEqual([false, false]);
    expect(await startsNode('echo "a\\b" &&\n gh  pr create')).toBe(true);
  });
});
