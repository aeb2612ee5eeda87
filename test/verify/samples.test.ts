import { expect, test } from 'vitest';
import { kindAt } from '../../src/model/definitions.ts';
import { matrixTrials } from '../../src/verify/matrix.ts';
import { regexSamples } from '../../src/verify/samples.ts';
import { verifyTargets } from '../../src/verify/target.ts';
import { compiled } from '../support/project.ts';

function trialsOf(policy) {
  const build = compiled({ version: 1, ...policy });
  return matrixTrials(verifyTargets(build)[0]);
}

test.each(['#\\d+', '\\bIssue\\b', '^(feat|fix)/[^/ ]+$', '^(?!wip)\\w{3}-\\$\\d', 'JIRA-[0-9]{2,}'])(
  'a text is made up for /%s/',
  (pattern) => {
    expect(regexSamples(pattern)[0]).toMatch(new RegExp(pattern));
  },
);

test.each([
  'Bash(git push * --force* *)',
  'Bash(npm run test:*)',
  'Bash(git commit -m "a b" *)',
  'Edit(src/**/*.{ts,tsx})',
  'Edit($CONFIG/hooks/)',
  'Edit(**/[Mm]akefile)',
  'Read(~/.ssh/id_???)',
  'Read(//etc/shadow)',
  'WebFetch(domain:*.example.com)',
  'Agent(Explore)',
  'Skill(deploy-*)',
  'mcp__*',
  'mcp__db__drop_*',
  'group:inspect',
  'group:forge-read',
])('a call is made up for %s, which only the holder may make', (rule) => {
  const trials = trialsOf({ capabilities: { only: { tools: [rule] } } });
  // A path is tried with a file tool and with a command.
  const calls = /^(Edit|Read)/.test(rule) ? 2 : 1;
  expect(trials.map(({ agent, expected, skipReason }) => [agent, expected, skipReason])).toEqual([
    ...Array(calls).fill(['main', 'allow', undefined]),
    ...Array(calls).fill(['others', 'deny', undefined]),
  ]);
});

test('a rule for which no call can be made up is untried, not left out', () => {
  const trials = trialsOf({ capabilities: { twice: { tools: ['Write'], input: { content: '(secret)\\1' } } } });
  const covering = trials.filter(({ nearMiss }) => !nearMiss);
  expect(covering.map(({ skipReason }) => skipReason)).toEqual(Array(2).fill(expect.stringContaining('No call could')));
});

test('each of two gates is tried with a prompt that passes the other', () => {
  const trials = trialsOf({
    capabilities: { a: { tools: ['Write'], gate: 'issue' }, b: { tools: ['Bash'], gate: 'plan' } },
    gates: { issue: { match: '#1' }, plan: { match: '\\bplan\\b' } },
    agents: { dev: { description: 'Implements.', prompt: 'Go.', can: ['a', 'b'] } },
  }).filter(({ rule }) => rule.kind === 'gate');
  expect(trials.map(({ rule, input, expected }) => [rule.name, input.prompt, expected])).toEqual([
    ['issue', 'plan', 'deny'],
    ['issue', '#1 plan', 'allow'],
    ['plan', '#1', 'deny'],
    ['plan', '#1 plan', 'allow'],
  ]);
});

test.each([
  ['commands/a/b.md', 'a:b'],
  ['commands/a/b/SKILL.md', 'a:b'],
  ['commands/a/skill.md', 'a'],
  ['commands/SKILL.md', 'commands'],
])('%s is the command /%s', (path, name) => {
  expect(kindAt(path)).toEqual({ kind: 'command', name });
});

test.each([
  [true, true],
  [false, false],
  ['no', false],
  ['Off', false],
])('with user-invocable: %j, whether a gate is tried by a typed command is %j', (value, isTyped) => {
  const trials = trialsOf({
    capabilities: { edits: { tools: ['Write'], gate: 'issue' } },
    gates: { issue: { match: '#1' } },
    agents: { dev: { description: 'd', can: ['edits'] } },
    skills: { build: { agent: 'dev', extra: { 'user-invocable': value } } },
  });
  expect(trials.some(({ via }) => via === 'slash')).toBe(isTyped);
});
