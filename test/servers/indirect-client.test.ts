import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, clientFolders, describeClient, runOnClient } from '../support/client.ts';
import { compiled, install, writeFiles } from '../support/project.ts';
import { logOf, testServer } from './support.ts';

/** Makes the calls beside a plugin that supplies the servers. Gives what reached each server. */
async function arrivals(policy, servers, calls) {
  const folders = clientFolders();
  const log = (name) => join(folders.home, `${name}.log`);
  const tools = ['get_issue', 'delete_issue'];
  const mcpServers = Object.fromEntries(servers.map((name) => [name, testServer({ tools, log: log(name) })]));
  const plugin = writeFiles(join(folders.home, 'kit'), {
    '.claude-plugin/plugin.json': '{"name": "my-kit"}',
    '.mcp.json': JSON.stringify({ mcpServers }),
  });
  install(compiled({ version: 1, ...policy }), folders.configDir);
  await runOnClient({
    ...folders,
    extraArgs: ['--plugin-dir', plugin],
    allowedTools: calls.map(([tool]) => tool),
    main: calls.map(([tool, input]) => call(tool, input)),
  });
  const arrived = ({ method, params }) => ({ 'tools/call': params?.name, 'resources/read': params?.uri })[method] ?? [];
  return servers.map((name) => logOf(log(name)).flatMap(arrived));
}

describeClient('servers that a plugin supplies', () => {
  const servers = ['tracker', 'a__b', 'other'];
  const calls = servers.flatMap((server) => [
    [`mcp__plugin_my-kit_${server}__get_issue`, {}],
    [`mcp__plugin_my-kit_${server}__delete_issue`, {}],
    ['ReadMcpResourceTool', { server: `plugin:my-kit:${server}`, uri: 'note://one' }],
  ]);
  const everything = ['get_issue', 'delete_issue', 'note://one'];

  test('are open without a rule', async () => {
    expect(await arrivals({}, servers, calls)).toEqual([everything, everything, everything]);
  });

  test('follow the rules on their own names', async () => {
    const capabilities = {
      tracker: { tools: ['mcp__tracker'], except: ['mcp__tracker__get_*'], holders: 'none' },
      odd: { tools: ['mcp__a__b'], holders: 'none' },
    };
    expect(await arrivals({ servers: { a__b: {} }, capabilities }, servers, calls)).toEqual([
      ['get_issue', 'note://one'],
      [],
      everything,
    ]);
  });
});
