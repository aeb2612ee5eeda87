import type { JsonObject } from '../util/data.ts';
import type { JudgeLine } from './shell-line.ts';

export type Group = 'write' | 'shell' | 'spawn' | 'web';

export interface PathRule {
  kind: 'path';
  access: 'edit' | 'read';
  base: 'absolute' | 'home' | 'config' | 'checkout';
  /** The literal folders between the base and the first glob character. */
  prefix: string;
  /** For the rest of the path. Empty if the rule has no glob. */
  regex: string;
}

/** One entry of `tools` or `except`, parsed. `text` is how the policy spells it. */
export type ToolRule = { text: string } & (
  | { kind: 'tool'; name: string }
  | { kind: 'group'; group: Group }
  | { kind: 'inspect' }
  | { kind: 'command'; pattern: string }
  | PathRule
  | { kind: 'agent' | 'skill'; name: string }
  | { kind: 'domain'; host: string }
);

/** A set of calls. */
export interface CallSelector {
  tools: ToolRule[];
  except?: ToolRule[];
  input?: Record<string, string>;
}

export type Effect = 'deny' | 'ask';

export interface Capability extends CallSelector {
  effect: Effect;
  reason?: string;
  gate?: string;
}

export interface Gate {
  match: string[];
  unless?: { anyWord: string[]; noWord?: string[] };
  reason?: string;
}

export interface Check extends CallSelector {
  /** Absent means everyone. */
  agents?: string[];
  branch?: string;
  notBranch?: string;
  /** The copied script, relative to the guards' folder, and the program that runs it. */
  run?: { script: string; interpreter: string[]; timeout: number };
  effect: Effect;
  reason?: string;
}

export interface CallerRules {
  holds: string[];
  external?: true;
}

/** What an agent's own file lets it use. The client enforces this, not the guards. */
export interface NativeLists {
  /** With what `memory` and inline servers add. Absent means every tool. */
  tools?: string[];
  /** The user's entries. */
  disallowed: string[];
  /** The entries that capabilities add. */
  stripped: string[];
}

export interface SkillRules {
  /** The agent that a forked skill starts. Absent for an inline skill. */
  agent?: string;
  /** Further names that it answers to: its `name`, and the folder that `output` gives it. */
  aliases?: string[];
}

/** A policy reduced to what verdicts depend on. Plain data, which ships beside the guards as rules.json. */
export interface Rules {
  scope: 'user' | 'project';
  /** What the client may put before the names of the policy's own agents and skills: nothing, or `<plugin>:`. */
  prefixes: string[];
  capabilities: Record<string, Capability>;
  gates: Record<string, Gate>;
  checks: Record<string, Check>;
  /** By name, with `main` and `others`. */
  callers: Record<string, CallerRules>;
  skills: Record<string, SkillRules>;
  native?: Record<string, NativeLists>;
}

export interface Call {
  /** A key of `Rules.callers`. */
  caller: string;
  /** The client's name for the caller, if it has one. */
  agentType?: string;
  tool: string;
  input: JsonObject;
  cwd: string;
  /** A command that the user typed, or a command inside a skill's text, rather than a tool call. */
  via?: 'slash' | 'inline';
}

export interface Checkout {
  root: string;
  /** Absent on a detached HEAD. */
  branch?: string;
  /** Made by `git worktree add`. */
  isWorktree?: boolean;
}

/** All that a verdict needs from outside the rules, so that `decide` itself touches nothing. */
export interface Environment {
  home: string;
  configDir: string;
  /** Where the session was started. */
  projectDir?: string;
  /** With symlinks resolved, also for a file that does not exist yet. */
  realPath(path: string): string;
  checkoutOf(path: string): Checkout | undefined;
  /** Undefined if the script passed, else what went wrong. */
  runCheck(run: NonNullable<Check['run']>): string | undefined;
  judgeLine: JudgeLine;
}

/** What one guard script enforces. */
export type Guard = { kind: 'capability' | 'check'; name: string } | { kind: 'gates' };

export interface Objection {
  effect: Effect;
  /** For `native`, the name is `tools` or `disallowedTools`. */
  by: { kind: 'capability' | 'check' | 'gate' | 'native'; name: string };
  /** The index of the entry of `tools` that covered the call. */
  rule?: number;
  message: string;
}

export type Verdict = { effect: 'allow' } | Objection;
