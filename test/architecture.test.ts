import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/project.ts';

/** A part of src may import itself and what stands before it. */
const ORDER = [
  'text',
  'diagnostics',
  'clients',
  'policy',
  'rules',
  'runtime',
  'targets',
  'lint',
  'compile.ts',
  'sync',
  'report',
  'import',
  'verify',
  'cli',
];
const PURE = ['text', 'diagnostics', 'clients', 'policy', 'rules', 'targets', 'lint', 'compile.ts'];

const IMPORTS = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
  .flatMap((file) =>
    [...readFileSync(join(ROOT, 'src', file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({
      file,
      name,
    })),
  );

const partOf = (file) => file.split('/')[0];

test('imports point one way', () => {
  const local = IMPORTS.filter(({ name }) => name.startsWith('.'));
  const rank = (file) => ORDER.indexOf(partOf(file));
  expect(local.length).toBeGreaterThan(100);
  expect(local.filter(({ file, name }) => rank(file) === -1 || rank(join(dirname(file), name)) > rank(file))).toEqual(
    [],
  );
});

test('the compiler touches no file, process or network', () => {
  expect(
    IMPORTS.filter(({ file, name }) => PURE.includes(partOf(file)) && /^node:(?!path$|crypto$)/.test(name)),
  ).toEqual([]);
});
