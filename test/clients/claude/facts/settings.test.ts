import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  findHooksProblems,
  findSettingsProblems,
  KNOWN_SETTINGS,
} from '../../../../src/clients/claude/facts/settings.ts';
import { clientFolders, describeClient, runClientCommand, runOnClient } from '../../../support/client.ts';
import { DROPS_FILE, LOSES_ENTRY, VALID } from './settings-samples.ts';

const summary = (problems) => problems.map((problem) => [problem.path.join('.'), problem.dropsFile]);

describe('findSettingsProblems', () => {
  test.each(DROPS_FILE)('%s drops the file', (_, settings, path) => {
    expect(summary(findSettingsProblems(settings))).toEqual([[path, true]]);
  });

  test.each(LOSES_ENTRY)('%s loses only that entry', (_, settings, path) => {
    expect(summary(findSettingsProblems(settings))).toEqual([[path, false]]);
  });

  test.each(VALID)('finds no problem in %s', (_, settings) => {
    expect(findSettingsProblems(settings)).toEqual([]);
  });

  test('reports every problem, and repeats no text that could be a secret', () => {
    const problems = findSettingsProblems({ model: 5, env: 'TOKEN=secret', statusLine: { type: 'command' } });
    expect(problems.map((problem) => problem.message)).toEqual([
      'model must be a string, not 5',
      'env must be an object',
      'statusLine needs "command"',
    ]);
  });

  test('refuses a file that is no object', () => {
    expect(findSettingsProblems([])).toEqual([
      { path: [], message: 'the file must be an object, not a list', dropsFile: true },
    ]);
  });

  test('gives a path that exists, whatever a setting holds', () => {
    const key = fc.oneof(fc.constantFrom(...KNOWN_SETTINGS), fc.constantFrom('hooks', 'permissions', 'sandbox'));
    const property = fc.property(fc.dictionary(key, fc.jsonValue()), (settings) => {
      for (const { path } of findSettingsProblems(settings)) expect(settings).toHaveProperty(path);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('findHooksProblems', () => {
  test.each([
    [{ type: 'command', command: 'true', args: [], onFailure: 'block' }, 'onFailure'],
    [{ type: 'prompt', prompt: 'Safe?', continueOnBlock: true }, 'continueOnBlock'],
    [{ type: 'agent', prompt: 'Safe?', model: 'haiku' }, 'model'],
    [{ type: 'http', url: 'http://localhost/', headers: { a: 'b' } }, 'headers'],
    [{ type: 'mcp_tool', server: 's', tool: 't', input: { a: 1 } }, 'input'],
  ])('checks the fields of %j, with paths that start at the event', (handler, field) => {
    expect(findHooksProblems({ PreToolUse: [{ hooks: [handler] }] })).toEqual([]);
    const broken = [{ hooks: [{ ...handler, [field]: 5 }] }];
    expect(summary(findHooksProblems({ PreToolUse: broken, Stop: broken }))).toEqual([
      [`PreToolUse.0.hooks.0.${field}`, true],
      [`Stop.0.hooks.0.${field}`, false],
    ]);
  });
});

describeClient('the real client', () => {
  const withSettings = (settings) => clientFolders({ 'config/settings.json': JSON.stringify(settings) });

  async function runsHookBeside(settings) {
    const SessionStart = [{ hooks: [{ type: 'command', command: 'echo the-hook-ran' }] }];
    const run = await runOnClient(withSettings({ ...settings, hooks: { ...settings.hooks, SessionStart } }));
    return run.main?.opening.includes('the-hook-ran');
  }

  test.each(DROPS_FILE)('runs no hook beside %s', async (_, settings) => {
    expect(await runsHookBeside(settings)).toBe(false);
  });

  test.each([...LOSES_ENTRY, ...VALID])('still runs a hook beside %s', async (_, settings) => {
    expect(await runsHookBeside(settings)).toBe(true);
  });

  test('objects to a wrong type in just the settings that are said to drop the file', async () => {
    // An alias beside its full name is ignored, whatever it holds.
    const keys = KNOWN_SETTINGS.filter((key) => !['additionalMarketplaces', 'allowedMarketplaces'].includes(key));
    const settings = Object.fromEntries(keys.map((key) => [key, 7.5]));
    const { stdout } = await runClientCommand(['doctor'], withSettings(settings));
    const refused = [...stdout.matchAll(/› (\S+): (?:Expected|Invalid|Too big)/g)].map(([, key]) => key);
    const predicted = findSettingsProblems(settings).flatMap((problem) => (problem.dropsFile ? [problem.path[0]] : []));
    expect(predicted.length).toBeGreaterThan(100);
    expect(new Set(refused)).toEqual(new Set(predicted));
  });
});
