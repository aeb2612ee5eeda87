import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Call } from '../../../model/event.ts';
import { isObject } from '../../../util/data.ts';
import { ruleNameOf } from '../facts/tools.ts';
import type { ToolCallEvent } from './host.ts';

/** The file that pi's tools take a `path` to mean. */
function absolutePath(path: unknown, cwd: string): string {
  if (typeof path !== 'string') throw new Error('the call names no path');
  const plain = path.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' ').replace(/^@/, '');
  return resolve(cwd, plain.startsWith('file://') ? fileURLToPath(plain) : plain.replace(/^~(?=$|[/\\])/, homedir));
}

/** A call of pi's as the Claude Code calls that would do the same. One `edit` may hold several. */
export function callsFor({ toolName, input }: ToolCallEvent, cwd: string): Pick<Call, 'tool' | 'input'>[] {
  const tool = ruleNameOf(toolName);
  const { path, edits, ...rest } = input;
  switch (toolName) {
    case 'read':
    case 'write':
      return [{ tool, input: { ...rest, file_path: absolutePath(path, cwd) } }];
    case 'edit': {
      const file_path = absolutePath(path, cwd);
      // pi has by now turned every other form of the input into this list.
      if (!Array.isArray(edits) || !edits.every(isObject)) throw new Error('the call has no list of edits');
      return edits.map(({ oldText, newText }) => ({
        tool,
        input: { file_path, old_string: oldText, new_string: newText },
      }));
    }
    case 'grep':
    case 'find':
    case 'ls':
      return [{ tool, input: { ...rest, path: absolutePath(path ?? '.', cwd) } }];
    case 'steer_subagent':
      return [{ tool, input: { to: input.agent_id, message: input.message } }];
    case 'Agent':
      // With `resume`, the prompt goes to an agent that has already passed its gates, whatever type the call names.
      return [
        input.resume ? { tool: 'SendMessage', input: { to: input.resume, message: input.prompt } } : { tool, input },
      ];
    default:
      return [{ tool, input }];
  }
}
