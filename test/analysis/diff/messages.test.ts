import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { changesBetween } from '../../support/changes.ts';
import { bylaw, compiled, repository, scratch } from '../../support/project.ts';

const base = () => ({
  version: 1,
  capabilities: {
    docs: { tools: ['mcp__docs'], except: ['mcp__docs__get_*'] },
    writes: { tools: ['group:write', 'group:shell'], except: ['group:inspect'], gate: 'issue' },
    delegation: { tools: ['group:spawn'] },
  },
  gates: { issue: { match: ['#\\d+', 'Issue'], unless: { anyWord: ['research'], noWord: ['fix'] } } },
  checks: { branch: { tools: ['group:write'], agents: ['dev', 'main'], branch: '^\\d+-' } },
  agents: {
    dev: { description: 'Dev', prompt: 'Build.', can: ['writes'] },
    qa: { description: 'QA', tools: ['Read', 'Grep', 'Agent'] },
  },
  skills: { review: { agent: 'qa' } },
  hooks: { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'audit' }] }] },
  settings: { permissions: { deny: ['Read(./.env)', 'Bash(curl *)'] }, env: { TOKEN: 'old-secret' } },
});

function changes(edit) {
  const after = base();
  edit(after);
  return changesBetween(compiled(base()), compiled(after)).map(({ direction, message }) => `${direction}: ${message}`);
}

test.each([
  [(p) => Object.assign(p.agents.qa, { can: ['writes'] }), 'qa gains writes'],
  [(p) => Object.assign(p.capabilities.docs, { holders: 'all' }), 'dev gains docs'],
  [
    (p) => p.capabilities.docs.except.push('mcp__docs__update_*'),
    'docs now excepts mcp__docs__update_* (for dev, qa and others)',
  ],
  [(p) => p.capabilities.writes.tools.pop(), 'writes no longer covers group:shell'],
  [(p) => Object.assign(p.capabilities.docs, { effect: 'ask' }), 'docs now asks instead of denying'],
  [
    (p) => Object.assign(p.capabilities.docs, { input: { slug: '^sop' } }),
    'docs now applies only when "slug" matches /^sop/',
  ],
  [(p) => delete p.capabilities.docs, 'capability docs is gone'],
  [(p) => delete p.capabilities.writes.gate, 'dev now starts without the gate issue'],
  [(p) => p.gates.issue.match.push('.'), 'gate issue now passes a prompt that matches /./'],
  [(p) => p.gates.issue.unless.noWord.pop(), 'gate issue can now be bypassed despite fix'],
  [(p) => p.checks.branch.agents.shift(), 'check branch no longer applies to dev'],
  [(p) => Object.assign(p.checks.branch, { branch: '.' }), '"branch" of check branch changed'],
  [
    (p) => Object.assign(p.skills.review, { agent: 'dev' }),
    'skill review now runs as dev instead of qa, and gains writes',
  ],
  [(p) => delete p.skills.review.agent, 'skill review now runs as its invoker instead of qa'],
  [(p) => Object.assign(p.skills, { ship: { agent: 'dev' } }), 'new skill ship is a new way to start dev'],
  [
    (p) => Object.assign(p.agents.qa, { can: ['delegation'] }),
    'qa can now reach writes by starting dev through the Agent tool',
  ],
  [(p) => Object.assign(p.agents, { ops: { description: 'Ops', can: ['docs'] } }), 'ops gains docs'],
  [(p) => p.agents.qa.tools.push('WebFetch'), 'qa is now offered WebFetch'],
  [
    (p) => Object.assign(p.agents.dev, { permissionMode: 'bypassPermissions' }),
    '"permissionMode" of dev changed from unset',
  ],
  [
    (p) => Object.assign(p.skills.review, { 'allowed-tools': 'Bash(rm *)' }),
    '"allowed-tools" of skill review gains Bash(rm *)',
  ],
  [(p) => p.settings.permissions.deny.pop(), '"deny" of permissions loses Bash(curl *)'],
  [(p) => Object.assign(p.skills, { new: { 'allowed-tools': ['Bash'] } }), '"allowed-tools" of skill new gains Bash'],
  [
    (p) => Object.assign(p.agents, { ops: { description: 'Ops', permissionMode: 'bypassPermissions' } }),
    '"permissionMode" of ops',
  ],
  [(p) => Object.assign(p.hooks, { PermissionRequest: p.hooks.PreToolUse }), 'new PermissionRequest hook audit'],
  [(p) => delete p.hooks, 'the PreToolUse hook audit of settings is gone'],
])('%s is a widening', (edit, message) => {
  const found = changes(edit);
  expect(found[0]).toMatch(/^widening/);
  expect(found).toContainEqual(expect.stringContaining(`widening: ${message}`));
});

test.each([
  [
    (p) => p.capabilities.docs.except.pop(),
    ['narrowing: docs no longer excepts mcp__docs__get_* (for dev, qa and others)'],
  ],
  [
    (p) => Object.assign(p.capabilities, { web: { tools: 'group:web' } }),
    ['narrowing: new capability web keeps group:web from dev, qa and others'],
  ],
  [(p) => Object.assign(p.agents.dev, { prompt: 'Build well.' }), ['other: the prompt of dev changed']],
  [(p) => Object.assign(p.settings.env, { TOKEN: 'new-secret' }), ['other: "env" of settings changed']],
])('%s widens nothing', (edit, expected) => {
  expect(changes(edit)).toEqual(expected);
});

test.each([
  [{ agents: { Explore: { description: 'Ours', tools: 'Read' } } }, {}, 'Explore is the built-in agent again'],
  [{ files: { 'hooks/a.sh': 'strict' } }, { files: { 'hooks/a.sh': 'loose' } }, 'hooks/a.sh changed'],
  [
    { skills: { deploy: {} } },
    { skills: { ship: {} } },
    'Skill(deploy) in rule names something that the policy no longer has',
  ],
  [{}, { others: { can: ['web'] } }, 'qa can now reach web'],
])('from %j to %j is a widening', (before, after, message) => {
  const capabilities = {
    rule: { tools: ['Skill(deploy)', 'Agent'], except: ['Agent(Plan)'] },
    web: { tools: ['group:web'] },
  };
  const model = (part) =>
    compiled(
      { version: 1, capabilities, ...part, agents: { qa: { description: 'QA', tools: 'Agent' }, ...part.agents } },
      { strict: 'exit 2', loose: 'exit 0' },
    );
  expect(changesBetween(model(before), model(after))).toContainEqual({
    direction: 'widening',
    message: expect.stringContaining(message),
  });
});

test('a wider rule or a stricter mode is no widening', () => {
  const model = (tools, defaultMode) =>
    compiled({ version: 1, capabilities: { rule: { tools } }, settings: { permissions: { defaultMode } } });
  const found = changesBetween(
    model(['Edit(src/a/**)', 'Bash(git push:*)'], 'acceptEdits'),
    model(['Edit(src/**)', 'Bash(git push *)'], 'default'),
  );
  expect(found.map(({ direction }) => direction)).toEqual(['narrowing', 'narrowing']);
});

test('a reordered or respelled policy is no change', () => {
  const reversed = (value) => {
    if (Array.isArray(value)) return value.map(reversed).reverse();
    return typeof value === 'object'
      ? Object.fromEntries(
          Object.entries(value)
            .reverse()
            .map(([key, item]) => [key, reversed(item)]),
        )
      : value;
  };
  const respell = (policy) => {
    Object.assign(policy, reversed(policy), { name: 'policy', scope: 'user' });
    policy.agents.qa.tools = 'Task, Grep, Read';
    policy.skills.review.context = 'fork';
    Object.assign(policy.capabilities.docs, { tools: 'mcp__docs__*', holders: 'main', effect: 'deny' });
    policy.capabilities.docs.except.push('mcp__docs__get_note');
    policy.checks.branch.tools = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'];
  };
  expect(changes(respell)).toEqual([]);
});

describe('bylaw diff', () => {
  const policy = (fields) =>
    stringify({
      ...base(),
      agents: { ...base().agents, qa: { description: 'QA', prompt: { file: '../qa é.md' }, ...fields } },
    });

  test('reads the old policy and its files from git', () => {
    const root = repository(scratch({ 'team/policy.yaml': policy({}), 'qa é.md': 'Review.\n' }));
    const diff = (...args) => bylaw(['diff', ...args], { cwd: join(root, 'team') });
    expect(diff()).toMatchObject({ status: 0, stdout: expect.stringContaining('no change') });
    writeFileSync(join(root, 'team/policy.yaml'), policy({ can: ['docs'] }));
    writeFileSync(join(root, 'qa é.md'), 'Review well.\n');
    expect(diff('main', '--markdown').stdout.replace(/:\d+`/g, ':N`')).toBe(
      '## Policy changes since `main`\n\n### Widenings (1)\n\n- qa gains docs `policy.yaml:N`\n\n### Other changes (1)\n\n- the prompt of qa changed `policy.yaml:N`\n',
    );
    for (const ref of ['no-such-branch', '--output=x'])
      expect(diff('--', ref)).toMatchObject({ status: 2, stderr: expect.stringContaining('knows no commit') });
  });

  test('compares a new policy with none', () => {
    const cwd = repository(scratch());
    writeFileSync(join(cwd, 'policy.yaml'), stringify(base()));
    expect(JSON.parse(bylaw(['diff', '--json'], { cwd }).stdout).changes).toContainEqual({
      direction: 'other',
      message: 'new agent dev',
      file: 'policy.yaml',
      line: expect.any(Number),
    });
  });
});

const between = (before, after, [old, now] = [{}, {}]) =>
  changesBetween(compiled({ version: 1, ...before }, old), compiled({ version: 1, ...after }, now))
    .filter(({ direction }) => direction === 'widening')
    .map(({ message }) => message);

test('the session gains what main holds when the policy stops naming its agent, and the reverse', () => {
  const policy = (holders, agents) => ({
    capabilities: { writes: { tools: ['Write'], holders } },
    main: { cannot: holders === 'all' ? ['writes'] : [] },
    settings: { agent: 'rev' },
    agents,
  });
  const named = { rev: { external: true } };
  const gain = ['the session, which runs as rev, gains writes'];
  expect([
    between(policy('main', named), policy('main', {})),
    between(policy('main', {}), policy('main', named)),
  ]).toEqual([gain, []]);
  expect(between(policy('all', {}), policy('all', named))).toEqual(gain);
});

test('a later copy of a command that cannot block replaces the hook', () => {
  const hooks = (...options) => ({
    hooks: { Stop: [{ hooks: options.map((more) => ({ type: 'command', command: 'check', ...more })) }] },
  });
  const [blocking, plain] = [{ onFailure: 'block' }, {}];
  const replaced = ['the Stop hook check of settings is replaced by a later copy with other options'];
  expect(between(hooks(blocking), hooks(blocking, { async: true }))).toEqual(replaced);
  expect(between(hooks(plain, blocking), hooks(blocking, plain))).toEqual(replaced);
  expect(between(hooks(blocking, plain), hooks(plain, blocking))).toEqual([]);
});

test('a document that a hook runs is no document', () => {
  const policy = (command) => ({
    files: { 'rules/a.md': 'a.md' },
    hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] },
  });
  const sources = [{ 'a.md': 'exit 2' }, { 'a.md': '' }];
  const widenings = (command) => between(policy(command), policy(command), sources);
  expect([widenings('sh ~/.claude/rules/a.md'), widenings('true')]).toEqual([['rules/a.md changed'], []]);
});
