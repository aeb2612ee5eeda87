import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { fileProgramNames } from '../../../src/engine/shell/operands.ts';
import { FILE_PROGRAMS, mayNameFile, mayRun, spelledOut } from '../../../src/engine/shell-shortcut.ts';
import { patterns } from './rules.ts';

test('the shortcut knows every program that can name a file', () => {
  expect(new Set(FILE_PROGRAMS.split(' '))).toEqual(new Set([...fileProgramNames(), 'dd', '-delete']));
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
