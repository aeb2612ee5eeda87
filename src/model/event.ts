// What `decide` is asked about, and what it may ask the machine.
import type { JsonObject } from '../util/data.ts';
import type { Check } from './rules.ts';
import type { JudgeLine } from './shell-line.ts';

export interface Origin {
  /** A key of `Rules.callers`. */
  caller: string;
  /** The client's name for the caller, if it has one. */
  agentType?: string;
  cwd: string;
}

/** A tool call that is about to run. */
export interface Call extends Origin {
  kind: 'call';
  tool: string;
  input: JsonObject;
  /** A shell command inside a skill's text, which runs although the caller is not offered the tool. */
  isInline?: boolean;
}

/** A slash command that the user typed. */
export interface TypedCommand extends Origin {
  kind: 'command';
  name: string;
  args: string | undefined;
}

export type PolicyEvent = Call | TypedCommand;

export interface Checkout {
  root: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  /** Made by `git worktree add`. */
  isWorktree?: boolean;
}

/** All that a verdict needs from outside the rules, so that `decide` itself reads and runs nothing. */
export interface Environment {
  home: string;
  configDir: string;
  /** Where the session was started. */
  projectDir?: string;
  /** With symlinks resolved, also for a file that does not exist yet. */
  realPath(path: string): string;
  /** The names in a folder, or undefined if there is none. Absent for a made-up workspace. */
  namesIn?(folder: string): string[] | undefined;
  checkoutOf(path: string): Checkout | undefined;
  /** Undefined if the script passed, else what went wrong. */
  runCheck(run: NonNullable<Check['run']>): string | undefined;
  judgeLine: JudgeLine;
  /** Tests a regex of the policy's. Throws `PatternTimeout` if that takes too long. */
  matchesPattern(pattern: string, text: string): boolean;
}

/** Its message names the regex. */
export class PatternTimeout extends Error {}

/** For text that the policy itself supplies, where no deadline is needed. */
export function matchesWithoutDeadline(pattern: string, text: string): boolean {
  return new RegExp(pattern).test(text);
}
