import { commandKind, type PatternRule } from './command.ts';
import { IN_SHELL_LINE, type RuleKind } from './kind.ts';
import { type PathRule, pathKind } from './path.ts';

export interface CommandOnPathRule {
  kind: 'commandOnPath';
  command: PatternRule & { text: string };
  path: PathRule & { text: string };
}

export const commandOnPathKind: RuleKind<CommandOnPathRule> = {
  ...IN_SHELL_LINE,
  commandRule: ({ command }) => command,
  includes: (wide, narrow) =>
    commandKind.includes(wide.command, narrow.command) && pathKind.includes(wide.path, narrow.path),
};
