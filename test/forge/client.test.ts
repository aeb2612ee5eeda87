import { expect, test } from 'vitest';
import { call, clientFolders, describeClient, runOnClient, spawnAgent } from '../support/client.ts';
import { compiled, git, install, repository } from '../support/project.ts';
import { describeGitea, useGitea } from './gitea.ts';
import { labelPolicy, TOOLS, TRANSITIONS } from './hooks.ts';

describeClient('the real client', () => {
  describeGitea('with a real Gitea', () => {
    const gitea = useGitea();

    function run(scenario) {
      const folders = clientFolders();
      install(compiled(labelPolicy()), folders.configDir);
      return runOnClient({ ...folders, env: gitea.env, allowedTools: ['mcp__forgejo'], ...scenario });
    }

    test('moves an issue through branch, pull request, "not approved" and "approved"', async () => {
      const app = await gitea.repository();
      const statesAtEachCall = [];
      const observed = (tool) => async (input) => {
        statesAtEachCall.push(await app.labels(1));
        return tool(input);
      };
      // Each answers in another of the shapes that servers use.
      const forgejo = {
        create_issue_and_branch: async () => ({
          text: JSON.stringify({ issue_number: await app.issue(['type:bug']) }),
        }),
        submit_pr: observed(async () => ({ text: `Opened ${(await app.pull('1-fix-login')).html_url}.` })),
        comment_on_pr: observed(async ({ pr_number, body }) => {
          const { id } = await gitea.api('POST', `${app.path}/issues/${pr_number}/comments`, { body });
          return { text: 'Posted', structured: { id } };
        }),
      };
      const review = (body) => call(TOOLS.verdict, { ...app.name, pr_number: 2, body });

      const { subagents, requests } = await run({
        mcpServers: { forgejo },
        main: [spawnAgent('dev'), spawnAgent('qa')],
        subagents: {
          'You implement.': [call(TOOLS.branch, app.name), call(TOOLS.pr, app.name), review('### VERDICT: APPROVED')],
          'You review.': [review('No test.\n\n### VERDICT: NOT APPROVED'), review('Fixed.\n\n### VERDICT: APPROVED')],
        },
      });

      expect([...statesAtEachCall, await app.labels(1)]).toEqual(
        ['in-progress', 'qa', 'qa', 'needs-fix', 'approved'].map((status) => [`status:${status}`, 'type:bug']),
      );
      expect(await app.comments(1)).toEqual([
        `PR #2 submitted: ${gitea.url}/tester/${app.name.repo}/pulls/2`,
        'PR #2 needs fixes.\n\nNo test.\n\n### VERDICT: NOT APPROVED',
        'PR #2 approved.\n\nFixed.\n\n### VERDICT: APPROVED',
      ]);
      expect(subagents.map(({ opening }) => opening.includes('### VERDICT: NOT APPROVED'))).toEqual([false, true]);
      const heard = JSON.stringify(requests);
      expect(heard).toContain('set status:approved, removed status:needs-fix and posted the comment');
      expect(heard).toContain('not from dev');
      expect(heard).not.toContain(gitea.env.FORGEJO_TOKEN);
    });

    test("follows a command, and a plugin's server, but no command that fails or runs in the background", async () => {
      const app = await gitea.repository();
      const issues = [await app.issue(), await app.issue(), await app.issue(), await app.issue()];
      const folders = clientFolders();
      git(repository(folders.projectDir), 'remote', 'add', 'origin', `${gitea.url}/tester/${app.name.repo}.git`);
      const transitions = { ...TRANSITIONS, git: { ...TRANSITIONS.branch, after: 'Bash(git switch -c *)' } };
      install(compiled(labelPolicy({ transitions })), folders.configDir);
      const { requests } = await runOnClient({
        ...folders,
        env: gitea.env,
        allowedTools: ['Bash', 'mcp__plugin_tools_forgejo'],
        mcpServers: { plugin_tools_forgejo: { create_issue_and_branch: () => ({ text: 'Created' }) } },
        main: [
          call('Bash', { command: 'git switch -c 1-fix' }),
          call('Bash', { command: 'git switch -c 2-fix no-such-commit' }),
          call('Bash', { command: 'git switch -c 3-fix', run_in_background: true }),
          call('mcp__plugin_tools_forgejo__create_issue_and_branch', { ...app.name, issue_number: 4 }),
        ],
      });
      expect(await Promise.all(issues.map(app.labels))).toEqual([
        ['status:in-progress'],
        [],
        [],
        ['status:in-progress'],
      ]);
      expect(JSON.stringify(requests)).toContain('still running in the background');
    });

    test('moves nothing after a call that failed, and goes on after one with a huge result', async () => {
      const app = await gitea.repository();
      const issues = [await app.issue(), await app.issue(), await app.issue()];
      const replies = [
        { text: 'The branch exists.', isError: true },
        { text: 'Error: the branch exists.' },
        { text: JSON.stringify({ files: 'one word '.repeat(40_000) }) },
      ];
      const { main, requests, events } = await run({
        mcpServers: { forgejo: { create_issue_and_branch: () => replies.shift() } },
        main: issues.map((issue_number) => call(TOOLS.branch, { ...app.name, issue_number })),
      });
      expect(await Promise.all(issues.map(app.labels))).toEqual([[], [], ['status:in-progress']]);
      expect(main.calls.map(({ isError }) => isError)).toEqual([true, false, false]);
      expect(JSON.stringify(requests)).toContain('result reports a failure');
      expect(JSON.stringify(events.filter(({ type }) => type === 'system'))).toContain('result reports a failure');
    });
  });
});
