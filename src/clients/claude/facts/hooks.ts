// Hook events, handlers and matchers in Claude Code 2.1.358.
import { isObject, type JsonObject, unique } from '../../../util/data.ts';
import { starsToRegex } from '../../../util/stars.ts';
import { canonicalTool, inAnyPlugin } from './tools.ts';

/** On 2.1.100 one unknown hook event switches every hook off. */
export const OLDEST_CLIENT = '2.1.200';

/** Longer `additionalContext` reaches the model as a file path and a preview. */
export const MAX_CONTEXT_LENGTH = 10_000;

/** The events whose matcher is tested against a tool's name. */
export const TOOL_EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'PermissionRequest',
  'PermissionDenied',
  'PreSkillShellCommand',
];

export const HOOK_EVENTS = [
  ...TOOL_EVENTS,
  ...`PostToolBatch Notification UserPromptSubmit UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt
      SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch PostModelSwitch Setup TeammateIdle TaskCreated
      TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded
      CwdChanged FileChanged DirectoryAdded MessageDisplay`.split(/\s+/),
];

/** A hook of these events stops nothing. Like the next list, it leaves out events that are not known to be so. */
export const CANNOT_BLOCK =
  `PostToolUse PostToolUseFailure PermissionDenied Notification SessionStart SessionEnd StopFailure Interrupt
  SubagentStart PostCompact PostModelSwitch Setup WorktreeRemove InstructionsLoaded CwdChanged FileChanged
  DirectoryAdded MessageDisplay`.split(/\s+/);

/** A hook of these events cannot approve, retry or rewrite a call. */
export const CANNOT_APPROVE = [
  ...CANNOT_BLOCK.filter((event) => event !== 'PermissionDenied'),
  ...`UserPromptSubmit UserPromptExpansion Stop SubagentStop PostToolBatch PreCompact PreModelSwitch TeammateIdle
    TaskCreated TaskCompleted ConfigChange`.split(/\s+/),
];

/** Events whose matcher is tested against a closed set of values. */
export const MATCHER_VALUES: Record<string, string[]> = {
  SessionStart: ['startup', 'resume', 'clear', 'compact', 'fork'],
  PreCompact: ['manual', 'auto'],
  PostCompact: ['manual', 'auto'],
  Setup: ['init', 'maintenance'],
};

/** The fields that every type of handler takes. */
export const COMMON_HANDLER_FIELDS = ['if', 'statusMessage', 'timeout', 'once'] as const;

/** The types of handler and their other fields. The policy's schema and that of settings.json both follow this. */
export const HANDLER_TYPES = {
  command: {
    required: ['command'],
    optional: ['args', 'shell', 'onFailure', 'async', 'asyncRewake', 'rewakeMessage', 'rewakeSummary'],
  },
  prompt: { required: ['prompt'], optional: ['model', 'continueOnBlock'] },
  agent: { required: ['prompt'], optional: ['model'] },
  http: { required: ['url'], optional: ['headers', 'allowedEnvVars', 'onFailure'] },
  mcp_tool: { required: ['server', 'tool'], optional: ['input', 'onFailure'] },
} as const;

export type HandlerType = keyof typeof HANDLER_TYPES;

export type HandlerField =
  (typeof COMMON_HANDLER_FIELDS)[number] | (typeof HANDLER_TYPES)[HandlerType]['required' | 'optional'][number];

export type Matcher =
  { kind: 'all' } | { kind: 'names'; names: string[] } | { kind: 'regex'; regex: RegExp } | { kind: 'invalid' };

/** Reads a hook's matcher as 2.1.358 does: plain names are exact, and anything else is an unanchored regex. */
export function readMatcher(matcher: string | undefined): Matcher {
  if (matcher === undefined || matcher === '' || matcher === '*') return { kind: 'all' };
  if (/^[\w|, -]+$/.test(matcher)) {
    const names = matcher.split(/[|,]/).map((name) => canonicalTool(name.trim()));
    return { kind: 'names', names: names.filter((name) => name !== '') };
  }
  try {
    return { kind: 'regex', regex: new RegExp(matcher) };
  } catch {
    return { kind: 'invalid' };
  }
}

export function matcherMatches(matcher: string | undefined, name: string): boolean {
  const read = readMatcher(matcher);
  if (read.kind === 'names') return read.names.includes(name);
  if (read.kind === 'regex') return read.regex.test(name) || (name === 'Agent' && read.regex.test('Task'));
  return read.kind === 'all';
}

/** Anchored, since Claude Code does not anchor a regex. Task is the old name of Agent. */
export function toolMatcher(globs: readonly string[], except: readonly string[] = []): string {
  const names = unique(globs.flatMap((glob) => (glob === 'Agent' ? [glob, 'Task'] : [glob])));
  const unless = except.length > 0 ? `(?!(${except.map(starsToRegex).join('|')})$)` : '';
  return `^${unless}(${alternatives(names).join('|')})$`;
}

/** A regex for each glob. One on a server's tools and one on the same tools in a plugin become one. */
function alternatives(globs: readonly string[]): string[] {
  const all = new Set(globs);
  const paired = new Set(globs.filter((glob) => glob.startsWith('mcp__') && all.has(inAnyPlugin(glob))));
  const merged = new Set([...paired].map(inAnyPlugin));
  return globs
    .filter((glob) => !merged.has(glob))
    .map((glob) => (paired.has(glob) ? starsToRegex(glob).replace('mcp__', 'mcp__(plugin_.*_)?') : starsToRegex(glob)));
}

function objectsIn(list: unknown): [index: number, item: JsonObject][] {
  const entries: [number, unknown][] = Array.isArray(list) ? [...list.entries()] : [];
  return entries.filter((entry): entry is [number, JsonObject] => isObject(entry[1]));
}

export interface FoundHandler {
  event: string;
  matcher: string | undefined;
  handler: JsonObject;
  /** It starts at the event. */
  path: (string | number)[];
}

/** The handlers in the value of a `hooks` key. What is not in the shape of a hook is skipped. */
export function handlersIn(hooks: unknown): FoundHandler[] {
  const found: FoundHandler[] = [];
  for (const [event, groups] of Object.entries(isObject(hooks) ? hooks : {})) {
    for (const [groupIndex, group] of objectsIn(groups)) {
      const matcher = typeof group.matcher === 'string' ? group.matcher : undefined;
      for (const [index, handler] of objectsIn(group.hooks)) {
        found.push({ event, matcher, handler, path: [event, groupIndex, 'hooks', index] });
      }
    }
  }
  return found;
}
