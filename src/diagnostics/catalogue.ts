import { FILE_CODES } from './catalogue/file.ts';
import { FORGE_CODES } from './catalogue/forge.ts';
import { HOOK_CODES } from './catalogue/hooks.ts';
import { IMPORT_CODES } from './catalogue/import.ts';
import { RULE_CODES } from './catalogue/rules.ts';
import { TARGET_CODES } from './catalogue/targets.ts';

/** Every diagnostic code. Codes are stable: users list them under `silence` and match them in scripts. */
export const CATALOGUE = {
  ...FILE_CODES,
  ...RULE_CODES,
  ...HOOK_CODES,
  ...FORGE_CODES,
  ...TARGET_CODES,
  ...IMPORT_CODES,
};

export type Code = keyof typeof CATALOGUE;

export function isError({ code }: { code: Code }): boolean {
  return CATALOGUE[code].severity === 'error';
}
