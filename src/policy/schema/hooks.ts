import * as z from 'zod/mini';
import { HANDLER_TYPES, type HandlerField, type HandlerType, HOOK_EVENTS } from '../../clients/claude/facts/hooks.ts';
import { anyMapping, filledString, flag, mapping, named, optional, orEmpty, required, seconds } from './parts.ts';

// `Object.keys` forgets the type of the keys.
const handlerTypes = Object.keys(HANDLER_TYPES) as HandlerType[];

export const handlerSchema = mapping({
  type: optional(z.enum(handlerTypes), 'May be left out beside `script`.'),
  script: optional(filledString, 'A script to copy and run, relative to the policy. Stands in for `command`.'),
  command: optional(filledString, 'A shell command, or with `args` a program.'),
  args: optional(z.array(z.string()), 'Arguments, passed without a shell reading them.'),
  prompt: optional(filledString, 'For a prompt or agent hook.'),
  model: optional(filledString, 'For a prompt or agent hook.'),
  url: optional(filledString, 'For an http hook.'),
  headers: optional(named(z.string()), 'For an http hook.'),
  allowedEnvVars: optional(z.array(z.string()), 'The variables that `headers` may use.'),
  server: optional(filledString, 'For an mcp_tool hook.'),
  tool: optional(filledString, 'For an mcp_tool hook.'),
  input: optional(anyMapping, 'For an mcp_tool hook.'),
  if: optional(filledString, 'A permission rule that the call must match, such as `Bash(git *)`.'),
  shell: optional(z.enum(['bash', 'powershell']), 'The shell for `command`.'),
  timeout: optional(seconds, 'In seconds.'),
  onFailure: optional(z.enum(['block', 'continue']), 'Whether a hook that fails or times out blocks the call.'),
  statusMessage: optional(z.string(), 'Shown while the hook runs.'),
  once: optional(flag, 'Run only once in a session.'),
  async: optional(flag, 'Run in the background. Such a hook cannot block.'),
  asyncRewake: optional(flag, 'Run in the background, and wake the model on exit 2.'),
  rewakeMessage: optional(z.string(), 'Shown to the model when `asyncRewake` wakes it.'),
  rewakeSummary: optional(z.string(), 'Shown to the user when `asyncRewake` wakes the model.'),
  continueOnBlock: optional(flag, 'For a prompt hook: go on with the turn after a refusal.'),
} satisfies Record<HandlerField | 'type' | 'script', unknown>);

const groupSchema = mapping({
  matcher: optional(z.string(), 'Exact names joined by `|`, or an unanchored regex. Left out, it matches all.'),
  hooks: required(z.array(handlerSchema), 'The handlers.'),
});

const groups = z.optional(orEmpty(z.array(groupSchema), []));

export const hooksSchema = mapping(Object.fromEntries(HOOK_EVENTS.map((event) => [event, groups])));

export type Handler = z.output<typeof handlerSchema>;
type HookGroup = z.output<typeof groupSchema>;
export type Hooks = Record<string, HookGroup[] | undefined>;
