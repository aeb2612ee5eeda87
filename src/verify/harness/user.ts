// A scripted stand-in for the user, over the protocol that the Agent SDK speaks to the client.
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { isObject } from '../../util/data.ts';
import { parseEvents } from './events.ts';

export interface PermissionRequest {
  /** The `id` of the recorded call. */
  callId: string;
  /** Set if a hook answered `ask`. */
  hookReason?: string;
}

export interface User {
  /** The next prompt, given how the client answered the last. Undefined ends the session. */
  type(lastAnswer: string | undefined): string | undefined;
  permit(request: PermissionRequest): boolean;
}

export const USER_ARGS = ['--input-format', 'stream-json', '--permission-prompt-tool', 'stdio'];

export function conversation(user: User): (input: Writable, output: Readable) => void {
  return (input, output) => {
    const send = (message: object): boolean => input.write(`${JSON.stringify(message)}\n`);

    function prompt(lastAnswer?: string): void {
      const content = user.type(lastAnswer);
      if (content === undefined) input.end();
      else send({ type: 'user', message: { role: 'user', content } });
    }

    createInterface({ input: output }).on('line', (line) => {
      const [event] = parseEvents(line);
      if (event?.type === 'result') prompt(String(event.result ?? ''));
      if (event?.type !== 'control_request' || !isObject(event.request)) return;
      const { tool_use_id, hook_asked, hook_ask_reason, input: updatedInput } = event.request;
      const hookReason = hook_asked ? String(hook_ask_reason ?? '') : undefined;
      const response = user.permit({ callId: String(tool_use_id), hookReason })
        ? { behavior: 'allow', updatedInput }
        : { behavior: 'deny', message: 'The scripted user said no.' };
      send({ type: 'control_response', response: { subtype: 'success', request_id: event.request_id, response } });
    });
    prompt();
  };
}
