import { MATCHER_VALUES, matcherMatches, readMatcher, TOOL_EVENTS } from '../../clients/claude/facts/hooks.ts';
import { splitMcpName } from '../../clients/claude/facts/tools.ts';
import { type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { getOwn } from '../../util/data.ts';
import { suggest } from '../../util/suggest.ts';
import type { LintContext } from './context.ts';
import { regexProblems } from './regex.ts';
import { toolNameProblems } from './tool-names.ts';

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
  const isAlive = [...context.tools].some((known) => matcherMatches(matcher, known));
  return isAlive ? [] : dead(path, matcher, 'No tool has such a name. List a newer built-in tool under "extraTools".');
}

export function matcherProblems(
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
export function conditionProblems(path: PolicyPath, event: string, condition: string | undefined): Problem[] {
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
      `The client never matches "if: ${condition}".`,
      'Use the matcher, or test for it in the script.',
    ),
  ];
}
