// What Claude Code 2.1.358 accepts under `hooks`.
import * as z from 'zod/mini';
import type { PolicyPath } from '../../../diagnostics/types.ts';
import { isObject } from '../../../util/data.ts';
import { COMMON_HANDLER_FIELDS, HANDLER_TYPES, type HandlerField, HOOK_EVENTS } from './hooks.ts';
import { problemsIn, type SettingsProblem, settingsProblem } from './settings-problems.ts';

/** A hook on these events may be a guard, so Claude Code drops the whole file when it cannot load one. */
const GUARD_EVENTS = new Set(['PreToolUse', 'PermissionRequest', 'PreSkillShellCommand']);

const OTHER_EVENTS = new Set(HOOK_EVENTS.filter((event) => !GUARD_EVENTS.has(event)));

function buildGroupsSchema(): z.ZodMiniType {
  const text = z.string();
  const filledText = z
    .string('a string that is not empty')
    .check(z.refine((value) => value !== '', 'a string that is not empty'));
  const flag = z.boolean();
  const fields: Record<HandlerField, z.ZodMiniType> = {
    if: text,
    statusMessage: text,
    timeout: z.number('a number of seconds above 0').check(z.positive('a number of seconds above 0')),
    once: flag,
    command: text,
    args: z.array(text),
    shell: z.enum(['bash', 'powershell']),
    onFailure: z.enum(['continue', 'block']),
    async: flag,
    asyncRewake: flag,
    rewakeMessage: filledText,
    rewakeSummary: filledText,
    prompt: text,
    model: text,
    continueOnBlock: flag,
    url: z.string('a URL').check(z.refine((url) => URL.canParse(url), 'a URL')),
    headers: z.record(text, text),
    allowedEnvVars: z.array(text),
    server: text,
    tool: text,
    input: z.object({}),
  };
  const handlers = Object.entries(HANDLER_TYPES).map(([type, { required, optional }]) =>
    z.object({
      ...Object.fromEntries(required.map((name) => [name, fields[name]])),
      ...Object.fromEntries([...COMMON_HANDLER_FIELDS, ...optional].map((name) => [name, z.optional(fields[name])])),
      type: z.literal(type),
    }),
  );
  const knownType = z.looseObject({ type: z.enum(Object.keys(HANDLER_TYPES)) });
  // zod's type asks for a list that is not empty, which `map` cannot promise.
  const handler = z.pipe(knownType, z.discriminatedUnion('type', handlers as [(typeof handlers)[number]]));
  return z.array(z.object({ matcher: z.optional(text), hooks: z.array(handler) }));
}

/** Built at the first use, which most runs never reach. */
const groupsSchema = z.lazy(buildGroupsSchema);

/** How many levels below a key Claude Code looks for hooks that are out of place. */
const SEARCH_DEPTH = 4;

/** It does not look under these keys, whose inner names are the user's to choose. */
const NOT_SEARCHED = new Set(
  `additionalMarketplaces enabledPlugins env extraKnownMarketplaces managedMcpServers mcpServers modelSettings
  pluginConfigs skillOverrides`.split(/\s+/),
);

/** Whether `wanted` accepts `value` or something inside it. It also gets the key that the candidate is under. */
function contains(
  value: unknown,
  name: string,
  wanted: (value: unknown, name: string) => boolean,
  depth = SEARCH_DEPTH,
): boolean {
  if (typeof value !== 'object' || value === null || depth === 0 || NOT_SEARCHED.has(name)) return false;
  if (wanted(value, name)) return true;
  return Object.entries(value).some(([key, inner]) =>
    contains(inner, Array.isArray(value) ? name : key, wanted, depth - 1),
  );
}

function isFilled(value: unknown): boolean {
  return value !== undefined && value !== null && !(Array.isArray(value) && value.length === 0);
}

function isGroup(value: unknown): boolean {
  return isObject(value) && Array.isArray(value.hooks) && value.hooks.length > 0;
}

function isHandler(value: unknown): boolean {
  return isObject(value) && typeof value.type === 'string';
}

function namesGuardEvent(value: unknown): boolean {
  return isObject(value) && [...GUARD_EVENTS].some((event) => isFilled(value[event]));
}

function mayBeGuard(value: unknown, name: string): boolean {
  return namesGuardEvent(value) || (isGroup(value) && !OTHER_EVENTS.has(name));
}

function eventProblems(event: string, value: unknown): SettingsProblem[] {
  const path: PolicyPath = ['hooks', event];
  if (contains(value, event, namesGuardEvent)) {
    return [settingsProblem(path, 'contains the hooks of another event; put those directly under "hooks"', true)];
  }
  if (HOOK_EVENTS.includes(event))
    return problemsIn(groupsSchema, value, path, GUARD_EVENTS.has(event) && value !== null);
  return [settingsProblem(path, 'is not a hook event', !Array.isArray(value) && contains(value, event, mayBeGuard))];
}

/** The problems in the value of `hooks`. Paths start at the top of the file. */
export function hooksKeyProblems(value: unknown): SettingsProblem[] {
  if (isObject(value) && !isGroup(value)) {
    const events = Object.entries(value).filter(([, groups]) => groups !== undefined);
    return events.flatMap(([event, groups]) => eventProblems(event, groups));
  }
  const dropsFile = contains(value, 'hooks', (inner) => isGroup(inner) || isHandler(inner) || namesGuardEvent(inner));
  return [settingsProblem(['hooks'], 'must be an object whose keys are events, such as PreToolUse', dropsFile)];
}

/** The problem of a top-level key, other than `hooks`, under which hooks were put by mistake. */
export function strayHookProblems(key: string, value: unknown): SettingsProblem[] {
  const dropsFile = namesGuardEvent({ [key]: value }) || contains(value, key, mayBeGuard);
  if (!dropsFile && !OTHER_EVENTS.has(key)) return [];
  return [settingsProblem([key], 'contains hooks, which belong under "hooks"', dropsFile)];
}
