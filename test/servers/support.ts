import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/project.ts';

/** An entry of `mcpServers` that starts server.mjs. */
export function testServer(options, ...args) {
  return { command: process.execPath, args: [join(ROOT, 'test/servers/server.mjs'), JSON.stringify(options), ...args] };
}

/** What a server wrote to its `log`. */
export function logOf(file) {
  return readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
