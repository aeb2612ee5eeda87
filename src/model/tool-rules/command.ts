import { parsePattern, withoutColonStar } from './command-pattern.ts';
import { type BadRule, badRule, IN_SHELL_LINE, type RuleKind, type RuleText } from './kind.ts';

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
  const { problem } = parsePattern(argument);
  if (problem !== undefined) return badRule(problem, 'A rule matches one command, such as Bash(git push *).');
  return { kind: 'command', pattern: argument };
}

export function parseInspect({ text }: RuleText): InspectRule | undefined {
  if (text === 'group:forge-read') return { kind: 'inspect', forge: true };
  return text === 'group:inspect' ? { kind: 'inspect' } : undefined;
}

function includesPattern(wide: PatternRule, narrow: PatternRule): boolean {
  const [outer, inner] = [withoutColonStar(wide.pattern), withoutColonStar(narrow.pattern)];
  return outer === inner || (outer.endsWith(' *') && `${inner} `.startsWith(outer.slice(0, -1)));
}

export const commandKind: RuleKind<PatternRule> = {
  ...IN_SHELL_LINE,
  commandRule: (rule) => rule,
  includes: includesPattern,
};

export const inspectKind: RuleKind<InspectRule> = {
  ...IN_SHELL_LINE,
  commandRule: (rule) => rule,
  includes: (wide, narrow) => wide.forge === narrow.forge,
};
