// Whether the workspace meets a check's conditions.
import { resolve } from 'node:path';
import { SHELL_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Call, Environment, Stop } from '../model/event.ts';
import { issueInBranch } from '../model/issue-branch.ts';
import type { Check, Rules } from '../model/rules.ts';
import type { FileUse, Site } from '../model/shell-line.ts';
import { absolutePath, checkoutRoot, pathOf } from '../model/tool-rules/path.ts';
import { memoize, unique } from '../util/data.ts';
import { listWords, shorten } from '../util/words.ts';
import { type Head, headAt } from './branches.ts';
import { coverageOf } from './coverage.ts';
import { exists } from './file-coverage.ts';
import { existingPaths } from './globs.ts';
import { shellCoverage } from './shell-coverage.ts';

/** Where a call acts: on its file, or for a shell line wherever its covered commands do. */
function sitesOf(rules: Rules, check: Check, event: Call | Stop, environment: Environment): (Site | FileUse)[] {
  if (event.kind === 'stop') return [{ path: event.cwd, switches: [] }];
  const sites: Site[] = [];
  if (SHELL_TOOLS.includes(event.tool)) shellCoverage(rules, check, event, environment, (site) => sites.push(site));
  return sites.length > 0 ? sites : [{ path: pathOf(event, environment) ?? event.cwd, switches: [] }];
}

function branchText(branch: string | undefined): string {
  return branch === undefined ? 'HEAD is detached' : `it is "${branch}"`;
}

function whyWrongBranch(
  { branch, notBranch, issue }: Check,
  current: string | undefined,
  environment: Environment,
): string | undefined {
  if (branch !== undefined && (current === undefined || !environment.matchesPattern(branch, current))) {
    return `the branch must match /${branch}/, and ${branchText(current)}`;
  }
  if (notBranch !== undefined && current !== undefined && environment.matchesPattern(notBranch, current)) {
    return `the branch must not match /${notBranch}/, and ${branchText(current)}`;
  }
  if (issue !== undefined && issueInBranch(current ?? '') === undefined) {
    return `the branch must be named after an issue, as in 42-fix-login, and ${branchText(current)}`;
  }
  return undefined;
}

function firstFailure<Item>(items: readonly Item[], judge: (item: Item) => string | undefined): string | undefined {
  for (const item of items) {
    const failure = judge(item);
    if (failure !== undefined) return failure;
  }
  return undefined;
}

/** The conditions on the checkouts in which the event acts. Outside a checkout they all hold. */
function checkoutFailure(rules: Rules, check: Check, event: Call | Stop, machine: Environment): string | undefined {
  const { branch, notBranch, git = [], issue } = check;
  if ((branch ?? notBranch ?? issue) === undefined && git.length === 0) return undefined;
  const environment = { ...machine, checkoutOf: memoize(machine.checkoutOf) };
  const isLine = event.kind === 'call' && SHELL_TOOLS.includes(event.tool);
  const whyWrong = memoize((current: string | undefined) => whyWrongBranch(check, current, environment));
  const sites = sitesOf(rules, check, event, environment);
  const heads = new Map<string, Head>();
  for (const site of sites) {
    const head = headAt(site, event, environment);
    if (head === undefined) continue;
    heads.set(JSON.stringify(head), head);
    const failure = whyWrong(head.branch);
    if (failure === undefined) continue;
    const isElsewhere = isLine && site.path !== '.' && site.path !== event.cwd;
    const where = isElsewhere ? ` at \`${shorten(site.path, 200)}\`` : '';
    const hasLaterSwitch = sites.some(({ switches }) => switches.length > site.switches.length);
    return `${failure}${where}.${hasLaterSwitch ? ' A change of branch counts only for what follows it after &&.' : ''}`;
  }

  const roots = unique([...heads.values()].flatMap(({ root }) => root ?? []));
  const gitFailure = firstFailure(roots, (root) =>
    firstFailure(git, (state) => environment.runCheck({ kind: 'git', root, state })),
  );
  if (gitFailure !== undefined) {
    const isJudgedEarly = isLine && check.when === undefined && /[&;\n]/.test(String(event.input.command));
    return isJudgedEarly ? `${gitFailure} That is judged before any command of the line runs.` : gitFailure;
  }
  const { forge } = rules;
  if (issue === undefined || forge === undefined) return undefined;
  return firstFailure([...heads.values()], ({ root = checkoutRoot(event.cwd, environment), branch: current = '' }) =>
    environment.runCheck({ kind: 'issue', root, forge, number: issueInBranch(current) ?? 0 }),
  );
}

/** The file of a call, or the files of a shell line that the check's path rules cover. */
function filesOf(rules: Rules, check: Check, call: Call, environment: Environment): string[] {
  if (!SHELL_TOOLS.includes(call.tool)) return [pathOf(call, environment) ?? []].flat();
  const byPath = { tools: check.tools, except: check.except };
  const isCovered = ({ access }: FileUse, file_path: string): boolean => {
    const tool = access === 'edit' ? 'Write' : 'Read';
    return coverageOf(rules, byPath, { ...call, tool, input: { file_path } }, environment) !== undefined;
  };
  const uses = sitesOf(rules, check, call, environment).filter((site) => 'access' in site);
  const paths = uses.flatMap((use) => {
    const path = absolutePath(use.path, call, environment);
    return use.isGlob ? existingPaths(path, environment).filter((found) => isCovered(use, found)) : [path];
  });
  return unique(paths.map((path) => resolve(path)));
}

function commandFailure(rules: Rules, check: Check, event: Call | Stop, environment: Environment): string | undefined {
  const { command, when } = check;
  if (command === undefined) return undefined;
  let files = event.kind === 'call' ? filesOf(rules, check, event, environment) : [];
  if (!command.line.includes('BYLAW_FILE')) files = files.slice(0, 1);
  else if (when === 'after' && event.kind === 'call' && SHELL_TOOLS.includes(event.tool) && environment.namesIn) {
    // A linter has nothing to say of a file that the line removed, or that it only may have written.
    files = files.filter((file) => exists(file, environment));
    if (files.length === 0) return undefined;
  }
  return environment.runCheck({ kind: 'command', ...command, folder: checkoutRoot(event.cwd, environment), files });
}

function calledFailure(name: string, { called }: Check, event: Call | Stop): string | undefined {
  if (called === undefined || event.kind !== 'stop' || event.called.includes(name)) return undefined;
  const calls = listWords(
    called.tools.map(({ text }) => text),
    'or',
  );
  const patterns = Object.entries(called.input ?? {}).map(([field, pattern]) => `"${field}" matching /${pattern}/`);
  return `it needs a successful call of ${calls}${patterns.length > 0 ? ` with ${listWords(patterns)}` : ''}.`;
}

/** Undefined if the check holds, else what is wrong. The cheap conditions come first. */
export function checkFailure(
  rules: Rules,
  [name, check]: [string, Check],
  event: Call | Stop,
  environment: Environment,
): string | undefined {
  return (
    calledFailure(name, check, event) ??
    checkoutFailure(rules, check, event, environment) ??
    commandFailure(rules, check, event, environment) ??
    (check.run && environment.runCheck({ kind: 'script', ...check.run }))
  );
}
