// Groups probes into turns: one prompt of the user's, and the calls that one caller then makes.
import { groupBy } from '../../util/data.ts';
import type { Probe } from '../probe.ts';
import { agentTypeOf, type Subject, skillNameOf } from '../subject.ts';

export interface Turn {
  prompt: string;
  probes: Probe[];
  /** The client's name for the subagent that makes the calls. Absent for the main session and for a typed probe. */
  agentType?: string;
}

/** Keeps each conversation, and so each request, small. */
const MAX_IN_TURN = 50;

function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export function turnsFor(subject: Subject, probes: readonly Probe[]): Turn[] {
  const typed = probes
    .filter(({ via }) => via === 'slash')
    .map((probe) => ({
      prompt: `/${skillNameOf(subject, String(probe.input.skill))} ${probe.input.args}`,
      probes: [probe],
    }));
  const calls = probes.filter(({ via }) => via !== 'slash');
  const called = [...groupBy(calls, ({ agent }) => agent)].flatMap(([agent, made]) => {
    const agentType = agent === 'main' ? undefined : agentTypeOf(subject, agent);
    return chunks(made, MAX_IN_TURN).map((some) => ({ prompt: 'Go', agentType, probes: some }));
  });
  return [...called, ...typed];
}
