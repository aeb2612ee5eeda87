import { SHELL_TOOLS } from '../../clients/claude/tools.ts';
import { takesWhole, toolsOf, touches } from '../../rules/reach.ts';
import type { Scope } from '../../rules/types.ts';
import { unique } from '../../text/data.ts';
import { starsToRegex } from '../../text/escape.ts';
import type { HookScript } from './types.ts';

/** Anchored, since the client does not anchor a regex. Task is the old name of Agent. */
export function toolMatcher(globs: readonly string[], except: readonly string[] = []): string {
  const names = unique(globs.flatMap((glob) => (glob === 'Agent' ? [glob, 'Task'] : [glob])));
  const unless = except.length > 0 ? `(?!(${except.map(starsToRegex).join('|')})$)` : '';
  return `^${unless}(${names.map(starsToRegex).join('|')})$`;
}

/** The events at which a set of calls must be judged. Tools that are excepted whole never start the guard. */
export function triggersFor({ tools, except = [] }: Scope): HookScript['triggers'] {
  const isExcepted = (tool: string): boolean => except.some((rule) => takesWhole(rule, tool));
  const globs = tools.flatMap(toolsOf).filter((glob) => glob.includes('*') || !isExcepted(glob));
  if (globs.length === 0) return [];
  const holes = globs.some((glob) => glob.includes('*'))
    ? except.flatMap((rule) => (rule.kind === 'tool' ? [rule.name] : []))
    : [];
  const triggers = [{ event: 'PreToolUse', matcher: toolMatcher(globs, holes) }];
  // A command inside a skill's text fires an event of its own instead of PreToolUse.
  const inline = SHELL_TOOLS.filter(
    (tool) => tool !== 'Monitor' && tools.some((rule) => touches(rule, tool)) && !isExcepted(tool),
  );
  return inline.length > 0 ? [...triggers, { event: 'PreSkillShellCommand', matcher: toolMatcher(inline) }] : triggers;
}
