import type { LintContext } from '../analysis/lint/index.ts';
import { identifierProblems } from '../analysis/lint/names.ts';
import { callerListProblems } from '../analysis/lint/rules.ts';
import { inputFieldProblems, regexProblems } from '../analysis/lint/selectors.ts';
import { toolNameProblems } from '../analysis/lint/tools.ts';
import { mcpSpelling, splitMcpName } from '../clients/claude/facts/tools.ts';
import { isError } from '../diagnostics/catalogue.ts';
import { keyProblem, type PolicyPath, type Problem, problem } from '../diagnostics/types.ts';
import { parseToolRule } from '../model/tool-rules/parse.ts';
import { suggest } from '../util/suggest.ts';
import { canTrigger, shellRuleOf, toolOf } from './after.ts';
import { mayRace } from './racing.ts';
import { hasCredentials, whyBadAddress } from './runtime/address.ts';
import { ownLines, PLACEHOLDERS, placeholdersIn, plainLine } from './runtime/body.ts';
import { type Forge, type LabelTransition, type Outcome, type Transition, transitionsOf } from './schema.ts';

const VARIABLE_KEYS = ['urlEnv', 'tokenEnv', 'userEnv', 'passwordEnv'] as const;
const VARIABLE = /^[A-Za-z_]\w*$/;
/** GitHub's prefixes, Gitea's 40 hex digits, and any long run of mixed letters and digits. */
const TOKEN = /^(gh[pousr]_|github_pat_)\w{16}|^[\da-f]{32,}$|^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{24,}$/;
const REVOKE = 'If this file was ever shared, revoke the secret.';

// No message about the address or the credentials repeats a value, since it may be a secret.

function variableProblems(key: string, value: string | undefined): Problem[] {
  if (value === undefined) return [];
  const path = ['forge', key];
  if (TOKEN.test(value) || (key === 'urlEnv' && hasCredentials(value))) {
    const hint = `Put it in an environment variable, and write that variable's name here. ${REVOKE}`;
    return [problem('secret-in-policy', path, `"${key}" looks like a secret, not the name of a variable.`, hint)];
  }
  if (VARIABLE.test(value)) return [];
  let hint = 'Write a name such as FORGE_TOKEN, and keep the value in the environment.';
  if (/^\$\{?\w+\}?$/.test(value)) hint = 'Write the name alone, without "$" or braces.';
  else if (key === 'urlEnv') hint = 'Write a name such as FORGE_URL. An address goes under "url".';
  return [problem('bad-value', path, `"${key}" is not the name of an environment variable.`, hint)];
}

function addressProblems({ url, urlEnv }: Forge): Problem[] {
  const either = 'Give "url" for a fixed address, or "urlEnv" for the variable that contains it.';
  const path = ['forge', 'url'];
  if (url === undefined) {
    return urlEnv === undefined ? [keyProblem('missing-key', path, 'The forge has no address.', either)] : [];
  }
  if (hasCredentials(url)) {
    const hint = `Remove them, and name their variables in "tokenEnv", or "userEnv" and "passwordEnv". ${REVOKE}`;
    return [problem('secret-in-policy', path, '"url" contains credentials.', hint)];
  }
  if (urlEnv !== undefined) {
    return [keyProblem('conflicting-keys', ['forge', 'urlEnv'], 'The forge has both "url" and "urlEnv".', either)];
  }
  const reason = url.includes('$') ? 'contains a variable, which is not expanded' : whyBadAddress(url.trim());
  return reason === undefined ? [] : [problem('bad-value', path, `"url" ${reason}.`, either)];
}

function credentialProblems({ tokenEnv, userEnv, passwordEnv }: Forge): Problem[] {
  const either = 'Give "tokenEnv", or both "userEnv" and "passwordEnv".';
  const missing = (key: string, message: string): Problem[] => [
    keyProblem('missing-key', ['forge', key], message, either),
  ];
  if (userEnv === undefined && passwordEnv === undefined) {
    return tokenEnv === undefined ? missing('tokenEnv', 'The forge has no credentials.') : [];
  }
  if (tokenEnv !== undefined) {
    return [keyProblem('conflicting-keys', ['forge', 'tokenEnv'], 'The forge has two kinds of credentials.', either)];
  }
  if (userEnv === undefined) return missing('userEnv', '"passwordEnv" needs "userEnv".');
  return passwordEnv === undefined ? missing('passwordEnv', '"userEnv" needs "passwordEnv".') : [];
}

const SECTION = ['forge', 'transitions'];

function afterProblems(context: LintContext, path: PolicyPath, after: string): Problem[] {
  if (after.startsWith('Bash(')) {
    const rule = parseToolRule(after);
    return rule.kind === 'bad' ? [problem('bad-rule', path, rule.message, rule.hint)] : [];
  }
  const isOneName = after === mcpSpelling(after);
  const unknown = isOneName ? toolNameProblems(context, path, after) : [];
  const mcp = splitMcpName(after);
  if (unknown.length > 0 || (isOneName && mcp?.server && mcp.tool)) return unknown;
  const hint = 'Write one tool in full, as in mcp__forgejo__submit_pr, or one command, as in Bash(gh pr create *).';
  return [problem('bad-value', path, `"${after}" is neither one MCP tool nor a Bash(...) rule.`, hint)];
}

/** The tools of gitea-mcp and github-mcp-server that choose their operation by `method`. */
const SEVERAL_OPERATIONS = /__(issue|pull_request|pull_request_review)_write$/;

function inputProblems(path: PolicyPath, transition: Transition): Problem[] {
  const { after, input = {}, fields } = transition;
  const problems = [
    ...Object.entries(input).flatMap(([field, pattern]) => regexProblems([...path, 'input', field], pattern)),
    ...inputFieldProblems([...path, 'input'], input, [toolOf(transition)]),
  ];
  if (SEVERAL_OPERATIONS.test(after) && input.method === undefined) {
    const message = `${after} does several things, and each would trigger this transition.`;
    problems.push(
      problem(
        'transition-too-wide',
        [...path, 'after'],
        message,
        'Add "input: {method: ^create$}", or the method that you mean.',
      ),
    );
  }
  if (fields !== undefined && shellRuleOf(transition)) {
    const message = '"fields" does nothing after a command.';
    problems.push(keyProblem('conflicting-keys', [...path, 'fields'], message, 'Remove it.'));
  }
  return problems;
}

function labelProblems(path: PolicyPath, label: string, prefix: string): Problem[] {
  if (/^\s|\s$|\p{Cc}/u.test(label)) {
    return [problem('bad-value', path, 'A label cannot start or end with a space, or span lines.', 'Type it again.')];
  }
  if (label.startsWith(prefix)) return [];
  const hint = `Name it "${prefix}${label.replace(/^.*[:/] ?/, '')}", or change "statusPrefix".`;
  return [problem('label-without-prefix', path, `"${label}" does not start with "${prefix}".`, hint)];
}

function commentProblems(path: PolicyPath, comment: string, { about }: Transition): Problem[] {
  const known: string[] = PLACEHOLDERS.filter((name) => name !== 'pull' || about === 'pull');
  return placeholdersIn(comment)
    .filter((name) => !known.includes(name))
    .map((name) => {
      const hint = name === 'pull' ? 'It needs "about: pull".' : suggest(name, known);
      return problem('unknown-placeholder', path, `This comment cannot use {{${name}}}.`, hint);
    });
}

function outcomeProblems(path: PolicyPath, outcome: Outcome, transition: Transition, forge: Forge): Problem[] {
  const { label, comment } = outcome;
  if (label === undefined && comment === undefined) {
    const [noun, keys] = outcome === transition ? ['transition', ', or "cases"'] : ['case', ''];
    return [keyProblem('missing-key', path, `This ${noun} does nothing.`, `Give it "label" or "comment"${keys}.`)];
  }
  const problems: Problem[] = [];
  if (label !== undefined) problems.push(...labelProblems([...path, 'label'], label, forge.statusPrefix));
  if (comment !== undefined) problems.push(...commentProblems([...path, 'comment'], comment, transition));
  return problems;
}

function lineProblems(path: PolicyPath, line: string, earlier: Set<string>): Problem[] {
  const plain = plainLine(line);
  if (plain === '' || ownLines(line.trim())[0] !== line.trim()) {
    const hint = 'Write one line of words that is neither a quotation nor code.';
    return [problem('dead-case', path, 'No line of a body can match this.', hint)];
  }
  const isRepeat = earlier.has(plain);
  earlier.add(plain);
  const hint = 'Heading marks and emphasis make no difference. Reword or remove one of the two.';
  return isRepeat ? [problem('dead-case', path, `An earlier case has the line "${plain}" too.`, hint)] : [];
}

function effectProblems(path: PolicyPath, transition: Transition, forge: Forge): Problem[] {
  const { cases } = transition;
  if (cases === undefined) return outcomeProblems(path, transition, transition, forge);
  const lines = new Set<string>();
  return [
    ...(['label', 'comment'] as const)
      .filter((key) => transition[key] !== undefined)
      .map((key) =>
        keyProblem('conflicting-keys', [...path, key], `"${key}" does nothing beside "cases".`, 'Move it into a case.'),
      ),
    ...cases.flatMap((entry, index) => [
      ...lineProblems([...path, 'cases', index, 'line'], entry.line, lines),
      ...outcomeProblems([...path, 'cases', index], entry, transition, forge),
    ]),
  ];
}

function firingProblems({ policy, rules }: LintContext): Problem[] {
  const byTool = new Map<string, { name: string; transition: LabelTransition; callers: string[] }[]>();
  const problems: Problem[] = [];
  for (const [name, transition] of transitionsOf(policy)) {
    const { after } = transition;
    const tool = toolOf(transition);
    const path = [...SECTION, name];
    const callers = Object.keys(rules.callers).filter((caller) => canTrigger(rules, caller, transition));
    if (callers.length === 0) {
      const hint = 'Grant one of them the tool, or change "agents".';
      const message = `Nobody that "${name}" counts for may call ${after}.`;
      problems.push(keyProblem('transition-never-fires', path, message, hint));
      continue;
    }
    const earlier = byTool.get(tool) ?? [];
    const conflict = earlier.find(
      (other) => mayRace(other.transition, transition) && other.callers.some((caller) => callers.includes(caller)),
    );
    byTool.set(tool, [...earlier, { name, transition, callers }]);
    if (conflict === undefined) continue;
    const message = `"${name}" and "${conflict.name}" both set a status after one call.`;
    const hint = 'Join them with "cases", or give them different "agents", or an "input" that tells them apart.';
    problems.push(keyProblem('racing-transitions', path, message, hint));
  }
  return problems;
}

function transitionProblems(context: LintContext, forge: Forge): Problem[] {
  const transitions = Object.entries(forge.transitions);
  if (transitions.length === 0 && context.rules.forge === undefined) {
    return [keyProblem('missing-key', SECTION, 'The forge has no transition.', 'Add one, or remove "forge".')];
  }
  const problems: Problem[] = [];
  for (const [name, transition] of transitions) {
    const path = [...SECTION, name];
    problems.push(
      ...identifierProblems(path, name, 'a transition'),
      ...afterProblems(context, [...path, 'after'], transition.after),
      ...inputProblems(path, transition),
      ...callerListProblems(context, [...path, 'agents'], transition.agents),
      ...effectProblems(path, transition, forge),
    );
  }
  // A misspelt name would also be reported as a transition that never fires.
  return problems.some(isError) ? problems : [...problems, ...firingProblems(context)];
}

export function forgeProblems(context: LintContext): Problem[] {
  const { forge } = context.policy;
  if (forge === undefined) return [];
  return [
    ...addressProblems(forge),
    ...credentialProblems(forge),
    ...VARIABLE_KEYS.flatMap((key) => variableProblems(key, forge[key])),
    ...transitionProblems(context, forge),
  ];
}
