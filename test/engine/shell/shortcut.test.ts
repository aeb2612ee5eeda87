import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { PROGRAMS } from '../../../src/engine/shell/programs.ts';
import { mayNameFile, mayRun, spelledOut } from '../../../src/engine/shell-shortcut.ts';
import { patterns } from './rules.ts';

test('the shortcut knows every program that can name a file', () => {
  const namesFile = (line) => judgeLine(line, [], [], { fileRule: () => 0 }).kind === 'covered';
  const lines = [...Object.keys(PROGRAMS), 'find'].flatMap((program) =>
    ['a b', '-i a b', '-p a b', '-o a', '--output=a', 'of=a', '. -delete'].map((args) => `${program} ${args}`),
  );
  const naming = lines.filter((line) => namesFile(line) && spelledOut(line) !== undefined);
  expect(naming.length).toBeGreaterThan(100);
  expect(naming.filter((line) => !mayNameFile(spelledOut(line)))).toEqual([]);
});

test('a line that the shortcut skips is open to the reader too', () => {
  const piece = fc.constantFrom(
    ...` | | | |;|&&|(|)|'|"|\\|\n|>|$a|a=|r|m|RM|rm.exe|/bin/|cat|.|git|show|-f|a|ls|env|eval|sh -c|xargs -I% %`.split(
      '|',
    ),
  );
  const [rule] = patterns('rm * -f *');
  let skipped = 0;
  for (const pieces of fc.sample(fc.array(piece, { maxLength: 10, size: 'max' }), { seed: 1, numRuns: 10_000 })) {
    const line = pieces.join('');
    const spelled = spelledOut(line);
    if (spelled === undefined) continue;
    if (!mayRun(spelled, rule)) expect(judgeLine(line, [rule], []).kind, line).toBe('open');
    if (mayNameFile(spelled)) continue;
    skipped += 1;
    expect(judgeLine(line, [], [], { fileRule: () => 0 }).kind, line).toBe('open');
  }
  expect(skipped).toBeGreaterThan(1000);
});
