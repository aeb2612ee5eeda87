import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LIMITS } from '../../../src/engine/shell/limits.ts';
import { ALWAYS_READ_ONLY, READ_ONLY_BY_OPTIONS } from '../../../src/engine/shell/program-lists.ts';
import { WRAPPERS } from '../../../src/engine/shell/wrappers.ts';
import { readOnly } from './rules.ts';

const paragraphs = readFileSync(new URL('../../../docs/shell-commands.md', import.meta.url), 'utf8').split('\n\n');

const codeIn = (text = '') => [...text.matchAll(/`([^`]+)`/g)].map((match) => match[1] ?? '');

function rows(header: string): string[][] {
  const table = paragraphs.find((paragraph) => paragraph.startsWith(header)) ?? '';
  return table
    .split('\n')
    .slice(2)
    .map((row) => row.slice(2, -2).split(' | '));
}

test('the page lists exactly the commands of group:inspect', () => {
  const always = paragraphs[paragraphs.findIndex((text) => text.startsWith('These commands take any arguments')) + 1];
  expect(codeIn(always)).toEqual(ALWAYS_READ_ONLY.split(' ').sort());

  const documented = [
    ...rows('| Commands | Refused |').flatMap(([names, refused]) =>
      codeIn(names).map((name) => [name, codeIn(refused).join(' ')]),
    ),
    ...rows('| Commands | Among').flatMap(([names]) => codeIn(names).map((name) => [name, ''])),
  ];
  const actual = Object.entries(READ_ONLY_BY_OPTIONS).map(([name, syntax]) => [
    name,
    'deny' in syntax ? syntax.deny : '',
  ]);
  expect(documented.sort()).toEqual([...actual, ['find', '']].sort());
});

test('the page lists exactly the wrappers', () => {
  const actual = ['plain', 'opaque', 'privileged'].map((trust) =>
    Object.keys(WRAPPERS).filter((name) => WRAPPERS[name]?.trust === trust),
  );
  expect(rows('| Wrappers |').map(([, names]) => codeIn(names))).toEqual(actual);
});

test('the page states every limit', () => {
  expect(rows('| Limit |').map(([, value]) => Number(value?.replaceAll(',', '')))).toEqual(Object.values(LIMITS));
});

test('each suggested rewrite turns a refused line into one that passes', () => {
  const rewrites = rows('| Refused | Write instead |');
  expect(rewrites.length).toBeGreaterThan(0);
  for (const [refused, instead] of rewrites) {
    for (const line of codeIn(refused)) expect(readOnly(line).kind, line).toBe('covered');
    for (const line of codeIn(instead)) expect(readOnly(line).kind, line).toBe('open');
  }
});
