import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { editedData } from '../../src/pull/edit.ts';
import { editYaml } from '../../src/pull/yaml-text.ts';

const set = (path, value) => ({ kind: 'set', path: path.split('.').map(step), value });
const append = (path, value) => ({ ...set(path, value), kind: 'append' });
const remove = (path) => ({ kind: 'remove', path: path.split('.').map(step) });
const step = (key) => (/^\d+$/.test(key) ? Number(key) : key);
const edited = (text, edits) => editYaml(text, (data) => editedData(data, edits));

test.each([
  ['a:   b   # why\nc: [ 1,2 ]\n', [set('a', 'x')], 'a: x   # why\nc: [ 1,2 ]\n'],
  ["a: 'b' # why\n", [set('a', 'x')], "a: 'x' # why\n"],
  ['a: b # why\n', [set('a', 'x\ny\n')], 'a: | # why\n  x\n  y\n'],
  ['a: |\n    x\n    y\n\nb: 1\n', [set('a', 'x\nz\n')], 'a: |\n    x\n    z\n\nb: 1\n'],
  [
    'a:\n  b: 1 # one\n\n# next\nc: 2',
    [set('a.d', ['x']), set('e', 3)],
    'a:\n  b: 1 # one\n  d: [x]\n\n# next\nc: 2\ne: 3',
  ],
  ['a: { b: 1, c: 2 }\n', [set('a.d', 'x, y'), remove('a.b')], 'a: { c: 2, d: "x, y" }\n'],
  ['a: [x, y, z]\n', [remove('a.1'), remove('a.2')], 'a: [x]\n'],
  ['a: [\n  x, # one\n  y, # two\n  z\n]\n', [remove('a.1'), append('a', 'w')], 'a: [\n  x, # one\n  z,\n  w\n]\n'],
  ['a:\n- x # one\n- y\n', [set('a', ['w', 'x'])], 'a:\n- w\n- x # one\n'],
  ['a:\n  - b: 1\n    c: 2\n', [remove('a.0.b'), set('a.0.d', 3)], 'a:\n  - c: 2\n    d: 3\n'],
  ['a: &x\n  b: 1\nc: *x\n', [set('c.b', 2)], 'a: &x\n  b: 1\nc:\n  b: 2\n'],
  ['a: &x {b: 1}\nc:\n  <<: *x\n', [set('c.b', 2)], 'a: &x {b: 1}\nc:\n  <<: *x\n  b: 2\n'],
  ['a: &x [b] # why\nc: *x # same\n', [append('a', 'd')], 'a: &x [b, d] # why\nc: [b] # same\n'],
  ['a: &x {b: 1}\nc:\n  <<: *x\n', [set('a.b', 2)], 'a: &x {b: 2}\nc:\n  <<: *x\n  b: 1\n'],
  ['a: &x {b: 1}\nc:\n  <<: *x\n', [set('a.d', 2)], undefined],
  ['a: &x 1\nc: *x\n', [remove('a')], undefined],
  ['a: 1\r\nb:\r\n  c: 1\r\n  e: 1\r\n', [set('b.d', 2), remove('b.e')], 'a: 1\r\nb:\r\n  c: 1\r\n  d: 2\r\n'],
  [
    'v: 1\nhooks:\n  Stop:\n    - matcher: a\n      hooks: [{ command: x }]\n',
    [remove('hooks.Stop.0.hooks.0')],
    'v: 1\n',
  ],
  ['agents:\n  qa:\n    model: x\n', [remove('agents.qa.model')], 'agents:\n  qa: {}\n'],
])('%j keeps its layout', (text, edits, expected) => {
  expect(edited(text, edits)).toBe(expected);
});

const DOCUMENT = `# first
version: 1   # kept
block:
    plain: one # on plain
    quoted: "two"
    empty:
    text: |
      a line
      another

    # before list
    list:
    - a
    -   b: 1
        c: [x, y]
    - # odd
      d
    - - e
      - f
flow: { a: 1, b: [p, q, { r: s }], "c": , d: 'e' }
lines:
  [
    one, # first
    two, three,
    { four: 4 }
  ]
folded: >-
  some
  words
last: end`;

function pathsIn(value, path = []) {
  const keys = typeof value === 'object' && value !== null ? Object.keys(value) : [];
  return keys.flatMap((key) => [[...path, step(key)], ...pathsIn(value[key], [...path, step(key)])]);
}

test('after any edits the text has the new data', () => {
  const text = fc.oneof(
    fc.constantFrom(
      '',
      'yes',
      '007',
      '# x',
      'a: b',
      '- a',
      'a, [b]',
      ' a',
      'a\n',
      'a\n\nb',
      'a\n\n',
      ' a\nb\n',
      '$&',
      "'",
    ),
    fc.string({ unit: 'binary', maxLength: 4 }),
  );
  const leaf = fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null));
  const value = fc.oneof(leaf, fc.array(leaf, { maxLength: 3 }), fc.dictionary(fc.constantFrom('k', 'a b', 'n'), leaf));
  const path = fc.constantFrom(...pathsIn(parse(DOCUMENT)).slice(1));
  const edit = fc.oneof(
    fc.record({ kind: fc.constantFrom('set', 'append', 'remove'), path, value }),
    fc.record({ kind: fc.constant('set'), path: path.map((old) => [...old.slice(0, -1), 'new']), value }),
  );
  fc.assert(
    fc.property(fc.array(edit, { maxLength: 4 }), fc.constantFrom('\n', '\r\n'), (edits, lineBreak) => {
      const result = edited(DOCUMENT.replaceAll('\n', lineBreak), edits);
      expect(parse(result), result).toEqual(editedData(parse(DOCUMENT), edits));
      expect(result).toContain(`# first${lineBreak}version: 1   # kept`);
    }),
    { seed: 1, numRuns: 600 },
  );
});
