// Turns zod's issues with a settings value into problems that say what Claude Code does about them.
import type * as z from 'zod/mini';
import type { PolicyPath } from '../../../diagnostics/types.ts';
import { getAt, isObject } from '../../../util/data.ts';

export interface SettingsProblem {
  path: PolicyPath;
  message: string;
  /** True if Claude Code then ignores the whole file, hooks and deny rules included; false if only this entry. */
  dropsFile: boolean;
}

const TYPE_WORDS: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  boolean: 'true or false, without quotes',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

/** `predicate` completes a sentence whose subject is the path. */
export function settingsProblem(path: PolicyPath, predicate: string, dropsFile: boolean): SettingsProblem {
  const steps = path.map((step, index) => (typeof step === 'number' ? `[${step}]` : `${index ? '.' : ''}${step}`));
  return { path, message: `${steps.join('') || 'the file'} ${predicate}`, dropsFile };
}

/** A string is never repeated, since settings contain credentials. */
function describe(value: unknown): string {
  if (typeof value === 'string') return '';
  if (Array.isArray(value)) return ', not a list';
  return isObject(value) ? ', not an object' : `, not ${value}`;
}

function expectedBy(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_type') return TYPE_WORDS[issue.expected];
  if (issue.code !== 'invalid_value') return undefined;
  return `${issue.values.length > 1 ? 'one of ' : ''}${issue.values.map((value) => `"${String(value)}"`).join(', ')}`;
}

/** Checks the value that is at `at`. An error message in the schema must complete "must be ...". */
export function problemsIn(
  schema: z.ZodMiniType,
  value: unknown,
  at: PolicyPath,
  dropsFile: boolean,
): SettingsProblem[] {
  const issues = schema.safeParse(value, { error: expectedBy, jitless: true }).error?.issues ?? [];
  return issues.map((issue) => {
    const path = [...at, ...issue.path.filter((step) => typeof step !== 'symbol')];
    const found = getAt(value, issue.path);
    if (found === undefined) return settingsProblem(path.slice(0, -1), `needs "${path.at(-1)}"`, dropsFile);
    return settingsProblem(path, `must be ${issue.message}${describe(found)}`, dropsFile);
  });
}
