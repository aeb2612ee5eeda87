import { expect, test } from 'vitest';
import { escalationOf } from '../../src/analysis/escalation.ts';
import { compiled } from '../support/project.ts';

/** qa may start only helper, and helper may start dev. */
const policy = () => ({
  version: 1,
  capabilities: {
    writes: { tools: ['group:write'] },
    web: { tools: ['group:web'] },
    'start-any': { tools: ['group:spawn'], except: ['Agent(helper)', 'Agent(dev)'] },
    'start-dev': { tools: ['Agent(dev)'] },
  },
  agents: {
    qa: { description: 'QA' },
    helper: { description: 'Helper', can: ['start-dev'] },
    dev: { description: 'Dev', can: ['writes'] },
    reader: { description: 'Reader', tools: ['Read'] },
  },
});

const analysed = (policy) => escalationOf(compiled(policy).rules);
const agentsOf = (chain) => chain.routes.map(({ agent }) => agent);

test('a caller reaches what the agents of its agents hold', () => {
  const escalation = analysed(policy());
  expect(escalation.canStart('qa')).toEqual(['helper']);
  expect(escalation.gainsOf('qa')).toEqual(['start-dev', 'writes']);
  expect(agentsOf(escalation.chainFrom('qa'))).toEqual(['helper']);
  const chain = escalation.chainFrom('qa', 'writes');
  expect([agentsOf(chain), chain.gains]).toEqual([['helper', 'dev'], ['writes']]);
  expect(escalation.chainFrom('qa', 'web')).toBeUndefined();
});

test('a caller that starts nobody, or holds everything, gains nothing', () => {
  const escalation = analysed(policy());
  expect(escalation.canStart('reader')).toEqual([]);
  for (const caller of ['reader', 'main']) {
    expect(escalation.gainsOf(caller)).toEqual([]);
    expect(escalation.chainFrom(caller)).toBeUndefined();
  }
});

test('a chain may pass through a forked skill and an agent that holds nothing', () => {
  const escalation = analysed({
    version: 1,
    capabilities: {
      writes: { tools: ['group:write'] },
      skills: { tools: ['Skill'], except: ['Skill(review)'] },
    },
    agents: {
      qa: { description: 'QA', tools: ['Skill'] },
      helper: { description: 'Helper' },
      dev: { description: 'Dev', can: ['writes'] },
    },
    skills: { review: { agent: 'helper' } },
  });
  expect(escalation.chainFrom('qa').routes.map(({ agent, way }) => [agent, way])).toEqual([
    ['helper', 'the skill review'],
    ['dev', 'the Agent tool'],
  ]);
});

test('a grant that never works is not reached', () => {
  const blocked = policy();
  blocked.agents.dev.tools = ['Read'];
  expect([policy(), blocked].map((each) => analysed(each).gainsOf('qa').includes('writes'))).toEqual([true, false]);
});
