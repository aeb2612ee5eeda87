// Which capabilities each caller holds and has not been seen to need.
import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import { coverageOf } from '../../engine/coverage.ts';
import type { Call } from '../../model/event.ts';
import type { Capability, Rules } from '../../model/rules.ts';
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

/** For a capability of path rules alone, the last word that each spells out: `hooks` for `Edit($CONFIG/hooks/**)`. */
const pathWordsOf = memoize(({ tools }: Capability): string[] | undefined => {
  if (tools.some(({ kind }) => kind !== 'path')) return undefined;
  const literalOf = (text: string): string => text.replace(/^\w+\((\$CONFIG)?|\{.*\}|\[.*\]/g, '/').toLowerCase();
  return tools.map(
    ({ text }) =>
      literalOf(text)
        .match(/[\w-]+/g)
        ?.at(-1) ?? '',
  );
});

/** Reading each of a holder's command lines for the files that it names would be a third of a replay's time. */
function namesNoPathOf(capability: Capability, { tool, input, cwd }: Call): boolean {
  const words = SHELL_TOOLS.includes(tool) ? pathWordsOf(capability) : undefined;
  if (words === undefined) return false;
  const text = `${cwd} ${input.command}`.toLowerCase();
  return !words.some((word) => text.includes(word));
}

function mayNeed(rules: Rules, capability: Capability, call: Call, { environment }: Replayed): boolean {
  try {
    return !namesNoPathOf(capability, call) && coverageOf(rules, capability, call, environment) !== undefined;
  } catch {
    return true;
  }
}

export function markUsed(rules: Rules, { unused, idle }: Usage, replayed: Replayed): void {
  const { event, isCallerKnown } = replayed;
  if (event.kind !== 'call') return;
  if (isCallerKnown) idle.delete(event.caller);
  // An unknown caller may have been any of them.
  for (const names of isCallerKnown ? [unused.get(event.caller) ?? new Set<string>()] : unused.values()) {
    for (const name of names) {
      const capability = getOwn(rules.capabilities, name);
      if (capability !== undefined && mayNeed(rules, capability, event, replayed)) names.delete(name);
    }
  }
}
