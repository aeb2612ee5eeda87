import { describe, expect, test } from 'vitest';
import { bylaw, ROOT, scratch } from '../support/project.ts';

describe('bylaw explain', () => {
  const explain = (...args) => bylaw(['explain', ...args], { cwd: ROOT });

  test.each([
    [['qa', 'Bash', 'git diff'], 'deny', 'tools: [group:shell]'],
    [['qa', 'WebFetch', 'example.com'], 'deny', 'tools: [Read, Grep'],
    [['Explore', 'Bash', 'git diff'], 'allow', 'except: [group:inspect, group:forge-read]'],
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

  test('covers a worktree inside the project, as the guard does', () => {
    const cwd = scratch({
      'policy.yaml': 'version: 1\ncapabilities:\n  keys: { tools: [Read(keys/**)], holders: none }\n',
      '.git/HEAD': 'ref: refs/heads/main\n',
      '.git/worktrees/w/HEAD': 'ref: refs/heads/w\n',
      '.git/worktrees/w/commondir': '../..\n',
      'trees/w/.git': 'gitdir: ../../.git/worktrees/w\n',
    });
    const effectOf = (path) => JSON.parse(bylaw(['explain', 'main', 'Read', path, '--json'], { cwd }).stdout).effect;
    expect(['trees/w/keys/a', 'trees/w/src/a'].map(effectOf)).toEqual(['deny', 'allow']);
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

  test('names hooks and permission rules from extra, skills and copies', () => {
    const hooks = (command) => ({ PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] });
    const cwd = scratch({
      'policy.yaml': JSON.stringify({
        version: 1,
        extra: { hooks: hooks('session'), permissions: { deny: ['Bash(rm *)'] } },
        agents: { qa: { description: 'Reviews' }, dev: { description: 'Works', hooks: hooks('dev-only') } },
        skills: { lint: { extra: { hooks: hooks('skill') } } },
        files: { 'agents/old.md': 'old.md' },
      }),
      'old.md': `---\nname: qa\ndescription: Old\nhooks: ${JSON.stringify(hooks('copy'))}\n---\n`,
    });
    const { ownRules } = JSON.parse(bylaw(['explain', 'qa', 'Bash', 'ls', '--json'], { cwd }).stdout);
    expect(ownRules.map(({ text }) => text)).toEqual([
      expect.stringContaining('the copied agents/old.md can replace qa'),
      'your PreToolUse hook session',
      'your PreToolUse hook skill, once /lint is used',
      'your PreToolUse hook copy, in agents/old.md',
      'your deny rule Bash(rm *)',
    ]);
  });

  test('shows a grant that never works, and what a chain of agents reaches', () => {
    const cwd = scratch({
      'policy.yaml': JSON.stringify({
        version: 1,
        capabilities: {
          writes: { tools: ['group:write', 'group:shell'] },
          tests: { tools: ['Bash(npm test *)'] },
          starts: { tools: ['group:spawn'], except: ['Agent(helper)'] },
        },
        agents: {
          qa: { description: 'Reviews', can: ['tests'] },
          helper: { description: 'Helps', can: ['starts'] },
          dev: { description: 'Works', can: ['writes'] },
        },
      }),
    });
    expect(bylaw(['explain'], { cwd }).stdout).toMatch(/^tests +yes +blocked +no/m);
    expect(bylaw(['explain', 'qa'], { cwd }).stdout).toMatch(/Can reach: +writes by starting helper .* starts dev/);
    expect(JSON.parse(bylaw(['explain', 'qa', '--json'], { cwd }).stdout)).toMatchObject({
      capabilities: { tests: 'allow' },
      blocked: { tests: { capabilities: ['writes'], toolLists: false } },
      canReach: [{ through: ['helper'] }, { capabilities: ['writes'], through: ['helper', 'dev'] }],
    });
  });
});
