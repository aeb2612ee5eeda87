import { callerOf } from '../../../model/names.ts';
import type { Call, Rules } from '../../../model/types.ts';
import { isObject, type JsonObject } from '../../../util/data.ts';
import { agentIn, optionalText } from '../facts/payload.ts';
import { canonicalTool } from '../facts/tools.ts';

/** Throws on a payload that names no call, so that the guard fails closed. */
export function callIn(rules: Rules, payload: JsonObject): Call {
  const { agentType, isSubagent } = agentIn(payload);
  const common = {
    caller: callerOf(rules, agentType, isSubagent),
    agentType,
    cwd: optionalText(payload, 'cwd') || process.cwd(),
  };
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
