// Which capabilities each caller holds and has not been seen to need.
import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import { coverageOf } from '../../engine/coverage.ts';
import type { Call } from '../../model/event.ts';
import type { Capability, Rules } from '../../model/rules.ts';
import { parsePattern } from '../../model/tool-rules/command-pattern.ts';
import { coversSomeCalls, type ToolRule } from '../../model/tool-rules/index.ts';
import { getOwn, memoize } from '../../util/data.ts';
import type { Replayed } from './judge.ts';

export interface Usage {
  /** By caller. */
  unused: Map<string, Set<string>>;
  /** The callers that have made no call. */
  idle: Set<string>;
}

export function usageAtStart({ callers }: Rules): Usage {
  const unused = new Map(Object.entries(callers).map(([caller, { holds }]) => [caller, new Set(holds)]));
  return { unused, idle: new Set(unused.keys()) };
}

/** The words that a command line spells out if the rule covers it: `git` and `push` for `Bash(git push *)`. */
function wordsOf(rule: ToolRule): string[] {
  if (rule.kind === 'command') {
    return parsePattern(rule.pattern.toLowerCase()).words.flatMap(([start = '']) => (/^\w+$/.test(start) ? start : []));
  }
  if (rule.kind !== 'path') return [];
  // Only the last word, since the line may run in the folders before it: `hooks` for `Edit($CONFIG/hooks/**)`.
  const literal = rule.text.replace(/^\w+\((\$CONFIG)?|\{.*\}|\[.*\]/g, '/').toLowerCase();
  return literal.match(/[\w-]+/g)?.slice(-1) ?? [];
}

const wordsByRule = memoize(({ tools }: Capability): string[][] =>
  tools.filter((rule) => SHELL_TOOLS.some((tool) => coversSomeCalls(rule, tool))).map(wordsOf),
);

/** Rules out most command lines by their words alone. Parsing them all would take a third of a replay's time. */
function mayConcern({ tool, input, cwd }: Call): (capability: Capability) => boolean {
  if (!SHELL_TOOLS.includes(tool)) return () => true;
  const text = `${cwd} ${input.command}`.toLowerCase();
  return (capability) => wordsByRule(capability).some((words) => words.every((word) => text.includes(word)));
}

function mayNeed(rules: Rules, capability: Capability, call: Call, { environment }: Replayed): boolean {
  try {
    return coverageOf(rules, capability, call, environment) !== undefined;
  } catch {
    return true;
  }
}

export function markUsed(rules: Rules, { unused, idle }: Usage, replayed: Replayed): void {
  const { event, isCallerKnown } = replayed;
  if (event.kind !== 'call') return;
  if (isCallerKnown) idle.delete(event.caller);
  const concerns = mayConcern(event);
  // An unknown caller may have been any of them.
  for (const names of isCallerKnown ? [unused.get(event.caller) ?? new Set<string>()] : unused.values()) {
    for (const name of names) {
      const capability = getOwn(rules.capabilities, name);
      if (capability === undefined || !concerns(capability)) continue;
      if (mayNeed(rules, capability, event, replayed)) names.delete(name);
    }
  }
}
