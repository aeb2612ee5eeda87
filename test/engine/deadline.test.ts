import { expect, test } from 'vitest';
import { judge } from './verdicts.ts';

const SLOW = '^(\\w+\\s?)+#\\d+';
const SENTENCE = 'Please go and implement the whole login feature together with all of its tests today.';

test("a gate's regex that backtracks denies, and is named", () => {
  const verdict = judge({
    capabilities: { writes: { tools: ['Write'], gate: 'issue' } },
    gates: { issue: { match: SLOW } },
    agents: { dev: { description: 'Works', can: ['writes'] } },
  });
  const start = (prompt) => verdict('main', 'Agent', { subagent_type: 'dev', prompt });
  expect(start(SENTENCE)).toMatchObject({
    effect: 'deny',
    by: { kind: 'gate', name: 'issue' },
    message: expect.stringContaining(`the regex /${SLOW}/ did not finish`),
  });
  expect(start('Fix #4').effect).toBe('allow');
});

test('an input pattern that backtracks has the effect of its rule, and never stops a holder', () => {
  const verdict = judge({ capabilities: { web: { tools: ['WebSearch'], input: { query: SLOW }, effect: 'ask' } } });
  expect(['qa', 'main'].map((agent) => verdict(agent, 'WebSearch', { query: SENTENCE }).effect)).toEqual([
    'ask',
    'allow',
  ]);
});
