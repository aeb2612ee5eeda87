import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readCommands } from '../../../src/engine/shell/commands.ts';
import { lineJudge } from '../../../src/engine/shell/line.ts';
import * as parser from '../../../src/engine/shell/parser.ts';
import { plainCommands } from '../../../src/engine/shell/plain.ts';
import { patterns } from './rules.ts';

const NAMES =
  'ls git cd cd sh env sudo xargs find printf read trap command ./x -x 2 a=b if done time eval export alias let function'.split(
    ' ',
  );
const PIECES = [
  ...[
    'a',
    '2',
    '-c',
    '-v',
    '-exec',
    'push',
    'switch',
    '=',
    'x=y',
    '.',
    ',',
    '%d',
    '+',
    '@',
    ':',
    'rm',
    'do',
    "''",
    '""',
    "'a b'",
    '"a b"',
    `"it's"`,
  ],
  ...[`'"'`, "';'", '"| &&"', "'$(rm x)'", "'\\'", "'{}'", '"*"', "'é\t'", '"#"', "'rm x'", "'$a[1]'", '"2>&1"'],
  ...['*', '*', '~', '~/', '^', '--a=', '-', '"a\\|b"', '"\\("', '"a\nb"', '"!a"', 'branch', '-m', 'branch -M'],
];
const STRAYS = [...'*?[]{}()<>|&;$`\\!#~\'" \t\n\r', '2>/dev/nullx', '2>&1x', '|&', ';;', '2>', 'é'];

const word = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 2 }).map((pieces) => pieces.join(''));
const command = fc
  .tuple(
    fc.constantFrom(...NAMES),
    fc.array(word, { maxLength: 4 }),
    fc.constantFrom('', '', ' 2>/dev/null', ' 2>&1', ' 2>&1 a'),
  )
  .map(([name, words, redirect]) => [name, ...words].join(' ') + redirect);
const line = fc
  .tuple(
    command,
    fc.array(fc.tuple(fc.constantFrom(' && ', ' || ', ' | ', '; ', '|', '&&', ';'), command), { maxLength: 2 }),
  )
  .map((parts) => parts.flat(2).join(''));
const damaged = fc.tuple(line, fc.nat(), fc.constantFrom(...STRAYS)).map(([text, at, stray]) => {
  const cut = at % (text.length + 1);
  return text.slice(0, cut) + stray + text.slice(cut);
});

test('a plain line is read exactly as the parser reads it', () => {
  let plain = 0;
  const agrees = (text) => {
    if (plainCommands(text) === undefined) return;
    plain += 1;
    // A final newline changes nothing for a shell, and sends the line to the parser.
    expect(plainCommands(`${text}\n`)).toBeUndefined();
    expect(readCommands(text, () => parser)).toEqual(readCommands(`${text}\n`, () => parser));
  };
  fc.assert(fc.property(fc.oneof(line, damaged), agrees), { seed: 7, numRuns: 10_000 });
  expect(plain).toBeGreaterThan(1000);
});

test('an ordinary search needs no parser, and a substitution does', () => {
  const noParser = () => {
    throw new Error('The parser is missing.');
  };
  const { commands } = readCommands('cd src && grep -rn "a b" . 2>/dev/null | head -20', noParser);
  expect(commands.map(({ text }) => text)).toEqual(['cd src', 'grep -rn "a b" . 2>/dev/null', 'head -20']);
  expect(readCommands('grep "a\\|b" ~/src/*.ts && git log HEAD^', noParser).commands).toHaveLength(2);
  expect(() => readCommands('echo $(ls)', noParser)).toThrow('The parser is missing.');
  expect(() => readCommands("sh -c 'ls'", noParser)).toThrow('The parser is missing.');
});

test('a rename that may fail is read by the parser', () => {
  expect(plainCommands('git branch -fm topic; git commit')).toBeUndefined();
  expect(plainCommands('git branch -a | head')).toHaveLength(2);
});

test('a line is parsed once for all the rules that ask about it', () => {
  const parsed = [];
  const readScript = (source, ...rest) => {
    parsed.push(source);
    parser.readScript(source, ...rest);
  };
  const judge = lineJudge({ parser: () => ({ readScript }) });
  const verdicts = (text) => ['rm *', 'ls *'].map((pattern) => judge(text, patterns(pattern), []).kind);
  expect(verdicts('echo $(ls)')).toEqual(['open', 'covered']);
  expect(verdicts('echo $(rm x)')).toEqual(['covered', 'open']);
  expect(parsed).toEqual(['echo $(ls)', 'echo $(rm x)']);
});
