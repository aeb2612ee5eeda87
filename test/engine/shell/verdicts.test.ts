import { expect, test } from 'vitest';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { allowList, forcePush, patterns, readOnly } from './rules.ts';

test('a covered line names the command and the rule', () => {
  expect(forcePush('git add . && echo "$(git push origin +main)"')).toEqual({
    kind: 'covered',
    command: 'git push origin +main',
    rule: 2,
  });
  expect(forcePush('sh -c "ls; git push -f"')).toEqual({ kind: 'covered', command: 'git push -f', rule: 1 });
});

test.each([
  ['ls; ls > out.txt', 'ls > out.txt', 'it redirects into out.txt; let it print instead'],
  ['TMPDIR=. sort a', 'TMPDIR=. sort a', 'it sets the variable TMPDIR'],
  ['sudo ls', 'sudo ls', 'it raises privileges with sudo'],
  ['git -c a=b log', 'git -c a=b log', 'it gives git the option -c'],
  [
    'git commit',
    'git commit',
    'git commit is not one of the commands that only read; git status, log, diff, show and blame do',
  ],
  ['sort -uo x', 'sort -uo x', 'sort -o is not known to only read; leave it out'],
  ['find . -exec rm {} +', 'rm {}', 'rm is not one of the commands that only read'],
  ['rg x *.md', 'rg x *.md', '*.md could give rg an option that writes; quote it, or start it with ./'],
])('%s says why it is not excepted', (line, command, detail) => {
  expect(readOnly(line)).toEqual({ kind: 'covered', command, rule: 0, detail });
});

test('a denial names the exception for the same program', () => {
  expect(allowList('npm install').detail).toBe('of npm, this passes: npm test *');
});

test('a command that just matches no exception has no detail', () => {
  expect(allowList('make')).toEqual({ kind: 'covered', command: 'make', rule: 0 });
});

test.each([
  ['$tool x', 'Write the name out'],
  ['cat x | sh', 'save them to a script'],
  ['eval "$x"', 'single quotes'],
  ['echo "a', 'does not parse'],
])('%s says how to rewrite it', (line, words) => {
  expect(readOnly(line)).toEqual({ kind: 'unknown', rule: 0, advice: expect.stringContaining(words) });
});

test('a line is unknown only where its commands matter', () => {
  expect(judgeLine('$x', [{ kind: 'any' }], [])).toEqual({ kind: 'covered', command: '$x', rule: 0 });
  expect(judgeLine('$x', [], []).kind).toBe('open');
  expect(judgeLine('$x', patterns('rm *'), [{ kind: 'any' }]).kind).toBe('open');
  expect(forcePush('git push -f; $x').kind).toBe('covered');
});

test('group:inspect also works in tools', () => {
  expect(judgeLine('make && git log', [{ kind: 'inspect' }], [])).toMatchObject({ command: 'git log' });
  expect(judgeLine('make', [{ kind: 'inspect' }], []).kind).toBe('open');
});

test.each([
  ['git *', 'git status', '{ git status; } > out'],
  ['git *', 'git status', 'git() { :; }; git status'],
  ['find *', 'find . -exec cat {} +', 'find . -exec rm {} +'],
  ['bash *', 'bash -c ls', 'bash -c "rm x"'],
])('with %s except group:inspect, %s is open and %s is not', (pattern, open, covered) => {
  expect(judgeLine(open, patterns(pattern), [{ kind: 'inspect' }]).kind).toBe('open');
  expect(judgeLine(covered, patterns(pattern), [{ kind: 'inspect' }]).kind).toBe('covered');
});
