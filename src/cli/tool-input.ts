import { UserError } from '../diagnostics/user-error.ts';
import { getOwn, isObject, type JsonObject, parseJson } from '../util/data.ts';

const MAIN_FIELDS: Record<string, string> = {
  Bash: 'command',
  Monitor: 'command',
  PowerShell: 'command',
  Write: 'file_path',
  Edit: 'file_path',
  MultiEdit: 'file_path',
  Read: 'file_path',
  NotebookEdit: 'notebook_path',
  Grep: 'path',
  Glob: 'path',
  WebFetch: 'url',
  WebSearch: 'query',
  SendMessage: 'to',
};

/** The input of a call from one argument on the command line: the tool's main field, or all of it as JSON. */
export function inputFrom(tool: string, argument: string | undefined): JsonObject {
  if (argument === undefined) return {};
  const json = parseJson(argument);
  if (isObject(json)) return json;
  const [, name, rest] = /^\s*(\S+?):?(?:\s+(.*))?$/s.exec(argument) ?? [];
  if (tool === 'Agent') return { subagent_type: name, prompt: rest };
  if (tool === 'Skill') return { skill: name, args: rest };
  if (tool === 'WebFetch' && !argument.includes('://')) return { url: `https://${argument}` };
  const field = getOwn(MAIN_FIELDS, tool);
  if (field !== undefined) return { [field]: argument };
  throw new UserError(
    `bylaw does not know which input of ${tool} the argument is.`,
    `Give the input as JSON, such as '{"title": "x"}'.`,
  );
}
