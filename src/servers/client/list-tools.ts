// Asks one server for its tools. This is the entry point of mcp.cjs, so that no other command loads the MCP library.
import { pathToFileURL } from 'node:url';
import {
  Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import * as z from 'zod/mini';
import type { LockedTool } from '../../policy/servers-lock.ts';
import { errorCode, errorMessage, getAt } from '../../util/data.ts';
import { causeOf } from '../../util/system.ts';
import { count, shorten } from '../../util/words.ts';
import type { CommandEndpoint, Endpoint, Failure, ListOptions, UrlEndpoint } from '../types.ts';
import { serverProcess } from './process.ts';

/** What Claude Code 2.1.358 declares. Some servers list more tools for it. */
const CAPABILITIES = { roots: { listChanged: true }, elicitation: { form: {}, url: {} } };

const MAX_TOOLS = 10_000;
const MAX_PAGES = 1000;

/** The library's `listTools` does not say which tool is malformed, and stops in silence at a cursor that repeats. */
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.nullish(z.string()) });

const flag = z.optional(z.boolean());
const toolSchema = z.object({
  name: z.string().check(z.minLength(1)),
  inputSchema: z.object({ type: z.literal('object'), properties: z.optional(z.record(z.string(), z.unknown())) }),
  annotations: z.optional(z.object({ readOnlyHint: flag, destructiveHint: flag })),
});

const REPORT_IT = "Report it to the server's authors.";

function lockedTool(tool: unknown, index: number): LockedTool | Failure {
  const parsed = toolSchema.safeParse(tool);
  if (!parsed.success) {
    const name = getAt(tool, ['name']);
    const which = typeof name === 'string' && name !== '' ? `"${shorten(name, 100)}"` : `number ${index + 1}`;
    const key = parsed.error.issues[0]?.path.join('.') || 'name';
    return { message: `its tool ${which} has no valid "${key}".`, hint: REPORT_IT };
  }
  const { name, inputSchema, annotations } = parsed.data;
  return { name, ...annotations, fields: Object.keys(inputSchema.properties ?? {}) };
}

async function readPages(client: Client, timeout: number): Promise<LockedTool[] | Failure> {
  const tools: LockedTool[] = [];
  if (client.getServerCapabilities()?.tools === undefined) return tools;
  const cursors = new Set<string>();
  for (let cursor: string | undefined; ; ) {
    const params = cursor === undefined ? {} : { cursor };
    const page = await client.request({ method: 'tools/list', params }, pageSchema, { timeout });
    for (const listed of page.tools) {
      const tool = lockedTool(listed, tools.length);
      if ('message' in tool) return tool;
      if (tools.push(tool) > MAX_TOOLS) return { message: `it lists over ${MAX_TOOLS} tools.`, hint: REPORT_IT };
    }
    if (!page.nextCursor) return tools;
    cursor = page.nextCursor;
    if (cursors.has(cursor)) return { message: 'it repeats a cursor, so its list never ends.', hint: REPORT_IT };
    if (cursors.size >= MAX_PAGES) return { message: `its list has over ${MAX_PAGES} pages.`, hint: REPORT_IT };
    cursors.add(cursor);
  }
}

/** `explain` gives the cause of an error, where the transport knows more than the error says. */
async function listOver(
  transport: Transport,
  { projectDir, seconds, version }: ListOptions,
  explain: (error: unknown) => Failure | undefined,
): Promise<LockedTool[] | Failure> {
  const client = new Client({ name: 'bylaw', version }, { capabilities: CAPABILITIES });
  client.setRequestHandler('roots/list', () => ({ roots: [{ uri: pathToFileURL(projectDir).href }] }));
  client.setRequestHandler('elicitation/create', () => ({ action: 'decline' }));
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<Failure>((resolve) => {
    const message = `it gave no list within ${count(seconds, 'second')}.`;
    timer = setTimeout(resolve, seconds * 1000, { message, hint: 'If it is only slow, raise --timeout.' });
  });
  // Longer than the deadline, which then always comes first.
  const timeout = 2 * seconds * 1000;
  try {
    return await Promise.race([
      deadline,
      client.connect(transport, { timeout }).then(() => readPages(client, timeout)),
    ]);
  } catch (error) {
    const message = `it gave no list: ${errorMessage(error)}`;
    return explain(error) ?? { message, hint: 'Check that it works in Claude Code.' };
  } finally {
    clearTimeout(timer);
    await transport.close();
  }
}

async function listFromCommand(endpoint: CommandEndpoint, options: ListOptions): Promise<LockedTool[] | Failure> {
  const transport = serverProcess(endpoint, options.projectDir);
  const result = await listOver(transport, options, (error) => {
    if (String(getAt(error, ['syscall'])).startsWith('spawn')) {
      const message = `its command ${endpoint.command} cannot be started: ${causeOf(error)}.`;
      return { message, hint: 'Install it, or fix "command". Its arguments belong in "args".' };
    }
    if (transport.ending === undefined) return undefined;
    return {
      message: `it ${transport.ending} before it listed its tools.`,
      hint: 'Run its command by hand to see why.',
    };
  });
  return Array.isArray(result) || transport.stderr.trim() === '' ? result : { ...result, stderr: transport.stderr };
}

async function listFromUrl({ type, url, headers }: UrlEndpoint, options: ListOptions): Promise<LockedTool[] | Failure> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    return { message: 'its "url" is not an HTTP address.', hint: 'Start it with https:// or http://.' };
  }
  // The library's errors lose the status and the cause.
  let failure: Failure | undefined;
  async function watchedFetch(address: string | URL, init?: RequestInit): Promise<Response> {
    const response = await fetch(address, init).catch((error: unknown) => {
      const cause = getAt(error, ['cause']) ?? error;
      const message = `it cannot be reached: ${errorCode(cause) ?? errorMessage(cause)}.`;
      failure ??= { message, hint: 'Check "url" and "headers", and that the server runs.' };
      throw error;
    });
    const { status } = response;
    // Over HTTP, a GET only asks for an optional stream of events.
    if (status < 400 || (type === 'http' && init?.method === 'GET')) return response;
    if (status === 401 || status === 403) {
      const hint = 'bylaw does not use the logins of Claude Code. Give it a token in "headers", from a variable.';
      failure ??= { message: `it needs a login (HTTP ${status}).`, hint };
    }
    failure ??= { message: `it answered with HTTP ${status}.`, hint: 'Check "url" and "type".' };
    return response;
  }
  const settings = { requestInit: { headers }, fetch: watchedFetch };
  const Kind = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return listOver(new Kind(new URL(url), settings), options, () => failure);
}

/** Calls no tool, and leaves no process behind. */
export function listTools(endpoint: Endpoint, options: ListOptions): Promise<LockedTool[] | Failure> {
  return endpoint.type === 'stdio' ? listFromCommand(endpoint, options) : listFromUrl(endpoint, options);
}
