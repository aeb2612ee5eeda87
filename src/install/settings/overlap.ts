import { matcherMatches } from '../../clients/claude/facts/hooks.ts';
import { BUILT_IN_TOOLS, splitToolList } from '../../clients/claude/facts/tools.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { isObject } from '../../util/data.ts';
import type { Site } from '../site.ts';
import { scriptOf } from './shown.ts';
import { type HandlerUnit, isHandler, matcherOf, unitsOf } from './units.ts';

export function handlersOf(settings: unknown): HandlerUnit[] {
  return isObject(settings) ? unitsOf(settings.hooks, ['hooks']).filter(isHandler) : [];
}

export function guardsOf({ settings }: Site): HandlerUnit[] {
  return handlersOf(settings).filter((unit) => scriptOf(unit) !== undefined && unit.value.onFailure === 'block');
}

/** Whether one call can fire both handlers. It tries the known tools, and the names that the matchers spell out. */
export function overlaps({ servers }: Policy, left: HandlerUnit, right: HandlerUnit): boolean {
  if (left.at[1] !== right.at[1]) return false;
  const matchers = [left, right].map(({ group }) => matcherOf(group) ?? '');
  if (!matchers.every((matcher) => typeof matcher === 'string')) return false;
  if (matchers.includes('') || matchers[0] === matchers[1]) return true;
  const names = [
    ...BUILT_IN_TOOLS,
    ...Object.entries(servers).flatMap(([server, { tools }]) =>
      splitToolList(tools).map((tool) => `mcp__${server}__${tool}`),
    ),
    ...(matchers.join(' ').match(/[\w-]+/g) ?? []),
  ];
  return names.some((name) => matchers.every((matcher) => matcherMatches(matcher, name)));
}
