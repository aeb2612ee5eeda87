// A small change to the root policy is a small change to generated/.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines } from 'diff';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT, teamPolicy } from '../support/project.ts';

const policy = parse(readFileSync(join(ROOT, 'policy.yaml'), 'utf8'));
const textsOf = (overrides) => new Map(teamPolicy(overrides).files.map(({ path, content }) => [path, String(content)]));
const before = textsOf({});

/** With the line that each new file adds to .bylaw-files. */
function changedLines(overrides) {
  let lines = 0;
  for (const [path, text] of textsOf(overrides)) {
    if (!before.has(path)) lines += 1;
    if (path.endsWith('agents/new.md')) continue;
    for (const { added, removed, count } of diffLines(before.get(path) ?? '', text))
      if (added || removed) lines += count;
  }
  return lines;
}

test.each(['WebSearch', 'mcp__tracker__close', 'mcp__tracker', 'Bash(npm publish *)', 'Read(**/.env)', 'group:web'])(
  'a new capability on %s changes at most 30 lines',
  (rule) => {
    const lines = changedLines({ capabilities: { ...policy.capabilities, new: { tools: [rule], reason: 'Ask.' } } });
    expect(lines).toBeGreaterThan(5);
    expect(lines).toBeLessThanOrEqual(30);
  },
);

test("qa's frontmatter has at most 55 lines", () => {
  const lines = before.get('claude/agents/qa.md').split('\n');
  expect(lines.indexOf('---', 1)).toBeGreaterThan(20);
  expect(lines.indexOf('---', 1) + 1).toBeLessThanOrEqual(55);
});

test('a new agent changes at most 20 lines beside its own file', () => {
  const agent = { description: 'Writes tests.', briefing: 'Read the plan.', can: policy.agents.dev.can };
  const lines = changedLines({ agents: { ...policy.agents, new: agent } });
  expect(lines).toBeGreaterThan(5);
  expect(lines).toBeLessThanOrEqual(20);
});
