import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from './support/project.ts';

/** A layer may import itself and the layers before it. A file belongs to the longest path that it starts with. */
const LAYERS = [
  ['util/'],
  ['diagnostics/'],
  ['clients/claude/facts/', 'clients/pi/facts/', 'clients/targets.ts', 'clients/claude/settings-file.ts'],
  ['policy/', 'forge/schema.ts'],
  ['model/'],
  ['engine/'],
  ['history/', 'sandbox/'],
  ['output/'],
  ['analysis/'],
  ['forge/'],
  ['clients/'],
  ['install/'],
  ['report/'],
  ['compile.ts'],
  ['servers/'],
  ['import/'],
  ['pull/'],
  ['verify/'],
  ['cli/'],
];

const IMPORTS = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.d.ts'))
  .flatMap((file) =>
    [...readFileSync(join(ROOT, 'src', file), 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({
      file,
      name: name.startsWith('.') ? join(dirname(file), name) : name,
    })),
  );

function layerOf(file) {
  const [longest] = LAYERS.flat()
    .filter((path) => file.startsWith(path))
    .sort((left, right) => right.length - left.length);
  return LAYERS.findIndex((paths) => paths.includes(longest));
}

test('imports point one way', () => {
  const local = IMPORTS.filter(({ name }) => name.endsWith('.ts'));
  expect(local.length).toBeGreaterThan(100);
  expect(local.filter(({ file, name }) => layerOf(file) === -1 || layerOf(name) > layerOf(file))).toEqual([]);
});

test('nothing that the compiler imports touches a file, a process or the network', () => {
  const reached = new Set(['compile.ts']);
  for (const from of reached) {
    for (const { file, name } of IMPORTS) if (file === from) reached.add(name);
  }
  expect(reached.size).toBeGreaterThan(50);
  expect(IMPORTS.filter(({ file, name }) => reached.has(file) && /^node:(?!path$|crypto$|buffer$)/.test(name))).toEqual(
    [],
  );
});
