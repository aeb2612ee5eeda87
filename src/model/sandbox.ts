// What the rules say about the sandbox program: who has to use it, and what it hides.
import { capabilityFor } from './allowances.ts';
import { holds } from './callers.ts';
import { alwaysStops } from './effects.ts';
import type { Capability, Rules } from './rules.ts';
import { allSelectors } from './selectors.ts';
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
  return allSelectors(rules).some(({ tools, except = [] }) =>
    [...tools, ...except].some(({ kind }) => kind === 'sandboxed'),
  );
}

export function exceptsSandbox({ except = [] }: Pick<Capability, 'except'>): boolean {
  return except.some(({ kind }) => kind === 'sandboxed');
}

/** Whether the sandbox lets the caller run commands that a capability otherwise keeps from it. */
export function needsSandbox(rules: Rules, caller: string): boolean {
  return Object.entries(rules.capabilities).some(
    ([name, capability]) => !holds(rules, caller, name) && exceptsSandbox(capabilityFor(rules, caller, capability)),
  );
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
    .filter(
      ([, { holders, effect, input = {} }]) =>
        holders === 'none' && alwaysStops(effect) && Object.keys(input).length === 0,
    )
    .map(([name, { tools, except = [] }]) => ({ name, reads: tools.filter(isRead), except: except.filter(isRead) }))
    .filter(({ reads }) => reads.length > 0);
}

export function hiddenReads(rules: Rules): ReadRule[] {
  return hidingCapabilities(rules).flatMap(({ reads }) => reads);
}
