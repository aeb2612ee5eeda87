import { diffLines } from 'diff';
import { describe, expect, test } from 'vitest';
import { bylaw, compiled, ROOT, scratch } from '../support/project.ts';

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
    expect(added.map(({ value }) => value.split(' | ')[0])).toEqual(['| agent-1', '| web']);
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
});

describe('bylaw explain', () => {
  const explain = (...args) => bylaw(['explain', ...args], { cwd: ROOT });

  test.each([
    [['qa', 'Bash', 'git diff'], 'deny', 'tools: [group:shell]'],
    [['qa', 'WebFetch', 'example.com'], 'deny', 'tools: [Read, Grep'],
    [['Explore', 'Bash', 'git diff'], 'allow', 'except: [group:inspect]'],
    [['dev', 'Bash', 'git push -f'], 'deny', 'Bash(git push * -f *)'],
    [['dev', 'Write', 'a.ts', '--branch', 'main'], 'deny', 'issue:'],
    [['dev', 'Write', '{"file_path": "a.ts"}', '--branch', '42-a'], 'allow', 'can: [write-tools'],
    [['main', 'Task', 'dev: Tidy up'], 'deny', 'match:'],
    [['main', 'Skill', 'review-pr #4'], 'allow', 'delegation:'],
  ])('%j is %s, with the line behind it', (args, effect, line) => {
    const answer = JSON.parse(explain(...args, '--json').stdout);
    expect(answer.effect).toBe(effect);
    expect(answer.reasons[0].sourceLine).toContain(line);
  });

  test('prints the matrix, and one agent', () => {
    expect(explain().stdout).toMatch(/^write-tools +yes +yes +no +no +no +yes +no$/m);
    expect(explain('qa').stdout).toMatch(/^yes +review +policy\.yaml:\d+[\s\S]*Started by: +\/review-pr/m);
  });

  test('points out a misspelt agent, and refuses a misspelt tool', () => {
    expect(explain('dve').stderr).toContain('Did you mean "dev"?');
    expect(explain('dev', 'bash')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('Did you mean "Bash"?'),
    });
  });

  test("names the user's own hooks that also match", () => {
    const cwd = scratch({
      'policy.yaml':
        'version: 1\nhooks:\n  PreToolUse:\n    - { matcher: Bash, hooks: [{ type: command, command: audit }] }\n',
    });
    expect(bylaw(['explain', 'main', 'Bash', 'ls'], { cwd }).stdout).toContain(
      'policy.yaml:4: your PreToolUse hook audit',
    );
    expect(bylaw(['explain', 'main', 'Read'], { cwd }).stdout).not.toContain('audit');
  });
});
