import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, piProject, start, write } from '../clients/pi/run-pi.ts';
import { describeClient } from '../support/isolation.ts';
import { compiled } from '../support/project.ts';
import { logged, loggedRules, POLICY } from './support.ts';

describeClient('on the real pi', () => {
  test('a warned call runs, its model is told, and the log has it and a denial', async () => {
    const capabilities = { ...POLICY.capabilities, edits: { tools: ['group:write'], effect: 'warn' } };
    const policy = { version: 1, targets: ['pi'], capabilities, agents: { qa: POLICY.agents.qa } };
    const project = piProject(compiled(policy));
    const run = await project.run({ main: [bash('git push'), write('by-main'), start('qa')], qa: [write('by-qa')] });
    const warning = 'Warning from the bylaw capability "edits"';
    expect(run.subagents[0].results).toEqual([{ isError: false, text: expect.stringContaining(warning) }]);
    expect(run.main.results[1].text).not.toContain(warning);
    expect(existsSync(project.path('by-qa'))).toBe(true);
    const dir = join(project.home, '.claude');
    expect(loggedRules(dir)).toEqual(['main deny push', 'qa warn edits']);
    expect(logged(dir).entries[0]).toMatchObject({
      action: project.path('by-qa'),
      session: expect.stringMatching(/./),
    });
  });
});
