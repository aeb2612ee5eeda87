// What Claude Code 2.1.358 accepts under `hooks`.
import { isObject } from '../../../util/data.ts';
import { HOOK_EVENTS } from './hooks.ts';
import {
  anything,
  each,
  fault,
  fields,
  filledText,
  flag,
  harmless,
  listOf,
  mapOf,
  numberWhere,
  oneOf,
  type Path,
  type SettingsProblem,
  type Shape,
  satisfying,
  skipped,
  text,
  texts,
} from './settings-shape.ts';

/** A hook on these events may be a guard, so the client drops the whole file when it cannot load one. */
const GUARD_EVENTS = new Set(['PreToolUse', 'PermissionRequest', 'PreSkillShellCommand']);

const OTHER_EVENTS = new Set(HOOK_EVENTS.filter((event) => !GUARD_EVENTS.has(event)));

const COMMON = {
  ...each(text, 'if statusMessage'),
  timeout: numberWhere('a number of seconds above 0', (seconds) => seconds > 0),
  once: flag,
};
const onFailure = oneOf('continue', 'block');
const url = satisfying('a URL', (value) => typeof value === 'string' && URL.canParse(value));

const HANDLERS = new Map<string, Shape>([
  [
    'command',
    fields(
      {
        ...COMMON,
        ...each(flag, 'async asyncRewake'),
        ...each(filledText, 'rewakeMessage rewakeSummary'),
        onFailure,
        args: texts,
        shell: oneOf('bash', 'powershell'),
      },
      { command: text },
    ),
  ],
  ['prompt', fields({ ...COMMON, model: text, continueOnBlock: flag }, { prompt: text })],
  ['agent', fields({ ...COMMON, model: text }, { prompt: text })],
  ['http', fields({ ...COMMON, onFailure, headers: mapOf(text), allowedEnvVars: texts }, { url })],
  ['mcp_tool', fields({ ...COMMON, onFailure, input: mapOf(anything) }, { server: text, tool: text })],
]);
const typed = fields({}, { type: oneOf(...HANDLERS.keys()) });

const handler: Shape = (value, path) => {
  const shape = isObject(value) && typeof value.type === 'string' ? HANDLERS.get(value.type) : undefined;
  return (shape ?? typed)(value, path);
};

const groups = listOf(fields({ matcher: text }, { hooks: listOf(handler) }));

/** How many levels below a key the client looks for hooks that are out of place. */
const SEARCH_DEPTH = 4;

/** It does not look under these keys, whose inner names are the user's to choose. */
const NOT_SEARCHED = new Set(
  `additionalMarketplaces enabledPlugins env extraKnownMarketplaces managedMcpServers mcpServers modelSettings
  pluginConfigs skillOverrides`.split(/\s+/),
);

/** Whether `wanted` is found in `value`. It is also told the name that the candidate sits under. */
function holds(
  value: unknown,
  name: string,
  wanted: (value: unknown, name: string) => boolean,
  depth = SEARCH_DEPTH,
): boolean {
  if (typeof value !== 'object' || value === null || depth === 0 || NOT_SEARCHED.has(name)) return false;
  if (wanted(value, name)) return true;
  return Object.entries(value).some(([key, inner]) =>
    holds(inner, Array.isArray(value) ? name : key, wanted, depth - 1),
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

function eventFaults(event: string, value: unknown, path: Path): SettingsProblem[] {
  if (holds(value, event, namesGuardEvent))
    return [fault(path, 'holds the hooks of another event; put those directly under "hooks"')];
  if (GUARD_EVENTS.has(event)) return (value === null ? skipped(groups) : groups)(value, path);
  if (OTHER_EVENTS.has(event)) return skipped(groups)(value, path);
  return [
    { ...fault(path, 'is not a hook event'), dropsFile: !Array.isArray(value) && holds(value, event, mayBeGuard) },
  ];
}

export const hooks: Shape = (value, path) => {
  if (isObject(value) && !isGroup(value)) {
    const events = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return events.flatMap(([event, entry]) => eventFaults(event, entry, [...path, event]));
  }
  const dropsFile = holds(value, 'hooks', (inner) => isGroup(inner) || isHandler(inner) || namesGuardEvent(inner));
  return [{ ...fault(path, 'must be an object whose keys are events, such as PreToolUse'), dropsFile }];
};

/** The fault of a top-level key, other than `hooks`, under which hooks were put by mistake. */
export function strayHookProblems(key: string, value: unknown): SettingsProblem[] {
  const found = fault([key], 'holds hooks, which belong under "hooks"');
  if (namesGuardEvent({ [key]: value }) || holds(value, key, mayBeGuard)) return [found];
  return OTHER_EVENTS.has(key) ? [harmless(found)] : [];
}
