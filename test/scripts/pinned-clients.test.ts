import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { clientsUsedBy } from '../../scripts/pinned-clients.mjs';
import { ROOT } from '../support/project.ts';

function testFilesIn(folder) {
  return readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.test.ts'))
    .map((path) => join(ROOT, folder, path));
}

test.each([
  ['test/engine', []],
  ['test/clients/pi', ['pi']],
  ['test/verify', ['claude']],
  ['test/clients', ['claude', 'pi']],
])('%s uses the clients %j', async (folder, clients) => {
  const files = testFilesIn(folder);
  expect(files.length).toBeGreaterThan(0);
  expect(await clientsUsedBy(files)).toEqual(clients);
});
