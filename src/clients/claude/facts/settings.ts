// What Claude Code 2.1.358 does with a bad value in settings.json. Under `-p` it drops the file silently.
import * as z from 'zod/mini';
import { getAt, getOwn, isObject } from '../../../util/data.ts';
import { hooksKeyProblems, strayHookProblems } from './settings-hooks.ts';
import { LENIENT_FIELDS, LENIENT_SETTINGS, STRICT_SETTINGS } from './settings-keys.ts';
import { problemsIn, type SettingsProblem, settingsProblem } from './settings-problems.ts';

export type { SettingsProblem };

export const SETTINGS = 'settings.json';
export const LOCAL_SETTINGS = 'settings.local.json';
/** A plugin has no settings, but these two files. */
export const PLUGIN_HOOKS = 'hooks/hooks.json';
export const PLUGIN_MANIFEST = '.claude-plugin/plugin.json';

/** The top-level keys that Claude Code reads. It ignores others. */
export const KNOWN_SETTINGS: readonly string[] = [
  ...Object.keys({ ...STRICT_SETTINGS, ...LENIENT_SETTINGS }),
  'hooks',
].sort();

const FILE_TOOLS = new Set(['Read', 'Edit', 'Write', 'Glob', 'NotebookEdit']);

function whyBadTool(tool: string, allows: boolean): string | undefined {
  if (allows && tool.includes('*') && !/^mcp__[^*]+__/.test(tool)) {
    return 'has a wildcard in its tool name, which an allow rule takes only after mcp__server__';
  }
  return /^\p{Ll}[^_]*$/u.test(tool) ? 'needs a tool name that starts with a capital letter' : undefined;
}

function whyBadContent(tool: string, content: string, allows: boolean): string | undefined {
  if (content === '') return 'has empty parentheses';
  if (tool.startsWith('mcp__') && (allows || !/^mcp__.+__./.test(tool) || !/.:./.test(content))) {
    return 'may have parentheses on an MCP tool only in deny or ask, as mcp__server__tool(field:value)';
  }
  if (tool === 'Bash' && content === ':*') return 'needs a command before ":*"';
  if (FILE_TOOLS.has(tool) && content.includes(':*')) return 'uses ":*", which is for Bash; use a glob';
  if (tool === 'WebFetch' && !content.startsWith('domain:')) return 'must have the form WebFetch(domain:host)';
  return tool === 'WebSearch' && /[*?]/.test(content) ? 'has a wildcard, which WebSearch does not take' : undefined;
}

function whyBadRule(rule: string, allows: boolean): string | undefined {
  if (rule.trim() === '') return 'is empty';
  const [, tool, content] = /^([^()]*)(?:\((.*)\))?$/s.exec(rule) ?? [];
  if (tool === undefined) return 'must have the form Tool or Tool(content)';
  return whyBadTool(tool, allows) ?? (content === undefined ? undefined : whyBadContent(tool, content, allows));
}

/** A bad rule is skipped alone. */
function permissionRuleProblems(permissions: unknown): SettingsProblem[] {
  const problems: SettingsProblem[] = [];
  for (const list of ['allow', 'deny', 'ask']) {
    const rules = getAt(permissions, [list]);
    for (const [index, rule] of Array.isArray(rules) ? rules.entries() : []) {
      const path = ['permissions', list, index];
      if (typeof rule !== 'string') {
        problems.push(...problemsIn(z.string(), rule, path, false));
        continue;
      }
      const cause = whyBadRule(rule, list === 'allow');
      if (cause !== undefined) problems.push(settingsProblem(path, cause, false));
    }
  }
  return problems;
}

function keyProblems(key: string, value: unknown): SettingsProblem[] {
  if (key === 'hooks') return hooksKeyProblems(value);
  const strict = getOwn(STRICT_SETTINGS, key);
  const schema = (strict ?? getOwn(LENIENT_SETTINGS, key))?.(value);
  const problems = schema === undefined ? [] : problemsIn(schema, value, [key], strict !== undefined);
  return [
    ...problems.map((found) =>
      LENIENT_FIELDS.includes(found.path.slice(0, 2).join('.')) ? { ...found, dropsFile: false } : found,
    ),
    ...(key === 'permissions' ? permissionRuleProblems(value) : []),
    ...strayHookProblems(key, value),
  ];
}

export function findSettingsProblems(settings: unknown): SettingsProblem[] {
  if (!isObject(settings)) return problemsIn(z.object({}), settings, [], true);
  const present = Object.entries(settings).filter(([, value]) => value !== undefined);
  return present.flatMap(([key, value]) => keyProblems(key, value));
}

/** The problems in the value of `hooks`. Paths start at the event. */
export function findHooksProblems(value: unknown): SettingsProblem[] {
  return hooksKeyProblems(value).map((found) => ({ ...found, path: found.path.slice(1) }));
}

/** The problems for which Claude Code ignores the whole file. */
export function fatalSettingsProblems(data: unknown): SettingsProblem[] {
  return findSettingsProblems(data).filter(({ dropsFile }) => dropsFile);
}
