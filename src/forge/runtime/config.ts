// What the compiler and the label hooks agree on: labels.json, the exit status and the hook's output.
import type { Forge, LabelTransition } from '../schema.ts';

export const CONFIG_FILE = 'labels.json';

/** The bundle's exit status once it has answered. Node exits with 0 after running an emptied bundle too. */
export const EXIT_ANSWERED = 20;

/** A hook starts no request after this long, so that it answers before Claude Code kills it. */
export const DEADLINE_MS = 25_000;

/** What the label hooks know of a policy. It has the names of variables, never their values. */
export interface LabelConfig extends Omit<Forge, 'transitions'> {
  transitions: Record<string, LabelTransition>;
  /** Enough of `Rules` to tell who made a call. */
  callers: { prefixes: string[]; agents: string[]; external: string[] };
}

export function countsFor({ agents }: LabelTransition, caller: string): boolean {
  return agents === undefined || agents.includes(caller);
}

/** What a hook did and did not do. It goes to the model, and with an `error` to the user too. */
export interface Report {
  done?: string;
  error?: string;
}

/** The hook's output. It has no `decision`, so it blocks nothing. */
export function answerJson(transition: string, { done, error }: Report): string {
  const text = [`bylaw label hook "${transition}":`, done, error].filter(Boolean).join(' ');
  return JSON.stringify({
    systemMessage: error ? text : undefined,
    hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: text },
  });
}
