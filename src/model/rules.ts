// The part of the model that verdicts depend on. It is plain data, and ships beside the guard as rules.json.
import type { ForgeAccess } from '../forge/schema.ts';
import type { Effect } from './effects.ts';
import type { ShellSettings } from './shell-line.ts';
import type { ToolRule } from './tool-rules/index.ts';

/** A set of calls: those that `tools` matches, `except` does not, and whose input matches every pattern. */
export interface CallSelector {
  tools: ToolRule[];
  except?: ToolRule[];
  /** Never empty. */
  input?: Record<string, string>;
}

export interface Capability extends CallSelector {
  effect: Effect;
  reason?: string;
  gate?: string;
  /** Set only for `holders: none`, which no allowance lifts. */
  holders?: 'none';
}

export interface Gate {
  match: string[];
  unless?: { anyWord: string[]; noWord?: string[] };
  reason?: string;
}

export type GitState = 'worktree' | 'clean' | 'pushed';

/** At a stop, `tools` is empty. */
export interface Check extends CallSelector {
  /** Absent means before a call. */
  when?: 'after' | 'stop';
  /** Absent means everyone. */
  agents?: string[];
  branch?: string;
  notBranch?: string;
  git?: GitState[];
  issue?: 'open';
  command?: { line: string; timeout: number };
  /** At a stop: the calls of which the agent must have made one. */
  called?: CallSelector;
  /** At a stop, unless the check only warns: how often it sends the agent back. */
  tries?: number;
  /** The copied script, relative to the guard's folder, and the program that runs it. */
  run?: { script: string; interpreter: string[]; timeout: number };
  effect: Effect;
  reason?: string;
}

export interface CallerRules {
  holds: string[];
  allow?: ToolRule[];
  external?: true;
}

/** What an agent's own file lets it use. Claude Code enforces this, not the guard. */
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

export interface Rules {
  /** The policy's. */
  name: string;
  scope: 'user' | 'project';
  /** Set only in the managed target's rules.json. */
  isManaged?: true;
  /** Absent if the guards log. */
  log?: false;
  /** What Claude Code may put before the names of the policy's own agents and skills: nothing, or `<plugin>:`. */
  prefixes: string[];
  capabilities: Record<string, Capability>;
  gates: Record<string, Gate>;
  checks: Record<string, Check>;
  shell?: ShellSettings;
  /** Only if a check asks about an issue. */
  forge?: ForgeAccess;
  /** By name, with `main` and `others`. */
  callers: Record<string, CallerRules>;
  /** The policy's skills, and the copied skills and commands that fork. */
  skills: Record<string, SkillRules>;
  /** For each agent that the policy defines. rules.json leaves it out. */
  native?: Record<string, NativeLists>;
}

/** Names one rule. The gates count as one, since a start must pass all of its gates together. */
export type RuleRef = { kind: 'capability' | 'check'; name: string } | { kind: 'gates' };
