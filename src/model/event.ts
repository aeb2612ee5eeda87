// What `decide` is asked about, and what it may ask the machine.
import type { ForgeAccess } from '../forge/schema.ts';
import type { JsonObject } from '../util/data.ts';
import type { Check, GitState } from './rules.ts';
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

/** A tool call that has run, and for which the client reports success. */
export interface FinishedCall extends Omit<Call, 'kind' | 'isInline'> {
  kind: 'finished';
}

/** An agent, or the main session, is about to end its turn. */
export interface Stop extends Origin {
  kind: 'stop';
  /** The checks whose `called` it has met. */
  called: string[];
  /** For each time that it was sent back from this stop, the checks that did so. Undefined if the count is lost. */
  sentBack: string[][] | undefined;
  /** How often Claude Code lets it be sent back, if the user has set that. */
  maxTries?: number;
}

export type PolicyEvent = Call | TypedCommand | FinishedCall | Stop;

/** A condition of a check that takes a process or the network to answer. `root` is that of a checkout. */
export type Question =
  | ({ kind: 'script' } & NonNullable<Check['run']>)
  | ({ kind: 'command'; folder: string; files: string[] } & NonNullable<Check['command']>)
  | { kind: 'git'; root: string; state: GitState }
  | { kind: 'issue'; root: string; forge: ForgeAccess; number: number };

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
  /** Where the guard is installed. Absent means its usual place in `configDir`. */
  guardFolder?: string;
  /** Where the session was started. */
  projectDir?: string;
  /** With symlinks resolved, also for a file that does not exist yet. */
  realPath(path: string): string;
  /** The names in a folder, or undefined if there is none. Absent for a made-up workspace. */
  namesIn?(folder: string): string[] | undefined;
  checkoutOf(path: string): Checkout | undefined;
  /** Undefined if the condition holds, else what is wrong. */
  runCheck(question: Question): string | undefined;
  judgeLine: JudgeLine;
  /** Tests a regex of the policy's. Throws `PatternTimeout` if that takes too long. */
  matchesPattern(pattern: string, text: string): boolean;
}
