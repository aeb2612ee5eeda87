import type { Context } from './host.ts';

interface Terminal {
  main?: Context;
  /** Settles when the questions so far are answered. */
  queue: Promise<unknown>;
}

/** A subagent has no UI, but runs in the process of the main session, maybe from another copy of this file. */
function terminal(): Terminal {
  const key = Symbol.for('bylaw.pi.terminal');
  const shared: Terminal = Reflect.get(globalThis, key) ?? { queue: Promise.resolve() };
  Reflect.set(globalThis, key, shared);
  return shared;
}

export function lendUi(main: Context): void {
  terminal().main = main;
}

/** The user's answer, or undefined where there is nobody to ask. Questions are put one at a time. */
export async function ask(context: Context, question: string): Promise<boolean | undefined> {
  const shared = terminal();
  const asker = context.hasUI ? context : shared.main;
  if (!asker?.hasUI) return undefined;
  const answer = shared.queue.then(() => asker.ui.confirm('Allow this call?', question));
  shared.queue = answer.catch(() => undefined);
  return answer;
}
