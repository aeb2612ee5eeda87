import type { Forge, LabelTransition } from '../schema.ts';

export const CONFIG_FILE = 'labels.json';

/** The bundle's exit status once it has answered. Node exits with 0 after running an emptied bundle too. */
export const EXIT_ANSWERED = 20;

/** A hook starts no request after this long, so that it answers before the client ends it. */
export const DEADLINE_MS = 25_000;

/** What the label hooks know of a policy. It holds the names of variables, never their values. */
export interface LabelConfig extends Omit<Forge, 'transitions'> {
  transitions: Record<string, LabelTransition>;
  /** Enough of `Rules` to tell who made a call. */
  callers: { prefixes: string[]; agents: string[]; external: string[] };
}

export function countsFor({ agents }: LabelTransition, caller: string): boolean {
  return agents === undefined || agents.includes(caller);
}
