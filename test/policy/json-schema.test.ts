import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod';
import { compiled, ROOT } from '../support/project.ts';

const schema = JSON.parse(compiled({ version: 1 }).files.find(({ path }) => path === 'policy.schema.json').content);

test.each([
  ['policy.yaml', true],
  ['test/compile/cases/every-field/policy.yaml', true],
  ['test/compile/cases/empty-sections/policy.yaml', true],
  ['test/compile/cases/unknown-names/policy.yaml', false],
  ['test/compile/cases/bad-values/policy.yaml', false],
])('an editor with policy.schema.json accepts %s: %s', (path, isAccepted) => {
  expect(z.fromJSONSchema(schema).safeParse(parse(readFileSync(join(ROOT, path), 'utf8'))).success).toBe(isAccepted);
});

test('every top-level key has a description', () => {
  expect(Object.entries(schema.properties).filter(([, { description }]) => !description)).toEqual([]);
});
