import { describe, expect, test } from 'vitest';
import { bylaw, ROOT, scratch } from '../support/project.ts';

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
