import { isObject } from '../../../util/data.ts';
import { hooks, strayHookProblems } from './settings-hooks.ts';
import { SETTINGS } from './settings-keys.ts';
import { fields, type SettingsProblem } from './settings-shape.ts';

// Says what Claude Code 2.1.358 does with a settings.json value. It drops a file without a word under `-p`.

export type { SettingsProblem };

/** The top-level keys that the client reads. It ignores others, so they are no fault. */
export const KNOWN_SETTINGS: readonly string[] = [...Object.keys(SETTINGS), 'hooks'].sort();

const file = fields({ ...SETTINGS, hooks });

export function findSettingsProblems(settings: unknown): SettingsProblem[] {
  const others = isObject(settings) ? Object.entries(settings).filter(([key]) => key !== 'hooks') : [];
  return [...file(settings, []), ...others.flatMap(([key, value]) => strayHookProblems(key, value))];
}

/** The faults of the value of `hooks`. Paths start at the event. */
export function findHooksProblems(value: unknown): SettingsProblem[] {
  return hooks(value, ['hooks']).map((found) => ({ ...found, path: found.path.slice(1) }));
}
