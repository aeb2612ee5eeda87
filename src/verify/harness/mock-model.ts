// A scripted stand-in for the model. Each thread gets its steps one a turn, then "done".
import type { IncomingHttpHeaders } from 'node:http';
import { type LoopbackServer, serveOnLoopback } from './loopback.ts';
import { type Answer, blocksOf, type MessagesRequest, sendAnswer, textOf } from './messages.ts';
import type { Scripts, Step, Thread } from './steps.ts';

export interface ModelRequest {
  /** Absent for a side query, such as a prompt hook's. */
  thread: string | undefined;
  headers: IncomingHttpHeaders;
  body: MessagesRequest;
}

export interface MockModel extends LoopbackServer {
  requests: ModelRequest[];
  threads: Thread[];
}

const SLASH_FORK = 'slash-fork';

// Subagent requests carry a header, except for a forked skill started as a slash command,
// which only its system prompt gives away (wording as of 2.1.358).
function threadId(headers: IncomingHttpHeaders, body: MessagesRequest): string | undefined {
  const agentId = headers['x-claude-code-agent-id'];
  if (typeof agentId === 'string') return agentId;
  if (textOf(body.system).includes('the agent that launched you')) return SLASH_FORK;
  return body.tools?.length ? 'main' : undefined;
}

function chooseScript(scripts: Scripts, id: string, opening: string): [key: string, steps: readonly Step[]] {
  if (id === 'main') return ['main', scripts.main ?? []];
  const marked = Object.entries(scripts.subagents ?? {}).find(([marker]) => opening.includes(marker));
  return marked ?? ['subagent', scripts.subagent ?? []];
}

function recordResults(thread: Thread, body: MessagesRequest): void {
  const calls = new Map(thread.calls.map((call) => [call.id, call]));
  for (const block of body.messages.flatMap((message) => blocksOf(message.content))) {
    const call = calls.get(block.tool_use_id ?? '');
    if (!call) continue;
    call.isError = block.is_error === true;
    call.result = textOf(block.content);
  }
}

export async function startMockModel(scripts: Scripts): Promise<MockModel> {
  const requests: ModelRequest[] = [];
  const threads: Thread[] = [];
  const pending = new Map<string, Step[]>();

  function openThread(id: string, body: MessagesRequest): Thread {
    const opening = [body.system, ...body.messages.map((message) => message.content)].map(textOf).join('\n');
    const [key, steps] = chooseScript(scripts, id, opening);
    const thread = { id, key, opening, tools: body.tools?.map((tool) => tool.name) ?? [], calls: [] };
    threads.push(thread);
    pending.set(id, [...steps]);
    return thread;
  }

  function takeTurn(id: string, body: MessagesRequest): Answer {
    // Slash forks all have one id, so only a conversation with no answer yet shows that another has begun.
    const isNewFork = id === SLASH_FORK && body.messages.every(({ role }) => role !== 'assistant');
    const thread = (isNewFork ? undefined : threads.findLast((known) => known.id === id)) ?? openThread(id, body);
    recordResults(thread, body);
    const next = pending.get(id)?.shift() ?? scripts.improvise?.(thread) ?? 'done';
    const step = typeof next === 'function' ? next({ threads }) : next;
    if (typeof step === 'string') return { type: 'text', text: step };
    const call = { id: `toolu_${requests.length}`, name: step.name, input: step.input };
    thread.calls.push(call);
    return { type: 'tool_use', ...call };
  }

  const server = await serveOnLoopback((request, text, response) => {
    if (request.method !== 'POST' || request.url?.split('?')[0] !== '/v1/messages') {
      response.writeHead(404).end();
      return;
    }
    const body: MessagesRequest = JSON.parse(text);
    const thread = threadId(request.headers, body);
    requests.push({ thread, headers: request.headers, body });
    const answer: Answer = thread === undefined ? { type: 'text', text: 'ok' } : takeTurn(thread, body);
    sendAnswer(response, body, `msg_${requests.length}`, answer);
  });
  return { ...server, requests, threads };
}
