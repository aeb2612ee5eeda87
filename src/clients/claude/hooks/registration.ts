import type { HookScript, InstallKind } from '../../../output/hook-script.ts';
import type { Hooks } from '../../../policy/schema/hooks.ts';
import { isObject, type JsonObject } from '../../../util/data.ts';
import { hookCommand } from './commands.ts';

/** The scripts in the native shape, one group each. */
export function registrations(home: InstallKind, scripts: readonly HookScript[]): Hooks {
  const hooks: Hooks = {};
  for (const script of scripts) {
    const onFailure = script.guard === undefined ? undefined : 'block';
    const handler = {
      type: 'command',
      command: hookCommand(home, script),
      timeout: script.timeout,
      onFailure,
    } as const;
    for (const { event, matcher } of script.triggers) {
      hooks[event] ??= [];
      hooks[event].push({ matcher, hooks: [handler] });
    }
  }
  return hooks;
}

/** Joins the groups of each event. Undefined if there are no events. What is not in that shape is skipped. */
export function mergeHooks(...parts: unknown[]): JsonObject | undefined {
  const merged = new Map<string, unknown>();
  for (const [event, groups] of parts.filter(isObject).flatMap((part) => Object.entries(part))) {
    const before = merged.get(event);
    if (groups !== undefined) merged.set(event, Array.isArray(before) ? before.concat(groups) : groups);
  }
  return merged.size > 0 ? Object.fromEntries(merged) : undefined;
}
