import { expect, test } from 'vitest';
import { bylaw, compiled, scratch } from '../support/project.ts';

test('POLICY.md says that a rule on Agent leaves Workflow open', () => {
  const mentions = (tools) =>
    compiled({ version: 1, capabilities: { starts: { tools } } })
      .files.find(({ path }) => path === 'POLICY.md')
      .content.includes('can still start any agent through Workflow');
  expect([mentions(['Agent', 'Skill']), mentions(['group:spawn'])]).toEqual([true, false]);
});

test("explain says that a check's script may still deny a call that is asked about", () => {
  const policy = {
    version: 1,
    capabilities: { web: { tools: ['WebSearch'], effect: 'ask', holders: 'none' } },
    checks: { quota: { tools: ['WebSearch'], run: 'quota.sh' } },
  };
  const cwd = scratch({ 'policy.yaml': JSON.stringify(policy), 'quota.sh': 'exit 1' });
  expect(bylaw(['explain', 'main', 'WebSearch', 'news'], { cwd }).stdout).toMatch(
    /^ask: .*check quota decides, and was not run/s,
  );
});
