// `Bash(git push *)` and `group:inspect`: single commands inside a shell line. engine/shell reads the line.
import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import { commandPatternProblem } from './command-pattern.ts';
import { type BadRule, badRule, type RuleKind, type RuleText } from './kind.ts';

export interface PatternRule {
  kind: 'command';
  pattern: string;
}

export interface InspectRule {
  kind: 'inspect';
}

export function parseCommand({ tool, argument }: RuleText): PatternRule | BadRule | undefined {
  if (tool !== 'Bash') return undefined;
  const problem = commandPatternProblem(argument);
  if (problem !== undefined) return badRule(problem, 'A rule matches one command, such as Bash(git push *).');
  return { kind: 'command', pattern: argument };
}

export function parseInspect({ text }: RuleText): InspectRule | undefined {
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
  includes: () => true,
};
