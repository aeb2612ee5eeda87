import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, claudeBin, clientFolders, describeClient, runOnClient, spawnAgent } from '../support/client.ts';
import { bylaw, ROOT, writeFiles } from '../support/project.ts';

const bin = (name) => join(ROOT, 'test/pinned-clients/servers/node_modules/.bin', `mcp-server-${name}`);
const LOCK = 'servers.lock.json';
const ENTITY = { type: 'entity', name: 'Ada', entityType: 'person', observations: [] };

function synced(policy) {
  const folders = clientFolders({ 'project/policy.yaml': policy, 'home/memory.jsonl': JSON.stringify(ENTITY) });
  const graph = join(folders.home, 'memory.jsonl');
  const mcpServers = {
    memory: { command: bin('memory'), env: { MEMORY_FILE_PATH: graph } },
    files: { command: bin('filesystem'), args: [folders.home] },
  };
  const cwd = writeFiles(folders.projectDir, { '.mcp.json': JSON.stringify({ mcpServers }) });
  const run = (...args) => bylaw(args, { cwd, env: { CLAUDE_CONFIG_DIR: folders.configDir } });
  expect(run('servers', 'sync')).toMatchObject({ status: 0 });
  return { folders, cwd, graph, run, lock: readFileSync(join(cwd, LOCK), 'utf8') };
}

const POLICY = 'version: 1\ncapabilities:\n  writes: { tools: [mcp__memory], except: [group:mcp-read] }\n';

describeClient('the real servers', () => {
  test('give their tools and hints, and no path. After that gen needs no server', () => {
    const { folders, cwd, run, lock } = synced(`${POLICY}servers: {files: {}}\n`);
    const counts = ({ tools }) => [tools.length, tools.filter(({ readOnlyHint }) => readOnlyHint).length];
    expect(Object.values(JSON.parse(lock).servers).flatMap(counts)).toEqual([14, 10, 9, 3]);
    expect(lock).not.toContain(folders.home);
    expect(run('servers', 'sync', '--check').status).toBe(0);
    rmSync(join(cwd, '.mcp.json'));
    expect([run('gen'), run('gen', '--check')]).toMatchObject([{ status: 0, stderr: '' }, { status: 0 }]);
  });

  test('an agent reads and does not delete, nor call a tool that the lock has never seen', async () => {
    const { folders, cwd, graph, run, lock } = synced(POLICY);
    writeFiles(cwd, { [LOCK]: lock.replace(/.*"open_nodes".*\n/, '') });
    expect(run('apply').status).toBe(0);
    const remove = call('mcp__memory__delete_entities', { entityNames: ['Ada'] });
    const scenario = { ...folders, allowedTools: ['mcp__memory'] };
    const { subagents } = await runOnClient({
      ...scenario,
      main: [spawnAgent('general-purpose')],
      subagent: [call('mcp__memory__read_graph'), remove, call('mcp__memory__open_nodes', { names: ['Ada'] })],
    });
    expect(subagents[0].calls.map(({ result }) => result)).toEqual([
      expect.stringContaining('Ada'),
      expect.stringContaining('Blocked by the bylaw capability "writes"'),
      expect.stringContaining('Blocked by the bylaw capability "writes"'),
    ]);
    expect(readFileSync(graph, 'utf8')).toContain('Ada');
    await runOnClient({ ...scenario, main: [remove] });
    expect(readFileSync(graph, 'utf8')).not.toContain('Ada');
  });

  test('verify tries a reading tool, a writing one and an unknown one', () => {
    const { status, stdout } = synced(POLICY).run('verify', '--json', '--claude', claudeBin);
    expect(status).toBe(0);
    for (const tool of ['open_nodes', 'add_observations', 'bylaw-probe'])
      expect(stdout).toContain(`mcp__memory__${tool}`);
  });
});
