import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { LIMITS } from '../../../src/engine/shell/limits.ts';
import { forcePush, patterns, readOnly } from './rules.ts';

const nest = (open: string, close: string, times: number) => `${open.repeat(times)}ls${close.repeat(times)}`;

test('a line at the length limit is judged, and a longer one is unknown', () => {
  const line = 'echo '.padEnd(LIMITS.length, 'a');
  expect(readOnly(line).kind).toBe('open');
  expect(readOnly(`${line}a`)).toMatchObject({ kind: 'unknown', advice: expect.stringContaining(`${LIMITS.length}`) });
});

test.each([
  ['substitutions', 'echo $(', ')'],
  ['eval', 'eval ', ''],
  ['wrappers', 'nice ', ''],
])('%s nest up to the limit', (_, open, close) => {
  expect(readOnly(nest(open, close, LIMITS.nesting)).kind).toBe('open');
  expect(readOnly(nest(open, close, LIMITS.nesting + 1)).kind).toBe('unknown');
});

test.each([
  ['subshells', nest('( ', ' )', 20_000)],
  ['substitutions', nest('echo "$(', ')"', LIMITS.openers)],
  ['here-documents', `cat ${'<<a '.repeat(LIMITS.openers + 1)}`],
  ['defaults', `echo ${nest('${a:-', '}', 20_000)}`],
  ['conditions', nest('if ', '; then :; fi', 10_000)],
  ['arithmetic', `echo $((${'1+'.repeat(50_000)}1))`],
  ['find -exec', nest('find . -exec ', '', 10_000)],
  ['braces in a row', `echo ${'{a,b}'.repeat(30)}`],
  ['braces in braces', `echo ${nest('{a,', '}', 20_000)}`],
  ['scripts that multiply', `eval ${"'eval echo {1..64}{1..64};'{,}{,}{,}{,}{,}{,}{,}{,}"}`],
  ['a NUL', 'ls\0'],
])('a line with runaway %s is unknown to a rule whose words it has', (_, line) => {
  expect(forcePush(`${line}\ngit push -f`).kind).toBe('unknown');
});

test('a long flat line is judged to its end', () => {
  expect(forcePush(`${'ls && '.repeat(20_000)}git push -f`).kind).toBe('covered');
  expect(forcePush(`git push ${'a '.repeat(100_000)}-uf`).kind).toBe('covered');
});

test('a pattern of many stars does not backtrack', () => {
  const stars = patterns(`x ${'* a '.repeat(20)}b`, `x ${'*a'.repeat(20)}b`);
  expect(judgeLine(`x ${'a '.repeat(20_000)}`, stars, []).kind).toBe('open');
  expect(judgeLine(`x ${'a'.repeat(100_000)}`, stars, []).kind).toBe('open');
});

test('a message holds only the start of a long command', () => {
  expect(JSON.stringify(readOnly(`${'x'.repeat(100_000)} y`)).length).toBeLessThan(600);
});

test('short junk is never mistaken for a line that is too complex', () => {
  // An error in the judge itself would show as that advice.
  const token = fc.constantFrom(
    ...'\'"\\`$(){}[]<>|&;#!*=,\n ',
    '<<',
    'env ',
    'sh ',
    '-c ',
    'xargs ',
    'sed ',
    '-',
    'a',
  );
  for (const tokens of fc.sample(fc.array(token, { maxLength: 12, size: 'max' }), { seed: 1, numRuns: 5000 })) {
    expect(JSON.stringify(readOnly(tokens.join(''))), tokens.join('')).not.toContain('nested too deeply');
  }
});

test('a line that names too many files is unknown to a path rule', () => {
  const touching = (count) => judgeLine(`touch ${'a/b '.repeat(count)}`, [], [], { fileRule: () => undefined }).kind;
  expect(touching(LIMITS.pathNames / 2)).toBe('open');
  expect(touching(LIMITS.pathNames / 2 + 1)).toBe('unknown');
});
