import { describe, expect, test } from 'vitest';
import { accessTo, canBeStopped } from '../../src/analysis/access.ts';
import { escalationOf } from '../../src/analysis/escalation.ts';
import { changesBetween } from '../support/changes.ts';
import { bylaw, compiled, scratch } from '../support/project.ts';
import { installedGuard, POLICY } from './support.ts';

const answerTo = (guard, command) => {
  const { status, stdout } = guard.bash(command);
  return { status, ...(stdout && JSON.parse(stdout).hookSpecificOutput) };
};

describe('the guard', () => {
  const guard = installedGuard();
  const warning = expect.stringMatching(/^Warning from the bylaw capability "npm".*`npm .*Use pnpm\./);

  test('a warning approves nothing', () => {
    expect(answerTo(guard, 'npm ci')).toEqual({ status: 0, hookEventName: 'PreToolUse', additionalContext: warning });
    expect(answerTo(guard, 'pnpm i')).toEqual({ status: 0 });
  });

  test('a question keeps the warning, and a denial drops it', () => {
    expect(answerTo(guard, 'npm publish')).toMatchObject({ permissionDecision: 'ask', additionalContext: warning });
    const denied = answerTo(guard, 'npm ci && git push');
    expect(denied).toMatchObject({ status: 2, permissionDecision: 'deny' });
    expect(denied.additionalContext).toBeUndefined();
  });

  test('a warning hides no later rule', () => {
    const { npm, ...rest } = POLICY.capabilities;
    const first = installedGuard({ ...POLICY, capabilities: { npm, again: npm, ...rest } });
    expect(answerTo(first, 'npm ci && git push').permissionDecision).toBe('deny');
    expect(answerTo(first, 'npm publish').permissionDecision).toBe('ask');
    expect(answerTo(first, 'npm ci').additionalContext).toMatch(/"npm".*\n.*"again"/);
  });
});

describe('the analysis', () => {
  const team = (spawn, edits = 'deny', more = {}) =>
    compiled({
      ...POLICY,
      capabilities: {
        spawn: { tools: ['group:spawn'], effect: spawn },
        edits: { tools: ['group:write'], effect: edits, gate: 'issue' },
      },
      ...more,
    });

  test('a warning strips no tool and closes no route', () => {
    const [denied, warned] = [team('deny').rules, team('warn').rules];
    expect([accessTo(denied, 'qa', 'Agent'), accessTo(warned, 'qa', 'Agent')]).toEqual(['none', 'open']);
    expect([canBeStopped(denied, 'qa', 'Agent'), canBeStopped(warned, 'qa', 'Agent')]).toEqual([true, false]);
    expect(warned.native.qa.stripped).not.toContain('Agent');
    expect([escalationOf(denied).gainsOf('qa'), escalationOf(warned).gainsOf('qa')]).toEqual([[], ['edits']]);
    expect(escalationOf(team('warn', 'warn').rules).gainsOf('qa')).toEqual([]);
  });

  test.each([
    ['deny', 'warn', 'widening', 'warns instead of denying'],
    ['ask', 'warn', 'widening', 'warns instead of asking'],
    ['warn', 'ask', 'narrowing', 'asks instead of warning'],
    ['warn', 'deny', 'narrowing', 'denies instead of warning'],
  ])('from %s to %s is a %s', (before, after, direction, text) => {
    expect(changesBetween(team('warn', before), team('warn', after))).toEqual([
      { direction, message: expect.stringContaining(`edits now ${text}`) },
    ]);
  });

  test('turning the log off is a widening, and turning it on a narrowing', () => {
    const [on, off] = [team('deny'), team('deny', 'deny', { log: false })];
    expect(changesBetween(on, off)).toEqual([
      { direction: 'widening', message: 'denials, questions and warnings are no longer logged' },
    ]);
    expect(changesBetween(off, on)).toEqual([
      { direction: 'narrowing', message: 'denials, questions and warnings are now logged' },
    ]);
  });
});

test('POLICY.md, explain and test show a warning, and none of them logs', () => {
  const run = (command, expected) => ({ tool: 'Bash', input: { command }, expect: expected });
  const tests = [run('npm ci', 'warn'), run('npm publish', 'ask'), run('npm ci', 'allow'), run('ls', 'warn')];
  const policy = { ...POLICY, scope: 'project', tests };
  const options = { cwd: scratch({ 'policy.yaml': JSON.stringify(policy) }), env: { CLAUDE_CONFIG_DIR: scratch() } };
  const report = compiled(policy).files.find(({ path }) => path === 'POLICY.md').content;
  expect(report).toMatch(/\| npm \|.*\| warn \|/);
  expect(report).toContain('"warn" stops nothing');
  expect(bylaw(['explain'], options).stdout).toMatch(/warn/);
  expect(bylaw(['explain', 'qa', 'Bash', 'npm publish'], options).stdout).toMatch(/^ask: .*\nwarn: /);
  const { results } = JSON.parse(bylaw(['test', '--json'], options).stdout);
  expect(results.map(({ status, observed }) => `${status} ${observed}`)).toEqual([
    'passed warn',
    'passed ask',
    'failed warn',
    'failed allow',
  ]);
  expect(JSON.parse(bylaw(['log', '--json'], options).stdout).entries).toEqual([]);
});
