// What the rules say about the sandbox program: who has to use it, and what it hides.
import { lackedCapabilities } from './allowances.ts';
import type { Capability, Rules } from './rules.ts';
import { allToolRules, deniesWhateverInput } from './selectors.ts';
import type { ToolRule } from './tool-rules/index.ts';
import type { PathRule } from './tool-rules/path.ts';

/** Its name in the guard's folder. */
export const SANDBOX_PROGRAM = 'sandboxed';

/** How an agent names it, if the Claude folder is in its usual place. */
export const USUAL_SANDBOX_PATHS: Record<Rules['scope'], string> = {
  user: `~/.claude/hooks/bylaw/${SANDBOX_PROGRAM}`,
  project: `.claude/hooks/bylaw/${SANDBOX_PROGRAM}`,
};

export function usesSandbox(rules: Rules): boolean {
  return allToolRules(rules).some(({ kind }) => kind === 'sandboxed');
}

export function exceptsSandbox({ except = [] }: Pick<Capability, 'except'>): boolean {
  return except.some(({ kind }) => kind === 'sandboxed');
}

/** Whether the sandbox lets the caller run commands that a capability otherwise keeps from it. */
export function needsSandbox(rules: Rules, caller: string): boolean {
  return lackedCapabilities(rules, caller).some(([, capability]) => exceptsSandbox(capability));
}

export type ReadRule = PathRule & ToolRule;

export interface HidingCapability {
  name: string;
  reads: ReadRule[];
  except: ReadRule[];
}

/** The program cannot tell who calls it, so it hides only what is kept from everyone by default. */
export function hidingCapabilities({ capabilities }: Rules): HidingCapability[] {
  const isRead = (rule: ToolRule): rule is ReadRule => rule.kind === 'path' && rule.access === 'read';
  return Object.entries(capabilities)
    .filter(([, capability]) => capability.holders === 'none' && deniesWhateverInput(capability))
    .map(([name, { tools, except = [] }]) => ({ name, reads: tools.filter(isRead), except: except.filter(isRead) }))
    .filter(({ reads }) => reads.length > 0);
}

export function hiddenReads(rules: Rules): ReadRule[] {
  return hidingCapabilities(rules).flatMap(({ reads }) => reads);
}
