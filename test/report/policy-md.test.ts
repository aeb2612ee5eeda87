import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { diffLines } from 'diff';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { compiled, ROOT } from '../support/project.ts';

describe('POLICY.md', () => {
  const report = (policy) => compiled(policy).files.find(({ path }) => path === 'POLICY.md').content;
  const crowd = () => ({
    version: 1,
    capabilities: {
      writes: { tools: ['group:write'], gate: 'issue' },
      web: { tools: ['group:web'] },
      delegation: { tools: ['group:spawn'] },
    },
    gates: { issue: { match: '#\\d+' } },
    agents: Object.fromEntries(
      Array.from({ length: 100 }, (_, n) => [`agent-${n}`, { description: 'Works', can: n % 3 ? [] : ['writes'] }]),
    ),
    skills: Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`skill-${n}`, { agent: `agent-${n}` }])),
  });

  test('with 100 agents has short lines and a small picture', () => {
    const text = report(crowd());
    expect(Math.max(...text.split('\n').map((line) => line.length))).toBeLessThan(160);
    expect(/```mermaid\n([^`]*)```/.exec(text)[1].split('\n').length).toBeLessThan(20);
  });

  test('shows a one-line change as a few lines', () => {
    const after = crowd();
    after.agents['agent-1'].can = ['web'];
    const added = diffLines(report(crowd()), report(after)).filter((part) => part.added);
    expect(added.map(({ value }) => value.split(' | ')[0])).toEqual(['| agent-1']);
  });

  test("shows users' text as text", () => {
    const text = report({
      version: 1,
      capabilities: {
        leaks: { tools: ['Write'], input: { content: 'a|`b`' }, reason: 'No <b>keys</b> | *ever*\n# really' },
      },
      agents: { 'a"]b': { description: 'Odd' } },
    });
    expect(text).toContain('matches `` a\\|`b` `` | deny | – | No \\<b\\>keys\\</b\\> \\| \\*ever\\* # really |');
    expect(text).toContain('["a#34;#93;b"]');
  });

  const changedLines = (before, after) =>
    diffLines(report(before), report(after)).reduce(
      (sum, part) => sum + (part.added || part.removed ? part.count : 0),
      0,
    );
  const team = () => {
    const { capabilities, gates, checks, agents } = parse(readFileSync(join(ROOT, 'policy.yaml'), 'utf8'));
    const plain = Object.entries(agents).map(([name, { can, tools }]) => [name, { description: 'Works', can, tools }]);
    return { version: 1, capabilities, gates, checks, agents: Object.fromEntries(plain), skills: { plan: {} } };
  };

  test.each([
    'Write',
    'group:web',
    'group:inspect',
    'Bash(rm *)',
    'Read(.env)',
    'Agent(dev)',
    'Skill(x)',
    'WebFetch(domain:a.com)',
  ])('takes at most three lines for a new capability on %s', (rule) => {
    for (const holders of ['main', 'all']) {
      const after = team();
      after.capabilities.added = { tools: [rule], holders };
      expect(changedLines(team(), after)).toBeLessThanOrEqual(3);
    }
  });

  test('takes at most four lines for a new agent', () => {
    const after = team();
    after.agents.added = { description: 'New', can: ['review', 'docs-writes', 'delegation'], tools: ['Read', 'Agent'] };
    expect(changedLines(team(), after)).toBeLessThanOrEqual(4);
  });

  test('says what each caller holds, and which grant never works', () => {
    const text = report({
      version: 1,
      capabilities: {
        shell: { tools: ['group:shell'] },
        tests: { tools: ['Bash(npm test *)'] },
        web: { tools: ['group:web'], holders: 'all' },
        merge: { tools: ['mcp__git__merge'], holders: 'none' },
      },
      agents: { qa: { description: 'Reviews', can: ['tests'], cannot: ['web'] } },
    });
    expect(text).toContain('| main | every capability; **not** merge | – |');
    expect(text).toContain('| qa | tests (never works: it lacks shell); **not** web | – |');
    expect(text).toContain('| web | everyone |');
  });

  test('names only the layers that each target has', () => {
    const of = (target) => report({ ...crowd(), targets: [target] });
    expect(of('claude')).toContain('| capability writes | guard, frontmatter hook, 4 names in `disallowedTools` |');
    expect(of('plugin')).toContain('hooks/hooks.json');
    expect(of('plugin')).not.toMatch(/frontmatter|settings\.json/);
    expect(of('pi')).toMatch(/extensions\/bylaw\/index\.js[\s\S]*names in `disallowed_tools`/);
    expect(of('pi')).not.toMatch(/\.sh\b|frontmatter|disallowedTools|disableAllHooks/);
  });

  test('shows every hook, copied agent and forking command', () => {
    const hooks = (command) => ({ PreToolUse: [{ hooks: [{ type: 'command', command }] }] });
    const { files } = compiled(
      {
        version: 1,
        extra: { hooks: hooks('session') },
        agents: { qa: { description: 'Reviews' } },
        skills: { lint: { extra: { hooks: hooks('skill') } } },
        files: { 'agents/old.md': 'old.md', 'commands/ship.md': 'ship.md' },
      },
      {
        'old.md': `---\nname: qa\ndescription: Old\nhooks: ${JSON.stringify(hooks('copy'))}\n---\n`,
        'ship.md': '---\ncontext: fork\nagent: qa\n---\n',
      },
    );
    const text = files.find(({ path }) => path === 'POLICY.md').content;
    expect(text).toContain('| `settings.json` | always | PreToolUse | all | `session` |');
    expect(text).toContain('| once /lint is used | PreToolUse | all | `skill` |');
    expect(text).toContain('| `agents/old.md` | while qa runs | PreToolUse | all | `copy` |');
    expect(text).toContain('| /ship (copied `commands/ship.md`) | qa |');
    expect(text).toMatch(/Not enforced[\s\S]*agents\/old\.md is also named "qa"/);
  });

  test('follows a chain of agents to its end', () => {
    const text = report({
      version: 1,
      capabilities: {
        writes: { tools: ['group:write', 'group:shell'] },
        starts: { tools: ['group:spawn'], except: ['Agent(helper)'] },
      },
      agents: {
        qa: { description: 'Reviews' },
        helper: { description: 'Helps', can: ['starts'] },
        dev: { description: 'Works', can: ['writes'] },
      },
    });
    expect(text).toMatch(/^- qa can reach .*writes by starting helper through the Agent tool, which starts dev/m);
  });
});
