import { READ_TOOLS, SHELL_TOOLS, SPAWN_TOOLS, WEB_TOOLS, WRITE_TOOLS } from '../../clients/claude/facts/tools.ts';
import { matchesStars } from '../../util/escape.ts';
import type { Group, PathRule, ToolRule } from '../types.ts';

const GROUP_TOOLS: Record<Group, string[]> = {
  write: WRITE_TOOLS,
  shell: SHELL_TOOLS,
  spawn: SPAWN_TOOLS,
  web: WEB_TOOLS,
};

/** The tools, as names or globs, some of whose calls a rule can match. */
export function toolsOf(rule: ToolRule): string[] {
  switch (rule.kind) {
    case 'tool':
      return [rule.name];
    case 'group':
      return GROUP_TOOLS[rule.group];
    case 'inspect':
    case 'command':
      return SHELL_TOOLS;
    case 'path':
      return rule.access === 'edit' ? WRITE_TOOLS : READ_TOOLS;
    case 'agent':
      // A forked skill starts an agent too.
      return ['Agent', 'Skill'];
    case 'skill':
      return ['Skill'];
    case 'domain':
      return ['WebFetch'];
  }
}

export function matchesSomeCalls(rule: ToolRule, tool: string): boolean {
  return toolsOf(rule).some((glob) => matchesStars(glob, tool));
}

/** Whether the rule matches every call of the tool, whatever its input. */
export function matchesAllCalls(rule: ToolRule, tool: string): boolean {
  if (rule.kind === 'group' && (tool === 'SendMessage' || tool === 'Skill')) return false;
  return (rule.kind === 'tool' || rule.kind === 'group') && matchesSomeCalls(rule, tool);
}

function includesPath(wide: PathRule, narrow: PathRule): boolean {
  if (wide.access !== narrow.access || wide.base !== narrow.base) return false;
  if (wide.regex !== '^') return wide.prefix === narrow.prefix && wide.regex === narrow.regex;
  return wide.prefix === '' || `${narrow.prefix}/`.startsWith(`${wide.prefix}/`);
}

function includesCommand(wide: string, narrow: string): boolean {
  const [outer = '', inner = ''] = [wide, narrow].map((pattern) => pattern.replace(/:\*$/, ' *'));
  return outer === inner || (outer.endsWith(' *') && `${inner} `.startsWith(outer.slice(0, -1)));
}

function includes(wide: ToolRule, narrow: ToolRule): boolean {
  if (wide.kind === 'path' && narrow.kind === 'path') return includesPath(wide, narrow);
  if (wide.kind === 'command' && narrow.kind === 'command') return includesCommand(wide.pattern, narrow.pattern);
  return JSON.stringify({ ...wide, text: '' }) === JSON.stringify({ ...narrow, text: '' });
}

/** Whether `rules` match every call that `rule` does. Sees through groups and globs, and errs towards no. */
export function includesRule(rules: readonly ToolRule[], rule: ToolRule): boolean {
  if (rules.some((other) => includes(other, rule))) return true;
  return toolsOf(rule).every((tool) => rules.some((other) => matchesAllCalls(other, tool)));
}
