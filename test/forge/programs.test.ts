// The transitions that docs/labels.md gives for each program, on a real Gitea.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { matcherMatches } from '../../src/clients/claude/facts/hooks.ts';
import { git, ROOT, repository, scratch } from '../support/project.ts';
import { describeGitea, useGitea } from './gitea.ts';
import { blocks, installHooks, runHook } from './hooks.ts';

const PAGE = readFileSync(join(ROOT, 'docs/labels.md'), 'utf8');

const mcp = (tool_name, tool_input, result) => ({ tool_name, tool_input, tool_response: blocks(result) });
const bash = (command, stdout = '') => ({
  tool_name: 'Bash',
  tool_input: { command },
  tool_response: { stdout, stderr: '', interrupted: false },
});

/** Each call, with the status that the issue has after it. The issue is 1, and the pull request 2. */
const STEPS = {
  'gitea-mcp': (name, pull) => {
    const write = (input) => mcp('mcp__gitea__pull_request_write', { ...name, ...input }, pull);
    const review = (input) =>
      mcp('mcp__gitea__pull_request_review_write', { ...name, pull_number: 2, ...input }, { id: 9 });
    return [
      [
        mcp('mcp__gitea__create_branch', { ...name, branch: '1-fix', old_branch: 'main' }, 'Branch Created'),
        'in-progress',
      ],
      [write({ method: 'create', title: 'Fix', head: '1-fix', base: 'main' }), 'qa'],
      [review({ method: 'create', state: 'PENDING' }), 'qa'],
      [review({ method: 'delete', review_id: 9, state: 'APPROVED' }), 'qa'],
      [review({ method: 'submit', review_id: 9, state: 'REQUEST_CHANGES' }), 'needs-fix'],
      [review({ method: 'create', state: 'APPROVED' }), 'approved'],
      [write({ method: 'merge', pull_number: 2 }), 'approved'],
    ];
  },
  'github-mcp-server': (name, { html_url: url }) => {
    const review = (input) =>
      mcp('mcp__github__pull_request_review_write', { ...name, pullNumber: 2, ...input }, 'pull request review');
    return [
      [mcp('mcp__github__create_branch', { ...name, branch: '1-fix' }, { ref: 'refs/heads/1-fix' }), 'in-progress'],
      [mcp('mcp__github__create_pull_request', { ...name, head: '1-fix', base: 'main' }, { id: '88', url }), 'qa'],
      [review({ method: 'create', body: 'Fine' }), 'qa'],
      [review({ method: 'delete_pending', event: 'APPROVE' }), 'qa'],
      [review({ method: 'create', event: 'REQUEST_CHANGES' }), 'needs-fix'],
      [review({ method: 'submit_pending', event: 'APPROVE' }), 'approved'],
      [mcp('mcp__github__merge_pull_request', { ...name, pullNumber: 2 }, { merged: true }), 'approved'],
    ];
  },
  gh: (_name, { html_url: url }) => [
    [bash('gh issue develop 1 --checkout'), 'in-progress'],
    [bash('git push -u origin HEAD && gh pr create --title Fix --body "Fixes the login"', `${url}\n`), 'qa'],
    [bash('gh pr review 2 --request-changes -b "No test"'), 'needs-fix'],
    [bash('gh pr review --approve 2'), 'approved'],
    [bash('gh pr merge 2 --squash'), 'approved'],
  ],
  tea: (_name, { html_url: url }) => [
    [bash('git switch -c 1-fix'), 'in-progress'],
    [
      bash(
        'tea pulls create --title "Login failed" -d "See PR #9"',
        `\n  # #2 Login failed (open)   \n\n  See PR #9   \n  ${url}9\n\n  --------   \n\n  • No Conflicts   \n\n${url}\n`,
      ),
      'qa',
    ],
    [bash('tea comment 2 "VERDICT: NOT APPROVED"', '\n  --------\n\n  VERDICT: NOT APPROVED\n'), 'needs-fix'],
    [bash(`tea comment 2 "$(cat <<'EOF'\nIt's \`fine\`.\n\n### VERDICT: APPROVED\nEOF\n)"`), 'approved'],
    [bash('tea pr merge 2'), 'approved'],
  ],
};

describeGitea('on a real Gitea', () => {
  const gitea = useGitea();

  test.each(Object.keys(STEPS))(
    '%s takes an issue from a branch to approval, and a merge leaves it there',
    async (program) => {
      const { transitions } = parse(PAGE.split(`\n### ${program}\n`)[1].split(/```(?:yaml)?/)[1]).forge;
      const hooks = installHooks({ transitions });
      const registered = JSON.parse(readFileSync(join(hooks, '../../settings.json'), 'utf8')).hooks.PostToolUse;
      const app = await gitea.repository();
      const issue = await app.issue(['type:bug']);
      const cwd = repository(scratch());
      git(cwd, 'remote', 'add', 'origin', `${gitea.url}/${app.name.owner}/${app.name.repo}.git`);

      for (const [payload, status] of STEPS[program](app.name, await app.pull('1-fix'))) {
        const names = Object.keys(transitions).filter((_, at) =>
          matcherMatches(registered[at].matcher, payload.tool_name),
        );
        const reports = await Promise.all(names.map((name) => runHook(hooks, name, { cwd, ...payload }, gitea.env)));
        expect(reports.flatMap(({ user }) => user ?? [])).toEqual([]);
        expect(await app.labels(issue), JSON.stringify(payload.tool_input)).toEqual([`status:${status}`, 'type:bug']);
      }
    },
  );
});
