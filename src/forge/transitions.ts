import { splitToolList } from '../clients/claude/facts/tools.ts';
import type { Policy } from '../policy/schema/policy.ts';
import type { LabelTransition } from './schema.ts';

/** The policy's transitions by name, each with its `agents` as a list. */
export function transitionsOf({ forge }: Policy): [string, LabelTransition][] {
  return Object.entries(forge?.transitions ?? {}).map(([name, transition]) => {
    const { agents } = transition;
    return [name, { ...transition, agents: agents === undefined ? undefined : splitToolList(agents) }];
  });
}
