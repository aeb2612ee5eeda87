// Between Claude Code's hook protocol and `decide`.

import { type Objection, warningText } from '../../../engine/decide.ts';
import { alwaysStops, mayStop } from '../../../model/effects.ts';
import type { Call, Origin, PolicyEvent } from '../../../model/event.ts';
import { callerOf } from '../../../model/names.ts';
import type { Rules } from '../../../model/rules.ts';
import { isObject, type JsonObject } from '../../../util/data.ts';
import { optionalText, STOP_EVENTS } from '../facts/payload.ts';
import { callingAgent } from '../facts/teammates.ts';
import { canonicalTool } from '../facts/tools.ts';

export interface Answer extends Pick<Objection, 'effect' | 'message'> {
  /** What the model is told of a call that may still run. */
  warning?: string;
}

/** For objections whose first is the verdict. */
export function answerOf(objections: readonly Objection[]): Answer | undefined {
  const [verdict] = objections;
  if (verdict === undefined) return undefined;
  const { effect } = verdict;
  const message = alwaysStops(effect) ? objections.map((denial) => denial.message).join('\n') : verdict.message;
  return { effect, message, warning: warningText(objections) };
}

interface Protocol {
  /** The hook events that carry this kind of event. */
  hookEvents: string[];
  /** Throws on a payload that lacks what it needs, so that the guard fails closed. */
  decode(payload: JsonObject, origin: Origin): PolicyEvent;
  /** Each event wants its own shape. On 2.1.358 the wrong one shows the user an error dump. */
  encode(answer: Answer, hookEvent: unknown): JsonObject;
}

function toolCallIn(payload: JsonObject): Pick<Call, 'tool' | 'input'> {
  const tool = optionalText(payload, 'tool_name');
  if (!tool || !isObject(payload.tool_input)) throw new Error('the payload names no tool, or has no input');
  return { tool: canonicalTool(tool), input: payload.tool_input };
}

const PROTOCOLS: Record<PolicyEvent['kind'], Protocol> = {
  call: {
    hookEvents: ['PreToolUse', 'PreSkillShellCommand'],
    decode(payload, origin): PolicyEvent {
      const isInline = payload.hook_event_name === 'PreSkillShellCommand';
      return { kind: 'call', ...origin, ...toolCallIn(payload), isInline };
    },
    encode({ effect, message, warning }, hookEvent): JsonObject {
      const hookEventName = hookEvent === 'PreSkillShellCommand' ? hookEvent : 'PreToolUse';
      // A warning has no decision, since "allow" would skip the permission prompt.
      const decision = mayStop(effect) && { permissionDecision: effect, permissionDecisionReason: message };
      return { hookSpecificOutput: { hookEventName, ...decision, additionalContext: warning } };
    },
  },
  command: {
    hookEvents: ['UserPromptExpansion'],
    decode(payload, origin): PolicyEvent {
      const name = optionalText(payload, 'command_name');
      if (!name) throw new Error('the payload names no command');
      return { kind: 'command', ...origin, name, args: optionalText(payload, 'command_args') };
    },
    encode: ({ message }) => ({ decision: 'block', reason: message }),
  },
  finished: {
    hookEvents: ['PostToolUse'],
    decode: (payload, origin) => ({ kind: 'finished', ...origin, ...toolCallIn(payload) }),
    encode: ({ message, warning }) => ({
      hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: warning ?? message },
    }),
  },
  stop: {
    hookEvents: STOP_EVENTS,
    // The guard adds what the agent's record says.
    decode: (_payload, origin) => ({ kind: 'stop', ...origin, called: [], sentBack: undefined }),
    // `additionalContext` would keep the agent working too, so a warning goes to the user alone.
    encode: ({ effect, message, warning }) =>
      mayStop(effect) ? { decision: 'block', reason: message } : { systemMessage: warning ?? message },
  },
};

/** A person may register a rule's script for another event that carries a call, such as PermissionRequest. */
function protocolOf(hookEvent: unknown): Protocol {
  return (
    Object.values(PROTOCOLS).find(({ hookEvents }) => hookEvents.some((name) => name === hookEvent)) ?? PROTOCOLS.call
  );
}

export function decodeEvent(rules: Rules, payload: JsonObject): PolicyEvent {
  const { agentType, isSubagent } = callingAgent(payload, process.env);
  const cwd = optionalText(payload, 'cwd') || process.cwd();
  const origin = { caller: callerOf(rules, agentType, isSubagent), agentType, cwd };
  return protocolOf(payload.hook_event_name).decode(payload, origin);
}

export function encodeAnswer(hookEvent: unknown, answer: Answer): JsonObject {
  return protocolOf(hookEvent).encode(answer, hookEvent);
}
