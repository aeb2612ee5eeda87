import { expect, test } from 'vitest';
import { compileText } from '../support/project.ts';

function warnings(code, policy, files = {}) {
  const { diagnostics, compiled } = compileText({ version: 1, ...policy }, files);
  expect(compiled).toBeDefined();
  return diagnostics.filter((found) => found.code === code);
}

const WRITES = { tools: ['group:write', 'group:shell'], except: ['group:inspect'] };

test('a grant that another capability denies, with what to change', () => {
  const policy = (writes) => ({
    capabilities: { writes, tests: { tools: ['Bash(npm test *)'] } },
    others: { can: ['tests'] },
  });
  expect(warnings('dead-grant', policy(WRITES))).toMatchObject([
    {
      message: '"others" holds tests, but can never use it: it lacks writes.',
      hint: expect.stringContaining('Add Bash(npm test *) to the "except" of writes, or give "others" writes too.'),
    },
  ]);
  expect(warnings('dead-grant', policy({ ...WRITES, except: ['group:inspect', 'Bash(npm test *)'] }))).toEqual([]);
});

test.each([
  [['Read'], 1],
  [['mcp__docs__get_note'], 1],
  [['mcp__docs__put_note'], 0],
  [['mcp__docs'], 0],
])('a grant on a server beside the tool list %j', (tools, count) => {
  const capabilities = { docs: { tools: ['mcp__docs'], except: ['mcp__docs__get_*'] } };
  const agents = { qa: { description: 'Reviews', can: ['docs'], tools } };
  expect(warnings('can-without-tool', { capabilities, agents })).toHaveLength(count);
});

test('an escalation names the chain', () => {
  const [first] = warnings('escalation', {
    capabilities: { writes: WRITES, starts: { tools: ['group:spawn'], except: ['Agent(helper)'] } },
    agents: {
      qa: { description: 'Reviews' },
      helper: { description: 'Helps', can: ['starts'] },
      dev: { description: 'Works', can: ['writes'] },
    },
  });
  expect(first.message).toBe(
    '"qa" can reach starts by starting helper through the Agent tool; ' +
      'writes by starting helper through the Agent tool, which starts dev through the Agent tool.',
  );
});

test.each([
  ['agents/old.md', 'name: qa', 'is also named "qa", so it can replace that agent'],
  ['commands/review.md', 'description: Old', 'also answers to /review'],
  ['skills/old/SKILL.md', 'name: review', 'also answers to /review'],
  ['agents/old.md', 'name: old', undefined],
  ['commands/old.md', 'name: review', undefined],
])('a copy at %s with "%s"', (destination, frontmatter, message) => {
  const policy = {
    agents: { qa: { description: 'Reviews' } },
    skills: { review: {} },
    files: { [destination]: 'a.md' },
  };
  const found = warnings('copy-collision', policy, { 'a.md': `---\n${frontmatter}\n---\n` });
  expect(found.map((one) => one.message)).toEqual(message === undefined ? [] : [expect.stringContaining(message)]);
});

test('a hook under extra gets the checks of any hook, as warnings', () => {
  const hooks = { PreToolUse: [{ matcher: 'bash', hooks: [{ type: 'command', command: 'audit' }] }] };
  expect(compileText({ version: 1, hooks }).diagnostics).toMatchObject([{ code: 'dead-matcher' }]);
  expect(warnings('dead-hook', { extra: { hooks } })).toMatchObject([{ hint: 'Did you mean "Bash"?' }]);
});

test('a copied command that forks an agent which nobody defines', () => {
  const policy = { agents: { review: { description: 'Reviews' } }, files: { 'commands/go.md': 'go.md' } };
  const found = (agent) =>
    warnings('dead-restriction', policy, { 'go.md': `---\ncontext: fork\nagent: ${agent}\n---\n` });
  expect(found('reviw')).toMatchObject([
    { message: expect.stringContaining('as general-purpose'), hint: 'Did you mean "review"?' },
  ]);
  expect([found('review'), found('general-purpose')]).toEqual([[], []]);
});
