// What a hook gets on stdin.
import { isObject, type JsonObject } from '../../../util/data.ts';

export function parsePayload(bytes: Buffer): JsonObject {
  const payload: unknown = JSON.parse(new TextDecoder().decode(bytes));
  if (!isObject(payload)) throw new Error('the payload is not a JSON object');
  return payload;
}

export function optionalText(payload: JsonObject, key: string): string | undefined {
  const value = payload[key] ?? undefined;
  if (value !== undefined && typeof value !== 'string') throw new Error(`"${key}" in the payload is not text`);
  return value;
}

export interface PayloadAgent {
  agentType: string | undefined;
  isSubagent: boolean;
}

/** Who made the call, by the payload alone. Only the top level counts: `tool_input` may contain the same keys. */
export function agentIn(payload: JsonObject): PayloadAgent {
  return {
    agentType: optionalText(payload, 'agent_type'),
    isSubagent: optionalText(payload, 'agent_id') !== undefined,
  };
}

export const STOP_EVENTS = ['Stop', 'SubagentStop'];

/**
 * Claude Code 2.1.358 compacts and suggests prompts with subagents of its own, which do none of the user's work.
 * They have no type, except under --agent, where they have the session's.
 */
export function isHelperStop(payload: JsonObject): boolean {
  return payload.hook_event_name === 'SubagentStop' && !payload.agent_type;
}
