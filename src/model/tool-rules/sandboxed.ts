import { IN_SHELL_LINE, type RuleKind, type RuleText } from './kind.ts';

export interface SandboxedRule {
  kind: 'sandboxed';
}

export function parseSandboxed({ text }: RuleText): SandboxedRule | undefined {
  return text === 'group:sandboxed' ? { kind: 'sandboxed' } : undefined;
}

export const sandboxedKind: RuleKind<SandboxedRule> = {
  ...IN_SHELL_LINE,
  commandRule: (rule) => rule,
  includes: () => true,
};
