import type { Code } from '../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem } from '../diagnostics/types.ts';
import type { Policy } from '../policy/schema/policy.ts';
import type { JsonObject } from '../util/data.ts';

/** A warning at the key of a frontmatter field, which may stand under `extra`. */
export function fieldGap(
  code: Code,
  [section, name, { extra = {} }]: [section: string, name: string, entry: { extra?: JsonObject }],
  field: string,
  message: string,
  hint: string,
): Problem {
  const path: PolicyPath = Object.hasOwn(extra, field) ? [section, name, 'extra', field] : [section, name, field];
  return keyProblem(code, path, message, hint);
}

export function orSilence(advice: string, code: Code): string {
  return `${advice}, or add "silence: [${code}]".`;
}

/** The places of the keys that go into settings.json. */
export function settingPaths(policy: Policy): [section: string, key: string][] {
  return (['settings', 'extra'] as const).flatMap((section) =>
    Object.keys(policy[section]).map((key): [string, string] => [section, key]),
  );
}
