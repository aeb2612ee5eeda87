import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { readCommands } from '../../../src/engine/shell/commands.ts';
import * as parser from '../../../src/engine/shell/parser.ts';
import { assigningLines, lines, literalWords, nested } from './generate.ts';
import { forcePush, readOnly } from './rules.ts';
import { scratchRepository } from './scratch.ts';

const seed = Number(process.env.SHELL_TEST_SEED ?? 1);
const numRuns = Number(process.env.SHELL_TEST_RUNS ?? 1500);
const sample = <Value>(values: fc.Arbitrary<Value>, share = 1) => [
  ...new Set(fc.sample(values, { seed, numRuns: Math.ceil(numRuns * share), unbiased: true })),
];

const scratch = scratchRepository();
afterAll(scratch.remove);

test('a line that is judged to only read leaves a repository unchanged under bash', () => {
  const passed = sample(lines).filter((line) => readOnly(line).kind === 'open');
  expect(passed.length).toBeGreaterThan(numRuns / 5);
  expect(passed.filter(scratch.changes)).toEqual([]);
});

test('so does one that sets variables and uses them', () => {
  const passed = sample(assigningLines).filter((line) => readOnly(line).kind === 'open');
  expect(passed.length).toBeGreaterThan(numRuns / 10);
  expect(passed.filter(scratch.changes)).toEqual([]);
});

test('the same generator and comparison do catch writers among the refused lines', () => {
  // Without redirections and plain writers, what is left writes through an option or an expansion.
  const subtle = sample(lines, 0.4).filter((line) => readOnly(line).kind !== 'open' && !/>|touch|tee/.test(line));
  expect(subtle.filter(scratch.changes).length).toBeGreaterThan(10);
  expect(scratch.changes('git tag v2')).toBe(true);
  expect(scratch.changes('git log')).toBe(false);
});

test('a force-push that bash really starts is never open', () => {
  // A stand-in for git, which leaves a file behind when it is asked to force.
  const standIn = `: > a.txt; mkdir bin; printf '#!/bin/sh\\ncase " $* " in *" push "*-f*|*" push "*-uf*) : > forced;; esac' > bin/git; chmod +x bin/git`;
  const pushes = fc.constantFrom(
    'git push -f',
    'git -C . push a --force',
    "g'i't push -{u,f}",
    'git push -uf',
    'git push a',
  );
  const results = sample(nested(pushes), 0.2).map((line) => ({
    line,
    forced: scratch.run(`${standIn}; (PATH="$PWD/bin:$PATH"; ${line}) >/dev/null; ls forced; rm -rf bin forced`) !== '',
  }));
  scratch.changes(':');
  expect(results.filter(({ forced }) => forced).length).toBeGreaterThan(numRuns / 30);
  expect(results.filter(({ line, forced }) => forced && forcePush(line).kind === 'open')).toEqual([]);
});

test('quotes, escapes and braces give the words that bash gives', () => {
  const readable = sample(literalWords).flatMap((word) => {
    const args = readCommands(`show ${word} end`, () => parser).commands[0]?.forms[0]?.args;
    return args?.every((arg) => arg.kind === 'literal') ? [{ word, args: args.slice(1).map((arg) => arg.text) }] : [];
  });
  expect(readable.length).toBeGreaterThan(numRuns / 2);
  for (let start = 0; start < readable.length; start += 500) {
    const batch = readable.slice(start, start + 500);
    const script = batch.map(({ word }) => `printf '%s ' ${word} end; echo`).join('\n');
    const printed = scratch.run(script).split('\n');
    expect(batch.map(({ word }, at) => ({ word, args: printed[at]?.split(' ').slice(0, -1) }))).toEqual(batch);
  }
});
