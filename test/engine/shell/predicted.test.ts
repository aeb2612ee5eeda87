import { posix } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { ALWAYS_READ_ONLY, OPERANDS, READ_ONLY_BY_OPTIONS } from '../../../src/engine/shell/program-lists.ts';
import { writingLines } from './generate.ts';
import { scratchRepository } from './scratch.ts';

const seed = Number(process.env.SHELL_TEST_SEED ?? 1);
const numRuns = Math.ceil(Number(process.env.SHELL_TEST_RUNS ?? 1500) / 5);

const scratch = scratchRepository();
afterAll(scratch.remove);

function predictedEdits(line: string): string[] {
  const paths: string[] = [];
  const fileRule = ({ access, path }) => {
    if (access === 'edit') paths.push(posix.normalize(path).replace(/\/$/, ''));
    return undefined;
  };
  judgeLine(line, [], [], { fileRule });
  return paths;
}

test('each file that bash changes through a listed program or a redirection was predicted', () => {
  const results = fc.sample(writingLines, { seed, numRuns, unbiased: true }).map((line) => {
    const predicted = predictedEdits(line);
    const changed = scratch.changedFiles(line);
    const missed = changed.filter((file) => !predicted.some((path) => `${file}/`.startsWith(`${path}/`)));
    return { line, changed, missed };
  });
  expect(results.filter(({ changed }) => changed.length > 0).length).toBeGreaterThan(numRuns / 3);
  expect(results.filter(({ missed }) => missed.length > 0)).toEqual([]);
});

test('each program that only reads has its operands listed, or shows no content of a file', () => {
  const names = [
    ...ALWAYS_READ_ONLY.split(' '),
    ...Object.keys(READ_ONLY_BY_OPTIONS).filter((key) => !key.includes(' ')),
  ];
  const showNoContent =
    ': [ basename break cd command continue date df dirname du echo env exit expr false file free getconf git groups hostname id ' +
    'locale ls nproc numfmt pgrep popd printenv printf ps pushd pwd read readlink realpath seq set sleep stat sw_vers test tr true ' +
    'type uname uptime whereis which whoami';
  expect(names.filter((name) => !Object.hasOwn(OPERANDS, name)).sort()).toEqual(showNoContent.split(' '));
});
