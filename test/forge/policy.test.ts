import { describe, expect, test } from 'vitest';
import { changesBetween } from '../support/changes.ts';
import { compiled, compileText } from '../support/project.ts';
import { labelPolicy, TOOLS, TRANSITIONS } from './hooks.ts';

const servers = { forgejo: { tools: ['create_issue_and_branch', 'submit_pr', 'comment_on_pr'] } };
const codesOf = (forge, rest) =>
  compileText(labelPolicy(forge, { servers, ...rest })).diagnostics.map(({ code }) => code);
const only = (change, name = 'pr') => ({ transitions: { [name]: { ...TRANSITIONS.pr, ...change } } });
const withLines = (...lines) =>
  only({ label: undefined, comment: undefined, cases: lines.map((line) => ({ line, label: 'status:x' })) });
const both = (first, second) => ({
  transitions: { a: { ...TRANSITIONS.pr, ...first }, b: { ...TRANSITIONS.pr, label: 'status:x', ...second } },
});
const states = (first, second) => both({ input: { state: first } }, { input: { state: second } });

describe('the lint', () => {
  test.each([
    {},
    { urlEnv: undefined, url: 'https://example.com/git/' },
    { tokenEnv: undefined, userEnv: 'forge_user', passwordEnv: 'FORGE_PASSWORD_2' },
    { statusPrefix: 'state/', ...only({ label: 'state/in review', agents: 'dev, others' }) },
    only({ label: undefined, after: 'mcp__unlisted__open' }),
    { transitions: { a: { ...TRANSITIONS.pr, agents: ['dev'] }, b: { ...TRANSITIONS.pr, agents: ['qa'] } } },
    only({ after: 'Bash(gh pr create *)', input: { command: '--base main' } }),
    only({ after: 'mcp__gitea__pull_request_write', input: { method: '^create$' } }),
    states('^APPROVED$', '^(NOT_APPROVED|COMMENT)$'),
    states('APPROVED', '^REQ.*'),
    both({ after: 'Bash(gh pr create *)' }, { after: 'Bash(gh pr ready *)' }),
  ])('accepts %j', (forge) => expect(codesOf(forge)).toEqual([]));

  test.each([
    ['missing-key', { urlEnv: undefined }],
    ['conflicting-keys', { url: 'https://example.com' }],
    ['bad-value', { urlEnv: undefined, url: 'example.com' }],
    ['bad-value', { urlEnv: undefined, url: 'https://${HOST}' }],
    ['bad-value', { urlEnv: 'https://example.com' }],
    ['bad-value', { tokenEnv: '$TOKEN' }],
    ['missing-key', { tokenEnv: undefined }],
    ['missing-key', { tokenEnv: undefined, userEnv: 'U' }],
    ['conflicting-keys', { userEnv: 'U', passwordEnv: 'P' }],
    ['unknown-key', { tokenEnv: undefined, token: 'x' }],
    ['missing-key', { transitions: {} }],
    ['bad-name', only({}, '../pr')],
    ['output-collision', { transitions: { pr: TRANSITIONS.pr, PR: TRANSITIONS.branch } }],
    ['unknown-tool', only({ after: 'mcp__forgejo__submit_prr' })],
    ['unknown-tool', only({ after: 'submit_pr' })],
    ...['Bash', 'mcp__forgejo', 'mcp__forgejo__submit_*', 'group:shell'].map((after) => ['bad-value', only({ after })]),
    ['bad-value', only({ about: 'pr' })],
    ['unknown-agent', only({ agents: ['q-a'] })],
    ['bad-value', only({ agents: [] })],
    ['label-without-prefix', only({ label: 'qa' })],
    ['bad-value', only({ label: 'status:qa\n' })],
    ['unknown-placeholder', only({ comment: 'See {{link}}' })],
    ['unknown-placeholder', only({ about: 'issue' })],
    ['missing-key', only({ label: undefined, comment: undefined })],
    ['missing-key', only({ label: undefined, comment: undefined, cases: [{ line: 'OK' }] })],
    ['conflicting-keys', only({ comment: undefined, cases: [{ line: 'OK', label: 'status:x' }] })],
    ['dead-case', withLines('OK', '### **OK**')],
    ...['> OK', 'OK\nthen', '***', '```'].map((line) => ['dead-case', withLines(line)]),
    ['racing-transitions', { transitions: { a: TRANSITIONS.pr, b: { ...TRANSITIONS.pr, label: 'status:x' } } }],
    ['racing-transitions', states('APPROVED', 'NOT_APPROVED')],
    ['racing-transitions', states('^(A|B)$', '^B$|^C$')],
    ['racing-transitions', states('A.', '.B')],
    ['racing-transitions', both({ input: { state: '^A$' } }, { input: { method: '^b$' } })],
    ['racing-transitions', both({ after: 'Bash(gh pr *)' }, { after: 'Bash(gh pr ready *)' })],
    ['transition-too-wide', only({ after: 'mcp__gitea__pull_request_write' })],
    ['bad-regex', states('(', 'A')],
    ['bad-rule', only({ after: 'Bash(git push && gh pr create)' })],
    ['rule-matches-nothing', only({ after: 'Bash(gh pr create *)', input: { method: 'create' } })],
    ['conflicting-keys', only({ after: 'Bash(gh pr create *)', fields: { number: 'id' } })],
  ])('reports %s, and nothing else, for %j', (code, forge) => expect(codesOf(forge)).toEqual([code]));

  test.each([
    [{ tokenEnv: `ghp_${'a1B2'.repeat(9)}` }],
    [{ tokenEnv: 'a1b2'.repeat(10) }],
    [{ urlEnv: undefined, url: 'https://me:a1b2@example.com' }],
    [{ urlEnv: undefined, url: 'https://example.com?access_token=a1b2' }],
  ])('refuses the secret in %j without repeating it', (forge) => {
    const { diagnostics, compiled: output } = compileText(labelPolicy(forge));
    expect([diagnostics.map(({ code }) => code), output]).toEqual([['secret-in-policy'], undefined]);
    expect(diagnostics[0].message + diagnostics[0].hint).not.toMatch(/a1b2/i);
  });

  test('warns of a transition that nobody can trigger', () => {
    const capabilities = { forge: { tools: ['mcp__forgejo'] } };
    expect(codesOf(only({ agents: ['qa'] }), { capabilities })).toEqual(['transition-never-fires']);
    expect(codesOf(only({ agents: ['qa', 'main'] }), { capabilities })).toEqual([]);
  });
});

describe('the output', () => {
  const filesOf = (policy) => Object.fromEntries(compiled(policy).files.map(({ path, content }) => [path, content]));
  const hookFiles = (files) =>
    Object.keys(files).flatMap((path) => /^claude\/hooks\/bylaw\/(\w.*)/.exec(path)?.[1] ?? []);

  test('has a script for each transition, registered for its tool alone and never blocking', () => {
    const files = filesOf(labelPolicy());
    const scripts = ['label-on-branch.sh', 'label-on-pr.sh', 'label-on-verdict.sh'];
    expect(hookFiles(files)).toEqual([...scripts, 'labels.cjs', 'labels.json']);
    const { PostToolUse } = JSON.parse(files['claude/settings.json']).hooks;
    expect(PostToolUse.map(({ matcher }) => matcher)).toEqual(
      Object.values(TOOLS).map((tool) => `^(${tool.replace('mcp__', 'mcp__(plugin_.*_)?')})$`),
    );
    expect(JSON.stringify(PostToolUse)).not.toMatch(/onFailure|exit 2/);
    expect(hookFiles(filesOf({ ...labelPolicy(), forge: undefined }))).toEqual([]);
  });

  test('tells each agent, and its skills, only of the transitions that it can trigger', () => {
    const entry = (rest) => ({ description: 'Text', prompt: 'Text', ...rest });
    const files = filesOf(
      labelPolicy(
        {},
        {
          capabilities: { open: { tools: [TOOLS.branch, TOOLS.pr] } },
          agents: {
            dev: entry({ can: ['open'] }),
            qa: entry(),
            reader: entry({ tools: ['Read', 'Grep'], can: ['open'] }),
          },
          skills: { review: entry({ agent: 'qa' }), build: entry({ agent: 'dev' }), plan: entry() },
        },
      ),
    );
    const section = (path) => files[`claude/${path}.md`].split('## Issue labels')[1];
    expect(section('agents/dev')).toMatch(/`status:in-progress`.*`status:qa`/s);
    expect(section('agents/dev')).not.toContain('VERDICT');
    expect(section('agents/qa')).toMatch(
      /`### VERDICT: APPROVED` sets `status:approved`.*`### VERDICT: NOT APPROVED`/s,
    );
    expect(section('agents/qa')).not.toContain('status:qa');
    expect([section('skills/review/SKILL'), section('skills/build/SKILL')]).toEqual(
      ['agents/qa', 'agents/dev'].map(section),
    );
    expect([section('agents/reader'), section('skills/plan/SKILL')]).toEqual([undefined, undefined]);
  });

  test('shows `after` and `input` to the agents and in POLICY.md, and ships the shell reader only for a command', () => {
    const files = filesOf(labelPolicy(only({ after: 'Bash(gh pr create *)', input: { command: 'main' } })));
    for (const path of ['claude/agents/dev.md', 'POLICY.md']) {
      expect(files[path]).toContain('`Bash(gh pr create *)` with `command` matching `main`');
    }
    expect(hookFiles(files)).toEqual(['label-on-pr.sh', 'label-shell.cjs', 'labels.cjs', 'labels.json']);
  });

  test("keeps a case's line as text in a prompt", () => {
    const prompt = filesOf(labelPolicy(withLines('## Ship it !', 'Run `make`')))['claude/agents/qa.md'];
    expect(prompt).toContain('- ` ### Ship it ! ` sets');
    expect(prompt).toContain('- `` ### Run `make` `` sets');
  });
});

test.each([
  [undefined, { method: '^create$' }, 'narrowing'],
  [{ method: '^create$' }, undefined, 'widening'],
  [{ method: '^create$' }, { method: 'create|merge' }, 'widening'],
])('diff calls a change of input from %j to %j a %s', (before, after, direction) => {
  const [old, now] = [before, after].map((input) => compiled(labelPolicy(only({ input }))));
  expect(changesBetween(old, now)).toEqual([{ direction, message: expect.stringMatching(/transition pr .*"method"/) }]);
});
