import { HANDLER_TYPES } from '../../clients/claude/facts/hooks.ts';
import { keyProblem, type Problem, problem } from '../../diagnostics/types.ts';
import type { Handler, HookGroup } from '../../policy/schema/hooks.ts';
import { type At, handlersIn, hookGroupsOf, skillFrontmatter } from '../../policy/walk.ts';
import { getOwn } from '../../util/data.ts';
import type { LintContext } from './context.ts';
import { conditionProblems, matcherProblems } from './matchers.ts';
import { timeoutProblems } from './rules.ts';

const RELATIVE_SCRIPT = /^(?:(?:ba|z)?sh|node|python3?|uv run|bun|ruby|perl)?\s*["']?((?:\.\/|\.claude\/)[^\s"']+)/;

function shapeProblems({ path, value }: At<Handler>): Problem[] {
  const malformed = (key: string, message: string, hint: string): Problem[] => [
    problem('malformed-hook', [...path, key], message, hint),
  ];
  const { type, script, command, url } = value;
  if (script !== undefined) {
    if (command === undefined && (type ?? 'command') === 'command') return [];
    return malformed(
      'script',
      '"script" stands in for the command of a command hook.',
      'Remove "command" and "type", or "script".',
    );
  }
  if (type === undefined) return malformed('type', 'The hook has no "type".', 'Add "type: command".');
  const needs: readonly (keyof Handler)[] = HANDLER_TYPES[type].required;
  const missing = needs.filter((key) => value[key] === undefined);
  if (type === 'http' && url !== undefined && !URL.canParse(url))
    return malformed('url', 'This is not a URL.', 'Start it with https://.');
  return missing.flatMap((key) => malformed(key, `A hook of type ${type} needs "${key}".`, `Add "${key}".`));
}

function handlerProblems(event: string, handler: At<Handler>): Problem[] {
  const { path, value } = handler;
  const relative = RELATIVE_SCRIPT.exec(value.command ?? '')?.[1];
  const hint = 'Use "script:" to have bylaw install it, or start the path with "$CLAUDE_PROJECT_DIR"/.';
  return [
    ...shapeProblems(handler),
    ...conditionProblems([...path, 'if'], event, value.if),
    ...timeoutProblems([...path, 'timeout'], value.timeout),
    ...(relative === undefined
      ? []
      : [
          problem(
            'relative-hook-path',
            [...path, 'command'],
            `"${relative}" is not found once the session changes folder.`,
            hint,
          ),
        ]),
  ];
}

function placeProblems({ policy }: LintContext, event: string, { path }: At<HookGroup>): Problem[] {
  const [section, name] = path;
  const skill = section === 'skills' ? getOwn(policy.skills, String(name)) : undefined;
  if (skill !== undefined && skillFrontmatter(skill).context === 'fork') {
    return [
      keyProblem(
        'hook-never-fires',
        path.slice(0, 3),
        'The hooks of a forked skill never fire.',
        'Move them to its agent.',
      ),
    ];
  }
  if (section !== 'agents' || event !== 'SubagentStart') return [];
  const hint = 'Use "briefing", or move the hook to the top-level "hooks".';
  return [keyProblem('hook-never-fires', path.slice(0, 4), "A subagent's own SubagentStart hook never fires.", hint)];
}

export function hookProblems(context: LintContext): Problem[] {
  return hookGroupsOf(context.policy).flatMap(({ event, ...group }) => [
    ...matcherProblems(context, [...group.path, 'matcher'], event, group.value.matcher),
    ...placeProblems(context, event, group),
    ...handlersIn(group).flatMap((handler) => handlerProblems(event, handler)),
  ]);
}
