// The settings with which Claude Code 2.1.358 runs none of the hooks in a user's or a project's folder.
import { getAt, type JsonObject } from '../../../util/data.ts';

/** Whose settings a file holds. `project` includes settings.local.json. */
export type SettingsSource = 'user' | 'project' | 'managed';

export interface HookSwitch {
  path: string[];
  /** In any other file the setting does nothing. */
  sources: SettingsSource[];
  isOn(value: unknown): boolean;
}

function isTrue(value: unknown): boolean {
  return value === true;
}

function isTrueVariable(value: unknown): boolean {
  return /^\s*(1|true|yes|on)\s*$/i.test(String(value));
}

/** A list names what is locked, and an invalid value counts as true. */
function locksHooks(value: unknown): boolean {
  return Array.isArray(value) ? value.includes('hooks') : value !== undefined && value !== null && value !== false;
}

export const HOOK_SWITCHES: HookSwitch[] = [
  { path: ['disableAllHooks'], sources: ['user', 'project', 'managed'], isOn: isTrue },
  { path: ['env', 'CLAUDE_CODE_SIMPLE'], sources: ['user', 'managed'], isOn: isTrueVariable },
  { path: ['env', 'CLAUDE_CODE_SAFE_MODE'], sources: ['user', 'managed'], isOn: isTrueVariable },
  { path: ['allowManagedHooksOnly'], sources: ['managed'], isOn: isTrue },
  { path: ['strictPluginOnlyCustomization'], sources: ['managed'], isOn: locksHooks },
];

/** A program that Claude Code starts in place of each hook's command, from any settings file. It may run the command or not. */
export const SHELL_PREFIX = ['env', 'CLAUDE_CODE_SHELL_PREFIX'];

/** The switches that are on in one settings file. */
export function hookSwitchesIn(settings: JsonObject, source: SettingsSource): HookSwitch[] {
  return HOOK_SWITCHES.filter(({ path, sources, isOn }) => sources.includes(source) && isOn(getAt(settings, path)));
}
