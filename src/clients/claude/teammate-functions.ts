import { render } from '#assets';
import { DEFAULT_AGENT } from './facts/agents.ts';

declare module '#assets' {
  interface Templates {
    'teammate.sh': { defaultAgent: string };
  }
}

/** The shell's version of facts/teammates.ts, for the scripts that start no Node. */
export function teammateFunctions(): string {
  return render('teammate.sh', { defaultAgent: DEFAULT_AGENT }).trimEnd();
}
