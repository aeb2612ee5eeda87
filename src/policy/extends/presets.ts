// The policy files in templates/presets, which the build bundles as text.
import { presetTexts } from '#assets';
import { getOwn } from '../../util/data.ts';
import { suggest } from '../../util/suggest.ts';

export const PRESET_PREFIX = 'bylaw:';

/** Each starts with `bylaw:`. */
export function presetNames(): string[] {
  return Object.keys(presetTexts);
}

export function presetText(name: string): string | undefined {
  return getOwn(presetTexts, name);
}

export function unknownPreset(name: string): { message: string; hint: string } {
  return {
    message: `There is no preset "${name}".`,
    hint: suggest(name, presetNames(), '"bylaw presets" lists them.'),
  };
}
