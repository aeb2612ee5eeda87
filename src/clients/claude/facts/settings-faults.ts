// Says what Claude Code 2.1.358 does with a settings.json value. It drops a file without a word under `-p`.
import { isObject } from '../../../util/data.ts';
import { hooks, strayHookFaults } from './settings-hooks.ts';
import { SETTINGS } from './settings-keys.ts';
import { fields, type SettingsFault } from './settings-shape.ts';

export type { SettingsFault };

/** The top-level keys that the client reads. It ignores others, so they are no fault. */
export const KNOWN_SETTINGS: readonly string[] = [...Object.keys(SETTINGS), 'hooks'].sort();

const file = fields({ ...SETTINGS, hooks });

export function findSettingsFaults(settings: unknown): SettingsFault[] {
  const others = isObject(settings) ? Object.entries(settings).filter(([key]) => key !== 'hooks') : [];
  return [...file(settings, []), ...others.flatMap(([key, value]) => strayHookFaults(key, value))];
}

/** The faults of the value of `hooks`. Paths start at the event. */
export function findHooksFaults(value: unknown): SettingsFault[] {
  return hooks(value, ['hooks']).map((found) => ({ ...found, path: found.path.slice(1) }));
}
