import { READ_TOOLS, SHELL_TOOLS, SPAWN_TOOLS, WEB_TOOLS, WRITE_TOOLS } from '../clients/claude/tools.ts';
import { matchesStars } from '../text/escape.ts';
import type { Group, ToolRule } from './types.ts';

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

export function touches(rule: ToolRule, tool: string): boolean {
  return toolsOf(rule).some((glob) => matchesStars(glob, tool));
}

/** Whether the rule matches every call of the tool, whatever its input. */
export function takesWhole(rule: ToolRule, tool: string): boolean {
  if (rule.kind === 'group' && (tool === 'SendMessage' || tool === 'Skill')) return false;
  return (rule.kind === 'tool' || rule.kind === 'group') && touches(rule, tool);
}
