// What the compiler and the label hooks agree on: labels.json, the exit status and the hook's output.
import type { Forge, LabelTransition } from '../schema.ts';

export const CONFIG_FILE = 'labels.json';

/** Reads shell lines. Only a policy with a `Bash(...)` transition has it. */
export const SHELL_BUNDLE = 'label-shell.cjs';

/** The bundle's exit status once it has answered. Node exits with 0 after running an emptied bundle too. */
export const EXIT_ANSWERED = 20;

/** A hook starts no request after this long, so that it answers before Claude Code kills it. */
export const DEADLINE_MS = 25_000;

export interface InstalledTransition extends LabelTransition {
  /** What stands in the brackets, if `after` is a `Bash(...)` rule. */
  pattern?: string;
}

/** What the label hooks know of a policy. It has the names of variables, never their values. */
export interface LabelConfig extends Omit<Forge, 'transitions'> {
  transitions: Record<string, InstalledTransition>;
  /** Enough of `Rules` to tell who made a call. */
  callers: { prefixes: string[]; agents: string[]; external: string[] };
}

export function countsFor({ agents }: LabelTransition, caller: string): boolean {
  return agents === undefined || agents.includes(caller);
}

/** The words that every line with a command of this pattern contains, in order. */
export function patternWords(pattern: string): string[] {
  return pattern.match(/\w+/g) ?? [];
}

/** A plugin's name has no `_`, so the server `my_forge` of a plugin is not taken for `forge`. */
export function isTool(after: string, tool: string): boolean {
  return tool === after || tool.replace(/^mcp__plugin_[^_]+_/, 'mcp__') === after;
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
