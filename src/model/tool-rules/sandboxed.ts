// `group:sandboxed`: a command that runs through the generated sandbox program.
import { SHELL_TOOLS } from '../../clients/claude/facts/tools.ts';
import type { RuleKind, RuleText } from './kind.ts';

export interface SandboxedRule {
  kind: 'sandboxed';
}

export function parseSandboxed({ text }: RuleText): SandboxedRule | undefined {
  return text === 'group:sandboxed' ? { kind: 'sandboxed' } : undefined;
}

export const sandboxedKind: RuleKind<SandboxedRule> = {
  tools: () => SHELL_TOOLS,
  matchesAllCalls: () => false,
  matchesCall: () => false,
  commandRule: (rule) => rule,
  includes: () => true,
};
