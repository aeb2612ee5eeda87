// Each folder in test/compile/cases holds a policy. expected.txt has its diagnostics and files, and expected/ their text.
// After a change that is meant, run `pnpm test test/compile -u` and read the diff.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compile } from '../../src/compile.ts';
import { openPolicy } from '../../src/policy/sources/disk.ts';
import { formatDiagnostics } from '../../src/report/diagnostics.ts';
import { paintFor } from '../../src/report/terminal.ts';
import { compiled, ROOT } from '../support/project.ts';

const CASES = join(ROOT, 'test/compile/cases');

function compileCase(name) {
  return compile({ ...openPolicy(join(CASES, name, 'policy.yaml')), file: 'policy.yaml' });
}

test.each(readdirSync(CASES))('%s', async (name) => {
  const { diagnostics, compiled: result } = compileCase(name);
  const files = result?.files ?? [];
  const report = [
    ...(diagnostics.length > 0 ? [formatDiagnostics(diagnostics, paintFor({}))] : []),
    ...(diagnostics.length > 0 ? [] : files.map(({ path, mode }) => `${mode.toString(8)} ${path}`)),
  ];
  await expect(`${report.join('\n')}\n`).toMatchFileSnapshot(join(CASES, name, 'expected.txt'));
  for (const { path, content } of diagnostics.length > 0 ? [] : files) {
    const isWritten = typeof content === 'string' && !/\.cjs$|schema\.json$|^\./.test(path);
    if (isWritten) await expect(content).toMatchFileSnapshot(join(CASES, name, 'expected', path));
  }
});

test('a binary supporting file is copied byte for byte', () => {
  const logo = compileCase('every-field').compiled.files.find(({ path }) => path.endsWith('logo.png'));
  expect(Buffer.from(logo.content)).toEqual(readFileSync(join(CASES, 'every-field/inline/logo.png')));
});

test("a new gated skill changes no agent's file, so the output grows in line with the policy", () => {
  const agentFiles = (skills) =>
    compiled({
      version: 1,
      capabilities: { writes: { tools: ['Write'], gate: 'issue' } },
      gates: { issue: { match: '#' } },
      agents: { dev: { description: 'Works', can: ['writes'] }, qa: { description: 'Reviews' } },
      skills: Object.fromEntries(skills.map((name) => [name, { agent: 'dev' }])),
    }).files.filter(({ path }) => path.includes('/agents/'));
  expect(agentFiles(['build'])).toHaveLength(2);
  expect(agentFiles(['build', 'ship'])).toEqual(agentFiles(['build']));
});
