import { readSync } from 'node:fs';
import { canonicalTool } from '../clients/claude/tools.ts';
import { callerOf } from '../rules/names.ts';
import type { Call, Rules } from '../rules/types.ts';
import { errorCode, isObject, type JsonObject } from '../text/data.ts';

/** Synchronous, since starting a stream costs more than all the rest of a guard. */
export function readStdin(): Buffer {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    try {
      const size = readSync(0, chunk);
      if (size === 0) return Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, size));
    } catch (error) {
      if (errorCode(error) === 'EOF') return Buffer.concat(chunks);
      if (errorCode(error) !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

export function parsePayload(bytes: Buffer): JsonObject {
  const payload: unknown = JSON.parse(bytes.toString().replace(/^\ufeff/, ''));
  if (!isObject(payload)) throw new Error('the payload is not a JSON object');
  return payload;
}

function optionalText(payload: JsonObject, key: string): string | undefined {
  const value = payload[key] ?? undefined;
  if (value !== undefined && typeof value !== 'string') throw new Error(`"${key}" in the payload is not text`);
  return value;
}

/** Who made the call. Only the top level counts: `tool_input` may hold the same keys. */
export function callerIn(rules: Rules, payload: JsonObject): Pick<Call, 'caller' | 'agentType'> {
  const agentType = optionalText(payload, 'agent_type');
  return { caller: callerOf(rules, agentType, optionalText(payload, 'agent_id') !== undefined), agentType };
}

/** Throws on a payload that names no call, so that the guard fails closed. */
export function callIn(rules: Rules, payload: JsonObject): Call {
  const common = { ...callerIn(rules, payload), cwd: optionalText(payload, 'cwd') || process.cwd() };
  if (payload.hook_event_name === 'UserPromptExpansion') {
    const input = { skill: optionalText(payload, 'command_name'), args: optionalText(payload, 'command_args') };
    if (!input.skill) throw new Error('the payload names no command');
    return { ...common, tool: 'Skill', input, via: 'slash' };
  }
  const tool = optionalText(payload, 'tool_name');
  if (!tool || !isObject(payload.tool_input)) throw new Error('the payload names no tool, or has no input');
  const via = payload.hook_event_name === 'PreSkillShellCommand' ? 'inline' : undefined;
  return { ...common, tool: canonicalTool(tool), input: payload.tool_input, via };
}
