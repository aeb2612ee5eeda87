// The user's hooks: their shape, matchers and places. Under `extra` the same checks give warnings.
import {
  HANDLER_TYPES,
  MATCHER_VALUES,
  matcherMatches,
  readMatcher,
  TOOL_EVENTS,
} from '../../clients/claude/facts/hooks.ts';
import { findHooksProblems } from '../../clients/claude/facts/settings.ts';
import { splitMcpName } from '../../clients/claude/facts/tools.ts';
import { isError } from '../../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import type { Definition } from '../../model/definitions.ts';
import type { UserHook } from '../../model/settings.ts';
import { handlerSchema } from '../../policy/schema/hooks.ts';
import { getAt, getOwn, isObject } from '../../util/data.ts';
import { suggest } from '../../util/suggest.ts';
import { listSome } from '../../util/words.ts';
import type { LintContext } from './index.ts';
import { timeoutProblems } from './rules.ts';
import { regexProblems } from './selectors.ts';
import { toolNameProblems } from './tools.ts';

function dead(path: PolicyPath, matcher: string, hint: string): Problem[] {
  return [problem('dead-matcher', path, `The matcher "${matcher}" can never match.`, hint)];
}

function deadToolName(context: LintContext, path: PolicyPath, name: string): Problem[] {
  const mcp = splitMcpName(name);
  if (mcp !== undefined && !mcp.tool)
    return dead(path, name, `A plain name must match whole. Did you mean "mcp__${mcp.server}__.*"?`);
  return toolNameProblems(context, path, name).flatMap(({ hint }) => dead(path, name, hint));
}

function deadToolRegex(context: LintContext, path: PolicyPath, matcher: string): Problem[] {
  const [rule, tool] =
    /(?<![^|])(Bash|Edit|Write|Read|WebFetch|Agent|Task|Skill)\((?![?|])[^)]*\)(?![^|])/.exec(matcher) ?? [];
  if (rule !== undefined && ![...context.tools].some((known) => matcherMatches(rule, known) && known !== tool)) {
    return dead(
      path,
      rule,
      `A matcher sees only the tool's name. Use "matcher: ${tool}", and put "if: ${rule}" on the handler.`,
    );
  }
  if (/^mcp__\*__\w/.test(matcher))
    return dead(path, matcher, `A matcher is a regex. Did you mean "${matcher.replace('*', '.*')}"?`);
  // A regex that could name an MCP tool cannot be ruled out, since servers need not be listed.
  if (/_|\.[*+]|\\w|\[/.test(matcher) || !/^\^?\(?[A-Z]/.test(matcher)) return [];
  const canMatch = [...context.tools].some((known) => matcherMatches(matcher, known));
  return canMatch ? [] : dead(path, matcher, 'No tool has such a name. List a newer built-in tool under "extraTools".');
}

function matcherProblems(
  context: LintContext,
  path: PolicyPath,
  event: string,
  matcher: string | undefined,
): Problem[] {
  const read = readMatcher(matcher);
  // FileChanged takes a list of file names.
  if (matcher === undefined || read.kind === 'all' || event === 'FileChanged') return [];
  if (read.kind === 'invalid') return regexProblems(path, matcher);
  const values = getOwn(MATCHER_VALUES, event);
  if (values !== undefined)
    return values.some((value) => matcherMatches(matcher, value)) ? [] : dead(path, matcher, suggest(matcher, values));
  if (!TOOL_EVENTS.includes(event)) return [];
  return read.kind === 'names'
    ? read.names.flatMap((name) => deadToolName(context, path, name))
    : deadToolRegex(context, path, matcher);
}

/** On 2.1.358 an `if` works only on tool events, and never for these forms. */
function conditionProblems(path: PolicyPath, event: string, condition: string | undefined): Problem[] {
  if (condition === undefined) return [];
  if (!TOOL_EVENTS.includes(event))
    return [problem('dead-matcher', path, `With "if", a ${event} hook never runs.`, 'Remove "if".')];
  const mcp = splitMcpName(condition);
  const isDead =
    /^(Agent|Task|Skill)\(/.test(condition) || (mcp !== undefined && (!mcp.tool || condition.includes('*')));
  if (!isDead) return [];
  return [
    problem(
      'dead-matcher',
      path,
      `Claude Code never matches "if: ${condition}".`,
      'Use the matcher, or test for it in the script.',
    ),
  ];
}

const RELATIVE_SCRIPT = /^(?:(?:ba|z)?sh|node|python3?|uv run|bun|ruby|perl)?\s*["']?((?:\.\/|\.claude\/)[^\s"']+)/;

function shapeProblems({ path, handler }: UserHook): Problem[] {
  const malformed = (key: string, message: string, hint: string): Problem[] => [
    problem('malformed-hook', [...path, key], message, hint),
  ];
  const { type, script, command, url } = handler;
  if (script !== undefined) {
    if (command === undefined && (type ?? 'command') === 'command') return [];
    return malformed(
      'script',
      '"script" stands in for the command of a command hook.',
      'Remove "command" and "type", or "script".',
    );
  }
  if (type === undefined) return malformed('type', 'The hook has no "type".', 'Add "type: command".');
  if (type === 'http' && typeof url === 'string' && !URL.canParse(url)) {
    return malformed('url', 'This is not a URL.', 'Start it with https://.');
  }
  const required = getOwn<{ required: readonly string[] }>(HANDLER_TYPES, String(type))?.required ?? [];
  return required
    .filter((key) => handler[key] === undefined)
    .flatMap((key) => malformed(key, `A hook of type ${type} needs "${key}".`, `Add "${key}".`));
}

function groupPathOf({ path }: UserHook): PolicyPath {
  return path.slice(0, -2);
}

function placeProblems(hook: UserHook): Problem[] {
  const { owner, event, source } = hook;
  const group = groupPathOf(hook);
  const neverFires = (path: PolicyPath, message: string, hint: string): Problem[] => [
    keyProblem('hook-never-fires', source === 'extra' ? group : path, message, hint),
  ];
  if (owner?.kind === 'skill' && owner.frontmatter.context === 'fork') {
    return neverFires(group.slice(0, -2), 'The hooks of a forked skill never fire.', 'Move them to its agent.');
  }
  if (owner?.kind !== 'agent' || event !== 'SubagentStart') return [];
  const hint = 'Use "briefing", or move the hook to the top-level "hooks".';
  return neverFires(group.slice(0, -1), "A subagent's own SubagentStart hook never fires.", hint);
}

/** For a hook that Claude Code loads. Each handler repeats the problems of its group, which are shown once. */
function loadedHookProblems(context: LintContext, hook: UserHook): Problem[] {
  const { path, event, matcher, handler } = hook;
  const problems = [
    ...matcherProblems(context, [...groupPathOf(hook), 'matcher'], event, matcher),
    ...placeProblems(hook),
  ];
  if (typeof handler.if === 'string') problems.push(...conditionProblems([...path, 'if'], event, handler.if));
  if (typeof handler.timeout === 'number') problems.push(...timeoutProblems([...path, 'timeout'], handler.timeout));
  const relative = typeof handler.command === 'string' ? RELATIVE_SCRIPT.exec(handler.command)?.[1] : undefined;
  if (relative !== undefined) {
    const message = `"${relative}" is not found once the session changes folder.`;
    const hint = 'Use "script:" to have bylaw install it, or start the path with "$CLAUDE_PROJECT_DIR"/.';
    problems.push(problem('relative-hook-path', [...path, 'command'], message, hint));
  }
  return problems;
}

export function hookProblems(context: LintContext): Problem[] {
  return context.hooks
    .filter(({ source }) => source === 'key')
    .flatMap((hook) => [...shapeProblems(hook), ...loadedHookProblems(context, hook)]);
}

const MAX_NAMED_KEYS = 20;

/** One warning for all the harmless keys of a mapping under `extra`, since a folder may have hundreds. */
export function uncheckedKeys(path: PolicyPath, keys: string[], message: (keys: string) => string): Problem[] {
  const [first] = keys;
  if (first === undefined) return [];
  const quoted = keys.map((key) => `"${key}"`);
  const hint = 'It stays as it is, under "extra". To drop this warning, add "silence: [unchecked-extra]".';
  return [keyProblem('unchecked-extra', [...path, first], message(listSome(quoted, MAX_NAMED_KEYS)), hint)];
}

export const HOOK_SHAPE =
  'An event takes a list of {matcher, hooks: [{type: command, command}]}. To keep a tool from an agent, use a capability.';

const GROUP_KEYS = ['matcher', 'hooks'];
const HANDLER_KEYS = Object.keys(handlerSchema.shape).filter((key) => key !== 'script');

function ignoredKeys({ policy }: LintContext, path: PolicyPath, known: string[]): Problem[] {
  const mapping = getAt(policy, path);
  const keys = Object.keys(isObject(mapping) ? mapping : {}).filter((key) => !known.includes(key));
  return uncheckedKeys(path, keys, (named) => `Claude Code loads this hook, and ignores ${named}.`);
}

/** For `extra.hooks`. A problem that makes Claude Code drop the whole file is left to the caller, which knows the file. */
export function extraHookProblems(context: LintContext, owner: Definition | undefined, hooks: unknown): Problem[] {
  if (hooks === undefined || hooks === null) return [];
  const base = [...(owner?.path ?? []), 'extra', 'hooks'];
  const malformed = findHooksProblems(hooks);
  const problems = malformed
    .filter(({ dropsFile }) => !dropsFile)
    .map(({ path, message }) =>
      problem('dead-hook', [...base, ...path], `Claude Code skips this: ${message}.`, HOOK_SHAPE),
    );
  const skipped = new Set(malformed.map(({ path }) => JSON.stringify(path.slice(0, 2))));
  for (const hook of context.extraHooks.get(owner) ?? []) {
    const group = groupPathOf(hook);
    if ([[], [hook.event], group.slice(-2)].some((part) => skipped.has(JSON.stringify(part)))) continue;
    problems.push(...ignoredKeys(context, group, GROUP_KEYS), ...ignoredKeys(context, hook.path, HANDLER_KEYS));
    for (const found of loadedHookProblems(context, hook)) {
      problems.push(isError(found) ? { ...found, code: 'dead-hook' } : found);
    }
  }
  return problems;
}
