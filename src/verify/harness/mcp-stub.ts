// Stub MCP servers, served from this process over HTTP so that a bundle needs no script on disk.
import { type LoopbackServer, sendJson, serveOnLoopback } from './loopback.ts';
import type { Input } from './mock-model.ts';

/** What a stub tool answers: a result, a tool error (`isError`), or a JSON-RPC error. */
export type StubReply = { text: string; structured?: Input; isError?: boolean } | { rpcError: string };

export type StubTool = (input: Input) => StubReply | Promise<StubReply>;

/** Tools by server: names that just succeed, or a function for each name. */
export type StubServers = Record<string, readonly string[] | Record<string, StubTool>>;

export interface McpCall {
  server: string;
  tool: string;
  input: Input;
}

export interface McpStubs extends LoopbackServer {
  /** The calls that really arrived. */
  calls: McpCall[];
  /** Entries for `mcpServers`, in `--mcp-config` or in an agent's frontmatter. */
  config: Record<string, { type: 'http'; url: string }>;
}

interface RpcRequest {
  id?: string | number;
  method: string;
  params?: { protocolVersion?: string; name?: string; arguments?: Input };
}

type RpcOutcome = { result: Input } | { error: { code: number; message: string } };

interface Stub {
  name: string;
  tools: Map<string, StubTool>;
}

function toStub(name: string, tools: StubServers[string]): Stub {
  const entries = Object.entries<string | StubTool>(tools).map(([key, tool]): [string, StubTool] =>
    typeof tool === 'string' ? [tool, () => ({ text: JSON.stringify({ ok: true, tool }) })] : [key, tool],
  );
  return { name, tools: new Map(entries) };
}

function toOutcome(reply: StubReply): RpcOutcome {
  if ('rpcError' in reply) return { error: { code: -32603, message: reply.rpcError } };
  const content = [{ type: 'text', text: reply.text }];
  return { result: { content, structuredContent: reply.structured, isError: reply.isError } };
}

async function answer(stub: Stub, { method, params = {} }: RpcRequest, calls: McpCall[]): Promise<RpcOutcome> {
  switch (method) {
    case 'initialize': {
      const serverInfo = { name: stub.name, version: '0.0.0' };
      return { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } };
    }
    case 'tools/list': {
      const inputSchema = { type: 'object', properties: {}, additionalProperties: true };
      return { result: { tools: [...stub.tools.keys()].map((name) => ({ name, description: name, inputSchema })) } };
    }
    case 'tools/call': {
      const { name = '', arguments: input = {} } = params;
      calls.push({ server: stub.name, tool: name, input });
      return toOutcome((await stub.tools.get(name)?.(input)) ?? { rpcError: `no tool named ${name}` });
    }
    case 'ping':
      return { result: {} };
    default:
      return { error: { code: -32601, message: 'method not found' } };
  }
}

export async function startMcpStubs(servers: StubServers): Promise<McpStubs> {
  const calls: McpCall[] = [];
  const stubs = new Map(Object.entries(servers).map(([name, tools], index) => [`/mcp/${index}`, toStub(name, tools)]));
  const server = await serveOnLoopback(async (request, body, response) => {
    const stub = stubs.get(request.url ?? '');
    // 405 tells Claude Code that the server has no event stream to listen on.
    if (!stub || request.method !== 'POST') {
      response.writeHead(stub ? 405 : 404).end();
      return;
    }
    const message: RpcRequest = JSON.parse(body);
    if (message.id === undefined) response.writeHead(202).end();
    else sendJson(response, { jsonrpc: '2.0', id: message.id, ...(await answer(stub, message, calls)) });
  });
  const config: McpStubs['config'] = Object.fromEntries(
    [...stubs].map(([path, { name }]) => [name, { type: 'http', url: server.url + path }]),
  );
  return { ...server, calls, config };
}
