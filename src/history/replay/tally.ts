// Counts what a replay finds, keeping a few examples of each kind.
import type { Objection } from '../../engine/decide.ts';
import type { Effect } from '../../model/effects.ts';
import type { PolicyEvent } from '../../model/event.ts';
import { actionOf, agentOf, safeText, toolOf } from '../action.ts';
import type { Doubt } from './judge.ts';

const MAX_EXAMPLES = 3;

/** The calls of one tool by one agent to which one rule objects. */
export interface Group {
  agent: string;
  tool: string;
  effect: Effect;
  by: Objection['by'];
  /** Under `--against`, the verdict of the older policy. */
  was?: Effect | 'allow';
  count: number;
  examples: string[];
}

export interface DoubtCount extends Doubt {
  count: number;
}

export function addToGroup(
  groups: Map<string, Group>,
  event: PolicyEvent,
  { effect, by }: Objection,
  was?: Group['was'],
): void {
  const agent = agentOf(event);
  const key = JSON.stringify([agent, event.kind === 'call' ? event.tool : toolOf(event), effect, by, was]);
  const group = groups.get(key) ?? { agent, tool: toolOf(event), effect, by, was, count: 0, examples: [] };
  groups.set(key, group);
  group.count += 1;
  if (group.examples.length >= MAX_EXAMPLES) return;
  const example = actionOf(event);
  if (example !== '' && !group.examples.includes(example)) group.examples.push(example);
}

export function addDoubt(doubts: Map<string, DoubtCount>, { cause, detail: given }: Doubt): void {
  const detail = cause === 'failure' ? safeText(given ?? '') : given;
  const key = `${cause} ${detail}`;
  doubts.set(key, { cause, detail, count: (doubts.get(key)?.count ?? 0) + 1 });
}
