import { describe, expect, test } from 'vitest';
import { matrixTrials } from '../../src/verify/matrix.ts';
import { verifyTargets } from '../../src/verify/target.ts';
import { changesBetween } from '../support/changes.ts';
import { claudeBin, describeClient } from '../support/client.ts';
import { bylaw, compiled, compileText, scratch, writeFiles } from '../support/project.ts';
import { AGENTS } from './support.ts';

const forge = { kind: 'gitea', url: 'https://git.example.com', tokenEnv: 'TOKEN' };
const withCheck = (check, rest = {}) => ({ version: 1, agents: AGENTS, checks: { c: check }, ...rest });
const stop = { when: 'stop', command: 'npm test' };
const fileOf = ({ files }, path) => String(files.find((file) => file.path === path)?.content);

test.each([
  [{ ...stop, tools: ['Write'] }, 'A stop is no call'],
  [{ ...stop, effect: 'ask' }, 'Nobody can be asked'],
  [{ ...stop, effect: 'warn', tries: 2 }, 'sends nobody back'],
  [{ ...stop, tries: 9 }, 'sent back 8 times in a row'],
  [{ ...stop, tries: 0 }, 'tries'],
  [{ ...stop, input: { body: 'x' } }, 'narrows "called"'],
  [{ ...stop, run: 'a.sh' }, 'either "run" or "command"'],
  [{ when: 'stop' }, 'has no condition'],
  [{ when: 'stop', called: ['Wirte'] }, 'Wirte'],
  [{ when: 'stop', called: [] }, '"called" is empty'],
  [{ when: 'stop', git: 'dirty' }, 'dirty'],
  [{ when: 'stop', git: 'clean', timeout: 5 }, '"timeout" does nothing'],
  [{ when: 'stop', issue: 'open' }, 'no forge'],
  [{ called: ['Write'] }, 'is for a check at a stop'],
  [{ command: 'true' }, 'has no "tools"'],
  [{ when: 'after', tools: ['Write'], command: 'true', effect: 'deny' }, 'cannot be denied'],
  [{ tools: ['Write'], branch: 'a(?i)b' }, 'Not a valid regex'],
])('%j is refused', (check, message) => {
  expect(compileText(withCheck(check), { 'a.sh': '#!/bin/sh\n' }).diagnostics).toMatchObject([
    { severity: 'error', message: expect.stringContaining(message) },
  ]);
});

test('a call that the agent may not make draws a warning', () => {
  const warnings = (can) =>
    compileText(
      withCheck(
        { when: 'stop', agents: ['qa'], called: ['WebFetch'] },
        { capabilities: { web: { tools: ['WebFetch'] } }, agents: { qa: { ...AGENTS.qa, can } } },
      ),
    ).diagnostics.map(({ message }) => message);
  expect([warnings([]), warnings(['web'])]).toEqual([[expect.stringContaining('qa may make none of these calls')], []]);
});

test.each([
  [{ ...stop, command: 'ruff check "$BYLAW_FILE"' }, 'command', ['$BYLAW_FILE is empty at a stop.']],
  [{ when: 'after', tools: ['Write'], command: 'ruff check "$BYLAW_FILE"' }, 'command', []],
  [{ when: 'stop', git: 'clean' }, ['clean', 'pushed'], ['No check has the condition "pushed".']],
])('%j with a test in which %j fails draws the warnings %j', (check, fails, messages) => {
  const { diagnostics } = compileText(withCheck(check, { tests: [{ when: 'stop', fails, expect: 'allow' }] }));
  expect(diagnostics).toMatchObject(messages.map((message) => ({ severity: 'warning', message })));
});

test('only the events that a check needs are registered', () => {
  const events = (check) => Object.keys(JSON.parse(fileOf(compiled(withCheck(check)), 'claude/settings.json')).hooks);
  expect(events({ tools: ['Write'], git: 'clean' })).toEqual(['PreToolUse']);
  expect(events({ when: 'after', tools: ['Write'], git: 'clean' })).toEqual(['PostToolUse']);
  expect(events({ ...stop, agents: ['main'] })).toEqual(['Stop', 'SubagentStop']);
  const forDev = compiled(withCheck({ ...stop, agents: ['dev'] }));
  expect(['dev', 'qa'].map((name) => fileOf(forDev, `claude/agents/${name}.md`).includes('Stop:'))).toEqual([
    true,
    false,
  ]);
});

test('pi says which checks it does not run, and gets none of them', () => {
  const checks = { early: { tools: ['Write'], git: 'clean' }, late: stop };
  const { diagnostics, compiled: result } = compileText({ version: 1, targets: ['pi'], checks });
  expect(diagnostics).toMatchObject([{ code: 'pi-cannot-enforce', message: expect.stringContaining('"late"') }]);
  expect(Object.keys(JSON.parse(fileOf(result, 'pi/extensions/bylaw/rules.json')).checks)).toEqual(['early']);
  const tests = [{ when: 'stop', fails: 'command', expect: 'deny' }];
  const cwd = folderWith({ version: 1, targets: ['pi'], checks, tests });
  expect(bylaw(['test'], { cwd }).stdout).toContain('It lacks these checks: late.');
});

describe('diff', () => {
  const base = { ...stop, git: ['clean'], called: ['Bash(git *)'], input: { command: 'x' }, issue: 'open' };
  test.each([
    [{ tries: 2 }, 'widening', 'the tries of check c changed from 3 to 2'],
    [{ tries: 4 }, 'narrowing', 'the tries of check c changed from 3 to 4'],
    [{ effect: 'warn' }, 'widening', 'check c now warns instead of denying'],
    [{ command: 'true' }, 'widening', 'the command of check c changed'],
    [{ timeout: 600 }, 'widening', 'the timeout of check c changed from 300 to 600 seconds'],
    [{ git: undefined }, 'widening', 'check c no longer asks git for clean'],
    [{ git: ['clean', 'pushed'] }, 'narrowing', 'check c now asks git for pushed'],
    [{ called: ['Bash(git *)', 'Monitor'] }, 'widening', 'check c is now also met by Monitor'],
    [{ input: undefined }, 'widening', 'check c is now met by a call with another command'],
    [{ called: undefined, input: undefined }, 'widening', 'check c no longer needs a call of Bash(git *)'],
    [
      { when: 'after', tools: ['Bash(git *)'], called: undefined },
      'widening',
      'check c is now judged after Bash(git *), and no longer at a stop',
    ],
  ])('%j', (edit, direction, message) => {
    const [before, after] = [base, { ...base, ...edit }].map((check) => compiled(withCheck(check, { forge })));
    expect(changesBetween(before, after)).toMatchObject([{ direction, message }]);
  });

  test.each([
    ['dev', undefined, 5, ['dev now ends after 5 turns, without its checks at a stop']],
    ['dev', 9, 5, ['dev now ends after 5 turns, without its checks at a stop']],
    ['dev', 5, 9, []],
    ['qa', 9, 5, []],
  ])('maxTurns of %s from %s to %s widens: %j', (name, from, to, messages) => {
    const [before, after] = [from, to].map((maxTurns) =>
      compiled(
        withCheck({ ...stop, agents: ['dev'] }, { agents: { ...AGENTS, [name]: { ...AGENTS[name], maxTurns } } }),
      ),
    );
    const widenings = changesBetween(before, after).filter(({ direction }) => direction === 'widening');
    expect(widenings.map(({ message }) => message)).toEqual(messages);
  });
});

const POLICY = {
  version: 1,
  agents: { dev: AGENTS.dev },
  forge,
  checks: {
    lint: { when: 'after', tools: ['Edit(src/**/*.py)'], except: ['Edit(src/old/**)'], command: 'lint "$BYLAW_FILE"' },
    issue: { tools: ['WebSearch'], agents: ['dev'], issue: 'open', git: 'worktree' },
    done: { when: 'stop', agents: ['dev', 'main'], called: ['Bash(npm test *)', 'mcp__forge__comment'], git: 'clean' },
    pushed: { when: 'stop', agents: ['others'], git: 'pushed', effect: 'warn' },
  },
  tests: [
    { tool: 'Write', input: { file_path: 'src/a.py' }, when: 'after', fails: 'command', expect: 'warn' },
    { tool: 'Write', input: { file_path: 'src/a.py' }, when: 'after', expect: 'allow' },
    { tool: 'Bash', input: { command: 'echo > src/a.py' }, when: 'after', fails: 'command', expect: 'warn' },
    { agent: 'dev', tool: 'WebSearch', branch: '4-x', fails: ['issue'], expect: 'deny' },
    { agent: 'dev', tool: 'WebSearch', branch: '4-x', expect: 'allow' },
    { agent: 'dev', when: 'stop', expect: 'deny' },
    { agent: 'dev', when: 'stop', called: ['mcp__forge__comment'], expect: 'allow' },
    { when: 'stop', called: [{ tool: 'Bash', input: { command: 'npm test' } }], fails: 'clean', expect: 'deny' },
    { agent: 'Explore', when: 'stop', fails: 'pushed', expect: 'warn' },
  ],
};
const folderWith = (policy) => scratch({ 'policy.yaml': JSON.stringify(policy, null, 1) });

test('POLICY.md and explain say what each check asks', () => {
  const page = fileOf(compiled(POLICY), 'POLICY.md');
  expect(page).toContain(
    '| done | at a stop | dev, main | it has called one of `Bash(npm test *)`, `mcp__forge__comment` and every change is committed | sent back up to 3 times, then its parent is told |',
  );
  expect(page).toContain('| lint | after `Edit(src/**/*.py)` except `Edit(src/old/**)` |');
  expect(fileOf(compiled(withCheck({ ...stop, agents: ['main'] })), 'POLICY.md')).toContain('then the user is told');
  const cwd = folderWith(POLICY);
  const explain = (...args) => bylaw(['explain', ...args], { cwd }).stdout;
  expect(explain('dev')).toContain('at a stop, the check done passes only if it has called');
  expect(explain('dev', 'Write', 'src/a.py')).toMatch(/^allow: .*after the call, the check lint passes only if/s);
  expect(explain('dev', 'Bash', 'npm test')).toContain('it counts for the check done');
});

test.each(['claude', 'plugin', 'managed'])('its tests pass on the target %s', (target) => {
  const { stdout, status } = bylaw(['test'], { cwd: folderWith({ ...POLICY, targets: [target] }) });
  expect([stdout, status]).toEqual([expect.stringContaining('9 tests passed'), 0]);
});

test('a wrong expectation, and a stop that is not registered, fail the tests', () => {
  const tests = [{ agent: 'dev', when: 'stop', expect: 'allow' }];
  expect(bylaw(['test'], { cwd: folderWith({ ...POLICY, tests }) }).stdout).toContain(
    'dev: Stop on branch main: expected allow, got deny',
  );
  const policy = {
    version: 1,
    agents: AGENTS,
    checks: { c: stop },
    tests: [{ ...tests[0], fails: 'command', expect: 'deny' }],
  };
  const cwd = folderWith(policy);
  bylaw(['gen'], { cwd });
  const settings = fileOf(compiled(policy), 'claude/settings.json').replace('SubagentStop', 'SubagentStart');
  writeFiles(cwd, { 'generated/claude/settings.json': settings });
  expect(bylaw(['test'], { cwd }).stdout).toContain('guard.sh is not registered for this call in settings.json');
});

test('verify takes a call for "called" from the tests if it can make up none', () => {
  const check = { when: 'stop', called: ['Bash(gh pr comment *)'], input: { command: '(?i)verdict' } };
  const called = [{ tool: 'Bash', input: { command: 'gh pr comment 1 -b VERDICT' } }];
  const untried = (tests) =>
    matrixTrials(verifyTargets(compiled(withCheck(check, { tests })))[0]).some(({ skipReason }) => skipReason);
  expect([untried([]), untried([{ when: 'stop', called, expect: 'allow' }])]).toEqual([true, false]);
});

describeClient('verify', () => {
  test('tries each form on Claude Code, with stand-ins', { timeout: 400_000 }, () => {
    const run = bylaw(['verify', '--json', '--claude', claudeBin], { cwd: folderWith(POLICY) });
    const { results } = JSON.parse(run.stdout);
    expect(results.filter(({ status }) => status !== 'passed')).toEqual([]);
    const seen = new Set(results.map(({ rule, observed }) => `${rule?.name} ${observed}`));
    const expected = ['lint warn', 'lint allow', 'issue deny', 'issue allow', 'done deny', 'done allow', 'pushed warn'];
    expect([...seen]).toEqual(expect.arrayContaining(expected));
  });
});
