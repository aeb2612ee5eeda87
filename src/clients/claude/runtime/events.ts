// Between Claude Code's hook protocol and `decide`.
import type { Objection } from '../../../engine/decide.ts';
import type { PolicyEvent } from '../../../model/event.ts';
import { callerOf } from '../../../model/names.ts';
import type { Rules } from '../../../model/rules.ts';
import { isObject, type JsonObject } from '../../../util/data.ts';
import { agentIn, optionalText } from '../facts/payload.ts';
import { canonicalTool } from '../facts/tools.ts';

/** Throws on a payload that names no call or command, so that the guard fails closed. */
export function eventIn(rules: Rules, payload: JsonObject): PolicyEvent {
  const { agentType, isSubagent } = agentIn(payload);
  const cwd = optionalText(payload, 'cwd') || process.cwd();
  const origin = { caller: callerOf(rules, agentType, isSubagent), agentType, cwd };
  if (payload.hook_event_name === 'UserPromptExpansion') {
    const name = optionalText(payload, 'command_name');
    if (!name) throw new Error('the payload names no command');
    return { kind: 'command', ...origin, name, args: optionalText(payload, 'command_args') };
  }
  const tool = optionalText(payload, 'tool_name');
  if (!tool || !isObject(payload.tool_input)) throw new Error('the payload names no tool, or has no input');
  const isInline = payload.hook_event_name === 'PreSkillShellCommand';
  return { kind: 'call', ...origin, tool: canonicalTool(tool), input: payload.tool_input, isInline };
}

/** Each event wants its own shape. On 2.1.358 the wrong one shows the user an error dump. */
export function answerFor(eventName: unknown, { effect, message }: Pick<Objection, 'effect' | 'message'>): JsonObject {
  if (eventName === 'UserPromptExpansion') return { decision: 'block', reason: message };
  const hookEventName = eventName === 'PreSkillShellCommand' ? eventName : 'PreToolUse';
  return { hookSpecificOutput: { hookEventName, permissionDecision: effect, permissionDecisionReason: message } };
}
