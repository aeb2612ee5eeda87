// Checks whose keys do not fit together, or that no agent could pass.
import { keyProblem, type PolicyPath, type Problem, problem } from '../../diagnostics/types.ts';
import { checkApplies } from '../../model/callers.ts';
import { MAX_TRIES } from '../../model/checks.ts';
import { toolsOf } from '../../model/tool-rules/index.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { getOwn } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { accessTo } from '../access.ts';
import type { LintContext } from './index.ts';
import { callerListProblems, timeoutProblems } from './rules.ts';
import { branchPatternProblems, selectorProblems } from './selectors.ts';

type CheckEntry = Policy['checks'][string];

const CONDITIONS = ['branch', 'notBranch', 'git', 'issue', 'command', 'run', 'called'] as const;

function conflictProblems(path: PolicyPath, check: CheckEntry): Problem[] {
  const { when, effect, run, command, called } = check;
  const problems: Problem[] = [];
  const refuse = (key: keyof CheckEntry, message: string, hint = 'Remove it.'): void => {
    if (check[key] !== undefined) problems.push(keyProblem('conflicting-keys', [...path, key], message, hint));
  };
  if (run !== undefined) refuse('command', 'A check has either "run" or "command".', 'Make it two checks.');
  if ((run ?? command) === undefined && CONDITIONS.some((key) => check[key] !== undefined)) {
    refuse('timeout', '"timeout" does nothing without "run" or "command".');
  }
  if (when === 'after' && effect !== 'warn') {
    refuse('effect', 'A call that has run cannot be denied or asked about.', 'Remove it. The model is told.');
  }
  if (when !== 'stop') {
    for (const key of ['called', 'tries'] as const) {
      refuse(key, `"${key}" is for a check at a stop.`, 'Add "when: stop", or remove it.');
    }
    return problems;
  }
  refuse('tools', 'A stop is no call, so it has no "tools".', 'Remove it. To ask for a call, write "called".');
  if (effect === 'ask') refuse('effect', 'Nobody can be asked at a stop.', 'Write deny or warn.');
  if (effect === 'warn') refuse('tries', 'A check that only warns sends nobody back.');
  for (const key of called === undefined ? (['except', 'input'] as const) : []) {
    refuse(key, `At a stop, "${key}" narrows "called", and there is none.`);
  }
  return problems;
}

function callProblems(context: LintContext, path: PolicyPath, name: string, check: CheckEntry): Problem[] {
  const { when, tools, called } = check;
  if (when === 'stop') {
    return called === undefined ? [] : selectorProblems(context, path, { ...check, tools: called }, 'called');
  }
  if (tools !== undefined) return selectorProblems(context, path, { ...check, tools });
  if (called !== undefined || check.tries !== undefined) return [];
  const hint = 'Name the calls to check, or write "when: stop".';
  return [keyProblem('missing-key', path, `The check "${name}" has no "tools".`, hint)];
}

function conditionProblems({ policy }: LintContext, path: PolicyPath, name: string, check: CheckEntry): Problem[] {
  const problems: Problem[] = [];
  if (CONDITIONS.every((key) => check[key] === undefined)) {
    const hint = 'Give it "branch", "notBranch", "git", "issue", "command" or "run", or at a stop "called".';
    problems.push(keyProblem('missing-key', path, `The check "${name}" has no condition.`, hint));
  }
  if (check.issue !== undefined && policy.forge === undefined) {
    const hint = 'Add "forge", with its "kind", "url" and "tokenEnv".';
    problems.push(keyProblem('missing-key', [...path, 'issue'], 'There is no forge to ask about the issue.', hint));
  }
  if (check.when === 'stop' && /\$\{?BYLAW_FILE\b/.test(check.command ?? '')) {
    const hint = 'Name the files, or write "when: after" with "tools".';
    problems.push(problem('rule-matches-nothing', [...path, 'command'], '$BYLAW_FILE is empty at a stop.', hint));
  }
  if (check.tries !== undefined && check.tries > MAX_TRIES) {
    const message = `Claude Code lets an agent stop after it was sent back ${MAX_TRIES} times in a row.`;
    problems.push(problem('bad-value', [...path, 'tries'], message, `Write at most ${MAX_TRIES}.`));
  }
  return problems;
}

function impossibleCallProblems({ rules }: LintContext, path: PolicyPath, name: string): Problem[] {
  const check = getOwn(rules.checks, name);
  const tools = check?.called?.tools.flatMap(toolsOf) ?? [];
  if (check === undefined || tools.length === 0 || tools.some((tool) => tool.includes('*'))) return [];
  const unable = Object.keys(rules.callers).filter(
    (caller) => checkApplies(check, caller) && tools.every((tool) => accessTo(rules, caller, tool) === 'none'),
  );
  if (unable.length === 0) return [];
  const message = `${listSome(unable, 3)} may make none of these calls, and would be sent back at every stop.`;
  return [keyProblem('rule-matches-nothing', [...path, 'called'], message, 'Allow one, or narrow "agents".')];
}

export function checkProblems(context: LintContext): Problem[] {
  return Object.entries(context.policy.checks).flatMap(([name, check]) => {
    const path = ['checks', name];
    return [
      ...callProblems(context, path, name, check),
      ...callerListProblems(context, [...path, 'agents'], check.agents),
      ...branchPatternProblems([...path, 'branch'], check.branch),
      ...branchPatternProblems([...path, 'notBranch'], check.notBranch),
      ...timeoutProblems([...path, 'timeout'], check.timeout),
      ...conditionProblems(context, path, name, check),
      ...conflictProblems(path, check),
      ...impossibleCallProblems(context, path, name),
    ];
  });
}
