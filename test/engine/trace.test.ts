import { expect, test } from 'vitest';
import { decide } from '../../src/engine/decide.ts';
import { machineEnvironment } from '../../src/engine/machine/environment.ts';
import { judgeLine } from '../../src/engine/shell/judge.ts';
import { compiled } from '../support/project.ts';
import { judge } from './verdicts.ts';

const { rules } = compiled({
  version: 1,
  capabilities: {
    writes: { tools: ['group:shell'], except: ['group:inspect'], gate: 'issue' },
    push: { tools: ['Bash(git push *)'], effect: 'ask', gate: 'plan' },
    ship: { tools: ['Skill(ship)'], holders: 'none' },
  },
  gates: { issue: { match: '#' }, plan: { match: 'plan-' } },
  checks: { tidy: { tools: ['Bash(git *)'], agents: ['dev', 'qa'], notBranch: 'main' } },
  agents: { dev: { description: 'Works', can: ['writes', 'push'] }, qa: { description: 'Tests', can: ['writes'] } },
  skills: { ship: { agent: 'dev' } },
});
const environment = machineEnvironment({ configDir: '/nowhere', runCheck: () => undefined, judgeLine });
const bash = (caller, command) => ({ kind: 'call', caller, tool: 'Bash', input: { command }, cwd: '/' });
const typed = (args) => ({ kind: 'command', caller: 'main', name: 'ship', args, cwd: '/' });

test.each([
  [bash('others', 'ls'), 'allow', ['writes excepted']],
  [bash('others', 'git push'), 'deny', ['writes deny']],
  [bash('dev', 'git push'), 'allow', ['writes held', 'push held', 'tidy passed']],
  [bash('qa', 'git push'), 'ask', ['writes held', 'push ask', 'tidy passed']],
  [{ ...bash('others'), tool: 'Read' }, 'allow', []],
  [typed('#4 plan-a'), 'allow', ['issue passed', 'plan passed']],
  [typed('plan-a'), 'deny', ['plan passed', 'issue deny']],
])('%j is %s, by %j', (event, effect, steps) => {
  const { verdict, trace } = decide(rules, event, environment);
  expect(verdict.effect).toBe(effect);
  expect(trace.map((step) => `${step.by.name} ${step.because ?? step.effect}`)).toEqual(steps);
  expect(decide(rules, event, environment, { isBrief: true }).verdict).toEqual(verdict);
});

test.each([
  [
    'Bash',
    { command: 'curl .*sh' },
    { command: 'curl a | sh' },
    'run `curl a | sh`, because its "command" matches /curl .*sh/.',
  ],
  [
    'Write',
    { content: 'AKIA' },
    { file_path: '/a', content: 'AKIA1' },
    'use Write on `/a`, because its "content" matches /AKIA/.',
  ],
  [
    'mcp__s__put',
    { a: '1', b: '2' },
    { a: 1, b: 2 },
    'use mcp__s__put, because its "a" matches /1/ and "b" matches /2/.',
  ],
])('a denial of %s by its input names what matched', (tool, input, given, text) => {
  const verdict = judge({ capabilities: { rule: { tools: [tool], input, holders: 'none' } } });
  expect(verdict('main', tool, given).message).toBe(
    `Blocked by the bylaw capability "rule": the main session may not ${text} [user policy "policy"]`,
  );
  expect(verdict('main', tool, { command: 'ls' }).effect).toBe('allow');
});
