// Whether the workspace meets a check's conditions.
import type { Call, Environment } from '../model/event.ts';
import type { Check } from '../model/rules.ts';
import { pathOf } from '../model/tool-rules/path.ts';

function branchFailure({ branch, notBranch }: Check, call: Call, environment: Environment): string | undefined {
  if (branch === undefined && notBranch === undefined) return undefined;
  const checkout = environment.checkoutOf(pathOf(call, environment) ?? call.cwd);
  if (checkout === undefined) return undefined;
  const current = checkout.branch;
  if (branch !== undefined && (current === undefined || !environment.matchesPattern(branch, current))) {
    return `the branch must match /${branch}/, and ${current === undefined ? 'HEAD is detached' : `it is "${current}"`}.`;
  }
  const isRefused = notBranch !== undefined && current !== undefined && environment.matchesPattern(notBranch, current);
  return isRefused ? `the branch must not match /${notBranch}/, and it is "${current}".` : undefined;
}

/** Undefined if the call may go on, else what is wrong. */
export function checkFailure(check: Check, call: Call, environment: Environment): string | undefined {
  return branchFailure(check, call, environment) ?? (check.run && environment.runCheck(check.run));
}
