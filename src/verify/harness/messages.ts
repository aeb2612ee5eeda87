// The part of the Messages API's wire format that the mock model needs.
import type { ServerResponse } from 'node:http';
import { sendJson } from './loopback.ts';
import type { Input } from './steps.ts';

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
