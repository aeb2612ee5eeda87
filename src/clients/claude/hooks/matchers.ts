import type { CallSelector } from '../../../model/rules.ts';
import { matchesAllCalls, matchesSomeCalls, toolsOf } from '../../../model/tool-rules/index.ts';
import type { HookScript } from '../../../output/hook-script.ts';
import { toolMatcher } from '../facts/hooks.ts';
import { SHELL_TOOLS } from '../facts/tools.ts';

/** The events at which a set of calls must be judged. Tools that are excepted whole never start the guard. */
export function triggersFor({ tools, except = [] }: CallSelector): HookScript['triggers'] {
  const isExcepted = (tool: string): boolean => except.some((rule) => matchesAllCalls(rule, tool));
  const globs = tools.flatMap(toolsOf).filter((glob) => glob.includes('*') || !isExcepted(glob));
  if (globs.length === 0) return [];
  const holes = globs.some((glob) => glob.includes('*'))
    ? except.flatMap((rule) => (rule.kind === 'tool' ? [rule.name] : []))
    : [];
  const triggers = [{ event: 'PreToolUse', matcher: toolMatcher(globs, holes) }];
  // A command inside a skill's text fires an event of its own instead of PreToolUse.
  const inline = SHELL_TOOLS.filter(
    (tool) => tool !== 'Monitor' && tools.some((rule) => matchesSomeCalls(rule, tool)) && !isExcepted(tool),
  );
  return inline.length > 0 ? [...triggers, { event: 'PreSkillShellCommand', matcher: toolMatcher(inline) }] : triggers;
}
