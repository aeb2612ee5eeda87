// `Bash(rm * -r *) and Edit(docs/**)`: a command that matches the pattern and has such a file among its operands.
import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import { commandKind, type PatternRule } from './command.ts';
import type { RuleKind } from './kind.ts';
import { type PathRule, pathKind } from './path.ts';

export interface CommandOnPathRule {
  kind: 'commandOnPath';
  command: PatternRule & { text: string };
  path: PathRule & { text: string };
}

export const commandOnPathKind: RuleKind<CommandOnPathRule> = {
  tools: () => SHELL_TOOLS,
  matchesAllCalls: () => false,
  matchesCall: () => false,
  commandRule: ({ command }) => command,
  includes: (wide, narrow) =>
    commandKind.includes(wide.command, narrow.command) && pathKind.includes(wide.path, narrow.path),
};
