// Whether the workspace meets a check's conditions.
import { SHELL_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Call, Environment } from '../model/event.ts';
import type { Check, Rules } from '../model/rules.ts';
import type { Site } from '../model/shell-line.ts';
import { pathOf } from '../model/tool-rules/path.ts';
import { memoize } from '../util/data.ts';
import { shorten } from '../util/words.ts';
import { headAt } from './branches.ts';
import { shellCoverage } from './shell-coverage.ts';

/** Where a call acts: on its file, or for a shell line wherever its covered commands do. */
function sitesOf(rules: Rules, check: Check, call: Call, environment: Environment): Site[] {
  const sites: Site[] = [];
  if (SHELL_TOOLS.includes(call.tool)) shellCoverage(rules, check, call, environment, (site) => sites.push(site));
  return sites.length > 0 ? sites : [{ path: pathOf(call, environment) ?? call.cwd, switches: [] }];
}

function whyWrongBranch(
  { branch, notBranch }: Check,
  current: string | undefined,
  environment: Environment,
): string | undefined {
  if (branch !== undefined && (current === undefined || !environment.matchesPattern(branch, current))) {
    return `the branch must match /${branch}/, and ${current === undefined ? 'HEAD is detached' : `it is "${current}"`}`;
  }
  const isRefused = notBranch !== undefined && current !== undefined && environment.matchesPattern(notBranch, current);
  return isRefused ? `the branch must not match /${notBranch}/, and it is "${current}"` : undefined;
}

function branchFailure(rules: Rules, check: Check, call: Call, machine: Environment): string | undefined {
  if (check.branch === undefined && check.notBranch === undefined) return undefined;
  const environment = { ...machine, checkoutOf: memoize(machine.checkoutOf) };
  const whyWrong = memoize((branch: string | undefined) => whyWrongBranch(check, branch, environment));
  const sites = sitesOf(rules, check, call, environment);
  for (const site of sites) {
    const head = headAt(site, call, environment);
    const failure = head && whyWrong(head.branch);
    if (failure === undefined) continue;
    const isElsewhere = SHELL_TOOLS.includes(call.tool) && site.path !== '.' && site.path !== call.cwd;
    const where = isElsewhere ? ` at \`${shorten(site.path, 200)}\`` : '';
    const maySkipSwitch = sites.some(({ switches }) => switches.length > site.switches.length);
    return `${failure}${where}.${maySkipSwitch ? ' A change of branch counts only for what follows it after &&.' : ''}`;
  }
  return undefined;
}

/** Undefined if the call may go on, else what is wrong. */
export function checkFailure(rules: Rules, check: Check, call: Call, environment: Environment): string | undefined {
  return branchFailure(rules, check, call, environment) ?? (check.run && environment.runCheck(check.run));
}
