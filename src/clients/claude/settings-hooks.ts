// What Claude Code 2.1.358 accepts under `hooks`.
import {
  anything,
  each,
  fault,
  fields,
  filledText,
  flag,
  harmless,
  isObject,
  listOf,
  mapOf,
  mismatch,
  numberWhere,
  oneOf,
  type Path,
  type SettingsFault,
  type Shape,
  satisfying,
  skipped,
  text,
  texts,
} from './settings-shape.ts';

/** A hook on these events may be a guard, so the client drops the whole file when it cannot load one. */
const GUARD_EVENTS = new Set(['PreToolUse', 'PermissionRequest', 'PreSkillShellCommand']);

const OTHER_EVENTS = new Set(
  `PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit UserPromptExpansion SessionStart
  SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact PostCompact PreModelSwitch
  PostModelSwitch PermissionDenied Setup TeammateIdle TaskCreated TaskCompleted Elicitation ElicitationResult
  ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged FileChanged DirectoryAdded
  MessageDisplay`.split(/\s+/),
);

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

function isGroup(value: unknown): boolean {
  return isObject(value) && Array.isArray(value.hooks) && value.hooks.length > 0;
}

/** How many levels down the client looks for hooks that are out of place. */
const SEARCH_DEPTH = 3;

function holds(value: unknown, wanted: (value: unknown) => boolean, depth = SEARCH_DEPTH): boolean {
  if (typeof value !== 'object' || value === null || depth === 0) return false;
  return wanted(value) || Object.values(value).some((inner) => holds(inner, wanted, depth - 1));
}

function namesGuardEvent(value: unknown): boolean {
  const isFilled = (entry: unknown): boolean => entry != null && !(Array.isArray(entry) && entry.length === 0);
  return isObject(value) && [...GUARD_EVENTS].some((event) => isFilled(value[event]));
}

function eventFaults(event: string, value: unknown, path: Path): SettingsFault[] {
  if (GUARD_EVENTS.has(event)) return (value === null ? skipped(groups) : groups)(value, path);
  if (holds(value, namesGuardEvent)) return [fault(path, 'holds the hooks of another event; move them up one level')];
  return OTHER_EVENTS.has(event) ? skipped(groups)(value, path) : [harmless(fault(path, 'is not a hook event'))];
}

export const hooks: Shape = (value, path) => {
  if (isObject(value) && !isGroup(value)) {
    const events = Object.entries(value).filter(([, entry]) => entry !== undefined);
    return events.flatMap(([event, entry]) => eventFaults(event, entry, [...path, event]));
  }
  const dropsFile = holds(value, (inner) => isGroup(inner) || namesGuardEvent(inner));
  const expected = 'an object whose keys are events, such as PreToolUse';
  return [{ ...(isObject(value) ? fault(path, `must be ${expected}`) : mismatch(value, path, expected)), dropsFile }];
};

/** The fault of a top-level setting, other than `hooks`, in which the client finds what may be a guard. */
export function strayHookFaults(key: string, value: unknown): SettingsFault[] {
  const isStray =
    namesGuardEvent({ [key]: value }) || holds(value, (inner) => isGroup(inner) || namesGuardEvent(inner));
  return isStray ? [fault([key], 'holds hooks, which belong under "hooks"')] : [];
}
