// A scripted model behind the part of the Messages API that Claude Code needs. Each thread gets one step a turn.

import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { CLAUDE_TEXTS } from '../../clients/claude/facts/texts.ts';
import { type LoopbackServer, sendJson, serveOnLoopback } from './loopback.ts';

export type Input = Record<string, unknown>;

export interface ToolCall {
  name: string;
  input: Input;
}

export interface RecordedCall extends ToolCall {
  id: string;
  /** `isError` and `result` are absent if Claude Code never reported back on the call. */
  isError?: boolean;
  result?: string;
  /** All that the model was sent between this call and its next turn, such as a hook's added context. */
  followedBy?: string;
}

/** One conversation with the model: the main session, or one subagent. */
export interface Thread {
  /** `main`, or Claude Code's id for the agent. */
  id: string;
  /** Which script it follows: `main`, a marker of `subagents`, or `subagent`. */
  key: string;
  /** The tools that Claude Code offered it. */
  tools: string[];
  /** Its system prompt and first messages, where prompts and briefings arrive. */
  opening: string;
  calls: RecordedCall[];
  /** All that it was sent since its last turn. */
  lastSent: string;
}

/** One turn of the model: a tool call, a text that ends the turn, or a function that picks one of those. */
export type Step = ToolCall | string | ((seen: { threads: Thread[] }) => ToolCall | string);

export interface Scripts {
  main?: readonly Step[];
  /** Each subagent that no marker of `subagents` claims follows its own copy of these steps. */
  subagent?: readonly Step[];
  /** Steps by marker. The first marker that occurs in a subagent's opening wins. */
  subagents?: Record<string, readonly Step[]>;
  /** Picks the turns of a thread whose steps have run out. By default the thread says "done". */
  nextStep?: (thread: Thread) => ToolCall | string;
}

export function call(name: string, input: Input = {}): ToolCall {
  return { name, input };
}

/** Starts an agent in the foreground. An undefined type is left out of the call. */
export function spawnAgent(type: string | undefined, prompt = 'go', extra: Input = {}): ToolCall {
  return call('Agent', { description: 'test', prompt, subagent_type: type, run_in_background: false, ...extra });
}

export interface ContentBlock {
  type: string;
  text?: string;
  tool_use_id?: string;
  is_error?: boolean;
  content?: Content;
}

export type Content = string | ContentBlock[] | undefined;

export interface MessagesRequest {
  model: string;
  stream?: boolean;
  system?: Content;
  messages: { role: string; content: Content }[];
  tools?: { name: string; input_schema?: Input }[];
}

export type Answer = { type: 'text'; text: string } | { type: 'tool_use'; id: string; name: string; input: Input };

export function blocksOf(content: Content): ContentBlock[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
}

export function textOf(content: Content): string {
  return blocksOf(content)
    .map((block) => block.text ?? JSON.stringify(block))
    .join('\n');
}

export function sendAnswer(response: ServerResponse, request: MessagesRequest, id: string, answer: Answer): void {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id, type: 'message', role: 'assistant', model: request.model, usage };
  const stop_reason = answer.type === 'tool_use' ? 'tool_use' : 'end_turn';
  if (!request.stream) {
    sendJson(response, { ...message, content: [answer], stop_reason });
    return;
  }
  const [content_block, delta] =
    answer.type === 'tool_use'
      ? [
          { ...answer, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(answer.input) },
        ]
      : [
          { ...answer, text: '' },
          { type: 'text_delta', text: answer.text },
        ];
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'content_block_start', index: 0, content_block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}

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
// which only its system prompt shows.
export function threadId(headers: IncomingHttpHeaders, body: MessagesRequest): string | undefined {
  const agentId = headers['x-claude-code-agent-id'];
  if (typeof agentId === 'string') return agentId;
  if (textOf(body.system).includes(CLAUDE_TEXTS.subagentPrompt)) return SLASH_FORK;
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
  const sent = body.messages.slice(body.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const blocks = sent.flatMap(({ content }) => blocksOf(content));
  thread.lastSent = blocks.map((block) => block.text ?? textOf(block.content)).join('\n');
  const last = thread.calls.at(-1);
  if (last !== undefined) last.followedBy ??= thread.lastSent;
}

export async function startMockModel(scripts: Scripts, threadOf = threadId): Promise<MockModel> {
  const requests: ModelRequest[] = [];
  const threads: Thread[] = [];
  const pending = new Map<string, Step[]>();

  function openThread(id: string, body: MessagesRequest): Thread {
    const opening = [body.system, ...body.messages.map((message) => message.content)].map(textOf).join('\n');
    const [key, steps] = chooseScript(scripts, id, opening);
    const thread = { id, key, opening, tools: body.tools?.map((tool) => tool.name) ?? [], calls: [], lastSent: '' };
    threads.push(thread);
    pending.set(id, [...steps]);
    return thread;
  }

  function takeTurn(id: string, body: MessagesRequest): Answer {
    // Slash forks all have one id, so only a conversation with no answer yet shows that another has begun.
    const isNewFork = id === SLASH_FORK && body.messages.every(({ role }) => role !== 'assistant');
    const thread = (isNewFork ? undefined : threads.findLast((known) => known.id === id)) ?? openThread(id, body);
    recordResults(thread, body);
    const next = pending.get(id)?.shift() ?? scripts.nextStep?.(thread) ?? 'done';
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
    const thread = threadOf(request.headers, body);
    requests.push({ thread, headers: request.headers, body });
    const answer: Answer = thread === undefined ? { type: 'text', text: 'ok' } : takeTurn(thread, body);
    sendAnswer(response, body, `msg_${requests.length}`, answer);
  });
  return { ...server, requests, threads };
}
