import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startMcpStubs } from '../../src/verify/harness/index.ts';
import { bylaw, CLI, ROOT, scratch, snapshot, writeFiles } from '../support/project.ts';
import { logOf, testServer } from './support.ts';

const LOCK = 'servers.lock.json';
const reads = (name) => ({ name, annotations: { readOnlyHint: true } });
const config = (mcpServers) => JSON.stringify({ mcpServers });
const lockOf = (cwd) => JSON.parse(readFileSync(join(cwd, LOCK), 'utf8')).servers;
const namesIn = (cwd, server = 's') => lockOf(cwd)[server].tools.map(({ name }) => name);
const sync = (cwd, args = [], env = {}) => bylaw(['servers', 'sync', ...args], { cwd, env });

function project(mcpServers, policy = {}) {
  const capabilities = { writes: { tools: ['mcp__s'], except: ['group:mcp-read'] } };
  return scratch({
    'policy.yaml': JSON.stringify({ version: 1, capabilities, ...policy }),
    '.mcp.json': config(mcpServers),
  });
}

/** Does not block this process, which may be the server. */
function startSync(cwd, env = {}) {
  const home = scratch();
  const child = spawn(process.execPath, [CLI, 'servers', 'sync'], {
    cwd,
    env: { HOME: home, CLAUDE_CONFIG_DIR: home, PI_CODING_AGENT_DIR: home, ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  return { child, done: once(child, 'close').then(([status]) => ({ status, output })) };
}

async function listen(handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, url: `http://127.0.0.1:${server.address().port}/mcp` };
}

/** A process that nobody has reaped yet is not running. */
function isRunning(pid) {
  const stat = `/proc/${pid}/stat`;
  if (existsSync('/proc/self')) return existsSync(stat) && !/\) Z /.test(readFileSync(stat, 'utf8'));
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('follows pages, declares what Claude Code declares, calls no tool, and writes a sorted lock', () => {
  const log = join(scratch(), 'log');
  const put = { name: 'put', description: 'Text', inputSchema: { type: 'object', properties: { b: {}, a: {} } } };
  const cwd = project({ s: testServer({ tools: [put, reads('get.one'), 'drop'], pageSize: 1, log }), unnamed: {} });
  const { status, stdout, stderr } = sync(cwd);
  expect(status).toBe(0);
  expect(stderr).toMatch(/^Starting s, from .*\.mcp\.json: .*server\.mjs/);
  expect(stdout).toMatch(/\+ get_one +reads +may call: everyone\n +\+ put +unknown +may call: main\n/);
  expect(readFileSync(join(cwd, LOCK), 'utf8')).toBe(`{
  "version": 1,
  "servers": {
    "s": {
      "tools": [
        { "name": "drop", "fields": [] },
        { "name": "get.one", "readOnlyHint": true, "fields": [] },
        { "name": "put", "fields": [ "a", "b" ] }
      ]
    }
  }
}
`);
  const [, ...requests] = logOf(log);
  expect(requests[0].params.capabilities).toEqual({ roots: { listChanged: true }, elicitation: { form: {}, url: {} } });
  expect(requests.map(({ method }) => method).slice(2)).toEqual(['tools/list', 'tools/list', 'tools/list']);
});

test('a direction mark in a name is spelled out in the lock', () => {
  const cwd = project({ s: testServer({ tools: ['a\u202eb'] }) });
  sync(cwd);
  expect(readFileSync(join(cwd, LOCK), 'utf8')).toContain('"a\\u202eb"');
  expect(namesIn(cwd)).toEqual(['a\u202eb']);
});

test('--check writes nothing, and fails on a difference', () => {
  const cwd = project({ s: testServer({ tools: ['a', 'b'] }) });
  sync(cwd);
  expect(sync(cwd, ['--check']).status).toBe(0);
  writeFiles(cwd, { '.mcp.json': config({ s: testServer({ tools: [reads('a'), 'c'] }) }) });
  const before = snapshot(cwd);
  const { status, stdout } = sync(cwd, ['--check', '--json']);
  expect([status, snapshot(cwd)]).toEqual([1, before]);
  expect(JSON.parse(stdout).servers[0].changes).toMatchObject([
    { name: 'mcp__s__a', change: 'changed', oldHint: 'unknown', hint: 'reads', callers: ['main', 'others'] },
    { name: 'mcp__s__b', change: 'removed' },
    { name: 'mcp__s__c', change: 'added', callers: ['main'] },
  ]);
});

test('names choose servers, and a full sync drops those that the policy no longer names', () => {
  const servers = { s: testServer({ tools: ['a'] }), 'do.cs': testServer({ fault: 'no-tools' }) };
  const cwd = project(servers, { servers: { 'do.cs': { tools: ['old'] } } });
  expect(sync(cwd, ['do.cs']).stdout).toContain('The policy lists old under "servers"');
  expect(lockOf(cwd)).toEqual({ do_cs: { tools: [] } });
  expect(sync(cwd, ['docs'])).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "do_cs"?') });
  writeFiles(cwd, { 'policy.yaml': 'version: 1\nservers: {s: {}}\n' });
  sync(cwd, ['s']);
  expect(Object.keys(lockOf(cwd))).toEqual(['do_cs', 's']);
  sync(cwd);
  expect(Object.keys(lockOf(cwd))).toEqual(['s']);
});

test('mends a policy that names a tool which the lock lacks', () => {
  const cwd = project({ s: testServer({ tools: ['first'] }) });
  sync(cwd);
  writeFiles(cwd, {
    'policy.yaml': 'version: 1\ncapabilities: {rule: {tools: [mcp__s__second]}}\n',
    '.mcp.json': config({ s: testServer({ tools: ['first', 'second'] }) }),
  });
  expect(bylaw(['gen'], { cwd })).toMatchObject({ status: 2, stderr: expect.stringContaining('bylaw servers sync') });
  expect(sync(cwd)).toMatchObject({ status: 0, stderr: expect.stringContaining('open-tools') });
  expect(bylaw(['gen'], { cwd }).status).toBe(0);
});

test('a local definition beats the project, and the project beats the user', () => {
  const entry = (name) => ({ s: testServer({ tools: [name] }) });
  const cwd = project({});
  const home = scratch({ '.claude.json': config(entry('user')) });
  sync(cwd, [], { HOME: home, CLAUDE_CONFIG_DIR: undefined });
  expect(namesIn(cwd)).toEqual(['user']);
  writeFiles(cwd, { '.mcp.json': config(entry('project')) });
  sync(cwd, [], { CLAUDE_CONFIG_DIR: home });
  expect(namesIn(cwd)).toEqual(['project']);
  writeFiles(home, { '.claude.json': JSON.stringify({ projects: { [cwd]: { mcpServers: entry('local') } } }) });
  sync(cwd, [], { CLAUDE_CONFIG_DIR: home });
  expect(namesIn(cwd)).toEqual(['local']);
});

test('expands variables as Claude Code does, and shows no secret', () => {
  const log = join(scratch(), 'log');
  const variable = (text) => `$\{${text}}`;
  const args = [...['SET', 'UNSET:-d', 'EMPTY:-d', 'UNSET'].map(variable), '$SET', '--api-key', 'written-secret'];
  const cwd = project({ s: { ...testServer({ log, fault: 'exit' }, ...args), env: { TOKEN: variable('SET') } } });
  const { output } = sync(cwd, [], { SET: 'opensesame', EMPTY: '' });
  expect(logOf(log)[0]).toMatchObject({
    cwd,
    args: ['opensesame', 'd', '', variable('UNSET'), '$SET', '--api-key', 'written-secret'],
    env: { TOKEN: 'opensesame', CLAUDE_PROJECT_DIR: cwd },
  });
  expect(output).toContain('| The token *** is not valid');
  expect(output).toContain('Set UNSET, which its entry uses.');
  expect(output).not.toMatch(/opensesame|written-secret/);
});

test.each([
  testServer({ fault: 'exit' }, '-e', 'DB_PASSWORD=opensesame', '-e', 'MODE=readonly'),
  testServer({ fault: 'exit' }, '-H', 'Authorization: opensesame', '--mode=readonly'),
  testServer({ fault: 'exit' }, '-e', 'GITHUB_PAT=opensesame', '--auth', 'opensesame2', '--mode', 'readonly'),
  testServer({ fault: 'exit' }, 'postgres://app:opensesame@127.0.0.1/readonly'),
  testServer({ fault: 'exit' }, 'http://127.0.0.1/readonly?access=opensesame'),
  { type: 'http', url: 'http://app:opensesame@127.0.0.1/readonly' },
  { type: 'http', url: 'http://127.0.0.1/readonly', headers: { Authorization: 'opensesame\nand more' } },
])('hides a secret that is written in the entry, and not the rest: %#', (entry) => {
  const { output } = sync(project({ s: entry }));
  expect(output).toContain('readonly');
  expect(output).not.toContain('opensesame');
});

test.each([
  ['is not under "mcpServers"', undefined],
  ['no-such-server cannot be started: no such file', { command: 'no-such-server' }],
  ['exited with status 3', testServer({ fault: 'exit' })],
  ['exited with status 4', testServer({ fault: 'exit-with-child' })],
  ['has over 1000 pages', testServer({ fault: 'endless' })],
  ['repeats a cursor', testServer({ tools: ['a'], fault: 'cursor' })],
  ['tool "b" has no valid "inputSchema"', testServer({ tools: ['a', { name: 'b', inputSchema: 5 }] })],
  ['"annotations.readOnlyHint"', testServer({ tools: [{ name: 'b', annotations: { readOnlyHint: 'no' } }] })],
  ['has a "url" and no "type"', { url: 'http://127.0.0.1/' }],
  ['has no valid "args"', { command: 'node', args: 'a b' }],
])('a server that fails keeps its entry: %s', (cause, entry) => {
  const cwd = project({ s: entry, fine: testServer({ tools: ['new'] }) }, { servers: { fine: {} } });
  const tools = [{ name: 'old', fields: [] }];
  writeFiles(cwd, { [LOCK]: JSON.stringify({ version: 1, servers: { s: { tools } } }) });
  expect(sync(cwd)).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  expect([namesIn(cwd), namesIn(cwd, 'fine')]).toEqual([['old'], ['new']]);
});

test('a server that hangs is ended with its children, after the timeout or on Ctrl-C', async () => {
  const [first, second] = [join(scratch(), 'log'), join(scratch(), 'log')];
  const pids = (log) => logOf(log).flatMap(({ pid }) => pid ?? []);
  const { status, stderr } = sync(project({ s: testServer({ fault: 'hang', log: first }) }), ['--timeout', '3']);
  expect([status, stderr]).toEqual([1, expect.stringContaining('no list within 3 seconds')]);
  expect(pids(first).map(isRunning)).toEqual([false, false]);

  const { child, done } = startSync(project({ s: testServer({ fault: 'hang', log: second }) }));
  await vi.waitFor(() => expect(pids(second).map(isRunning)).toEqual([true, true]), 20_000);
  child.kill('SIGINT');
  await done;
  await vi.waitFor(() => expect(pids(second).map(isRunning)).toEqual([false, false]), 20_000);
});

test('lists over HTTP', async () => {
  const stubs = await startMcpStubs({ s: ['a', 'b'] });
  onTestFinished(() => stubs.close());
  const cwd = project(stubs.config);
  expect(await startSync(cwd).done).toMatchObject({ status: 0, output: expect.stringContaining('Contacting s') });
  expect([namesIn(cwd), stubs.calls]).toEqual([['a', 'b'], []]);
});

test('lists over SSE', async () => {
  const streams = [];
  const { url } = await listen(async (request, response) => {
    if (request.method === 'GET') {
      streams.push(response.writeHead(200, { 'content-type': 'text/event-stream' }));
      response.write('event: endpoint\ndata: /messages\n\n');
      return;
    }
    const { id, params } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const tools = [{ name: 'a', inputSchema: { type: 'object' } }];
    const result = { ...params, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' }, tools };
    if (id !== undefined) streams[0].write(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`);
    response.writeHead(202).end();
  });
  const cwd = project({ s: { type: 'sse', url } });
  expect((await startSync(cwd).done).status).toBe(0);
  expect(namesIn(cwd)).toEqual(['a']);
});

test('sends headers, and tells a login from a closed port', async () => {
  const seen = [];
  const { server, url } = await listen((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(401).end();
  });
  const cwd = project({ s: { type: 'http', url, headers: { Authorization: 'Bearer $\u007bTOKEN}' } } });
  expect((await startSync(cwd, { TOKEN: 'opensesame' }).done).output).toContain('needs a login (HTTP 401)');
  expect(seen).toEqual(['Bearer opensesame']);
  await once(server.close(), 'close');
  expect((await startSync(cwd).done).output).toContain('cannot be reached: ECONNREFUSED');
  expect(existsSync(join(cwd, LOCK))).toBe(false);
});

test.each([
  ['.mcp.json', '{\n  // servers\n}', 'line 2, column 3 (JSON has no comments)'],
  [LOCK, '{"version": 2}', 'Upgrade bylaw.'],
])('a bad %s stops the sync, with nothing written', (file, text, cause) => {
  const cwd = writeFiles(project({ s: testServer({}) }), { [file]: text });
  const before = snapshot(cwd);
  expect(sync(cwd)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(snapshot(cwd)).toEqual(before);
});

test('the MCP library is in a bundle of its own', () => {
  const hasLibrary = (name) => readFileSync(join(ROOT, 'dist', name), 'utf8').includes('notifications/initialized');
  expect(['mcp.cjs', 'cli.cjs'].map(hasLibrary)).toEqual([true, false]);
});
