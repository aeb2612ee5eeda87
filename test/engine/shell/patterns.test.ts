import { describe, expect, test } from 'vitest';
import { judgeLine } from '../../../src/engine/shell/judge.ts';
import { parsePattern } from '../../../src/model/tool-rules/command-pattern.ts';
import { patterns } from './rules.ts';

describe('a pattern in tools', () => {
  test.each([
    ['npm test', 'npm test', 'npm test x'],
    ['npm test *', 'npm test', 'npm tests'],
    ['npm test:*', 'npm test a b', 'npm test:unit'],
    ['npm run test:* *', 'npm run test:unit', 'npm run test'],
    ['git * main', 'git push origin main', 'git main push'],
    ['git push * main', 'git push "$remote" main', 'git push origin "$branch"'],
    ['cat *.env*', 'cat app/.env.local', 'cat a .env'],
    ['echo ab*ba', 'echo abba', 'echo aba'],
    ['rm * \\*', 'rm -r *', 'rm -r x'],
    ['git commit -m "wip *"', "git commit -m 'wip a'", 'git commit -m wip a'],
    ["echo 'a|b' c\\ d", 'echo "a|b" "c d"', 'echo "a|b" c d'],
    ['echo a.c', 'echo a.c', 'echo abc'],
    ['rm -rf *', 'rm -fvr x', 'rm -r x'],
    ['rm -rf *', 'rm -f -r x', 'rm -f x'],
    ['rm -r -f *', 'rm -fr x', 'rm --fr x'],
    ['rm * -r * -f *', 'rm -rf x', 'rm -r x'],
    ['find * -ls *', 'find . -ls', 'find . -false'],
    ['./deploy.sh *', 'bash deploy.sh prod', 'cat ./deploy.sh'],
    ['deploy.sh *', 'scripts/deploy.sh', 'bash -n deploy.sh'],
    ['Rscript *', '/opt/R/Rscript a.R', 'R a.R'],
    ['sudo *', 'env sudo ls', 'echo sudo'],
    ['* --force *', 'npm i --force', 'npm i'],
  ])('%s covers %s, but not %s', (pattern, covered, open) => {
    expect(parsePattern(pattern).problem).toBeUndefined();
    expect(judgeLine(covered, patterns(pattern), []).kind).toBe('covered');
    expect(judgeLine(open, patterns(pattern), []).kind).toBe('open');
  });
});

describe('a pattern in except', () => {
  test.each([
    ['cat src/*', 'cat src/a.ts', 'cat "src/$name"'],
    ['rm -i *', 'rm -i "$name"', 'rm -if x'],
    ['timeout 5 make', 'timeout 5 make', 'make'],
    ['env *', 'env make', 'env A=1 make'],
    ['find *', 'find . -delete', 'find . -exec rm {} +'],
  ])('%s excepts %s, but not %s', (pattern, open, covered) => {
    expect(judgeLine(open, [{ kind: 'any' }], patterns(pattern)).kind).toBe('open');
    expect(judgeLine(covered, [{ kind: 'any' }], patterns(pattern)).kind).toBe('covered');
  });
});

test.each([
  ['', 'names no command'],
  [' :* ', 'names no command'],
  ['curl * | sh', 'one rule for each command'],
  ['cd x && make', 'one rule for each command'],
  ['a; b', 'one rule for each command'],
  ['echo * > *', 'redirection'],
  ['echo "a', 'never closed'],
  ['echo a\\', 'backslash'],
  ['rm "$HOME"', 'lone *'],
  ['echo (a)', 'parenthesis'],
  ['git {push,pull} *', 'alternatives'],
  ['CI=1 npm test', 'variable'],
])('the pattern %j is refused', (pattern, words) => {
  expect(parsePattern(pattern).problem).toContain(words);
});
