// `Bash(git push *)`, `group:inspect` and `group:forge-read`: single commands inside a line that engine/shell reads.
import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import { commandPatternProblem } from './command-pattern.ts';
import { type BadRule, badRule, type RuleKind, type RuleText } from './kind.ts';

export interface PatternRule {
  kind: 'command';
  pattern: string;
}

export interface InspectRule {
  kind: 'inspect';
  /** Set for `group:forge-read`. */
  forge?: true;
}

export function parseCommand({ tool, argument }: RuleText): PatternRule | BadRule | undefined {
  if (tool !== 'Bash') return undefined;
  const problem = commandPatternProblem(argument);
  if (problem !== undefined) return badRule(problem, 'A rule matches one command, such as Bash(git push *).');
  return { kind: 'command', pattern: argument };
}

export function parseInspect({ text }: RuleText): InspectRule | undefined {
  if (text === 'group:forge-read') return { kind: 'inspect', forge: true };
  return text === 'group:inspect' ? { kind: 'inspect' } : undefined;
}

function includesPattern(wide: PatternRule, narrow: PatternRule): boolean {
  const [outer = '', inner = ''] = [wide, narrow].map(({ pattern }) => pattern.replace(/:\*$/, ' *'));
  return outer === inner || (outer.endsWith(' *') && `${inner} `.startsWith(outer.slice(0, -1)));
}

export const commandKind: RuleKind<PatternRule> = {
  tools: () => SHELL_TOOLS,
  matchesAllCalls: () => false,
  matchesCall: () => false,
  commandRule: (rule) => rule,
  includes: includesPattern,
};

export const inspectKind: RuleKind<InspectRule> = {
  tools: () => SHELL_TOOLS,
  matchesAllCalls: () => false,
  matchesCall: () => false,
  commandRule: (rule) => rule,
  includes: (wide, narrow) => wide.forge === narrow.forge,
};
