// A small MCP server over stdio. Its argument is JSON: `tools`, and `fault` to make it misbehave.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { tools = [], fault, log, pageSize = 100 } = JSON.parse(process.argv[2]);
const record = (entry) => log && appendFileSync(log, `${JSON.stringify(entry)}\n`);
const toTool = (tool) => ({ inputSchema: { type: 'object' }, ...(typeof tool === 'string' ? { name: tool } : tool) });

function answer(method, params) {
  const capabilities = fault === 'no-tools' ? {} : { tools: {}, resources: {} };
  if (method === 'initialize') {
    return { protocolVersion: params.protocolVersion, capabilities, serverInfo: { name: 'test', version: '1' } };
  }
  if (method === 'tools/call') return { content: [{ type: 'text', text: 'done' }] };
  if (method === 'resources/list') return { resources: [{ uri: 'note://one', name: 'one' }] };
  if (method === 'resources/read') return { contents: [{ uri: params.uri, text: 'A note' }] };
  if (method !== 'tools/list') return undefined;
  const start = Number(params?.cursor ?? 0);
  const next = start + pageSize < tools.length ? String(start + pageSize) : undefined;
  if (fault === 'endless') return { tools: [], nextCursor: String(start + 1) };
  return { tools: tools.slice(start, start + pageSize).map(toTool), nextCursor: fault === 'cursor' ? '0' : next };
}

record({ pid: process.pid, cwd: process.cwd(), args: process.argv.slice(3), env: process.env });
if (fault === 'exit') {
  console.error(`The token ${process.env.TOKEN} is not valid`);
  process.exit(3);
}
if (fault === 'exit-with-child') {
  spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { stdio: 'inherit' });
  process.exit(4);
}
if (fault === 'hang') {
  const stay = 'process.on("SIGTERM", () => {}); setInterval(() => {}, 1000)';
  record({ pid: spawn(process.execPath, ['-e', stay], { stdio: 'inherit' }).pid });
  process.on('SIGTERM', () => {});
}
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  record({ method, params });
  if (id === undefined || fault === 'hang') continue;
  const result = answer(method, params);
  const outcome = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
}
