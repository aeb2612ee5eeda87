// A check in words, for POLICY.md and `explain`.

import type { CallSelector, Check } from '../model/rules.ts';
import { type Project, spellingAt } from '../policy/project.ts';
import { count, listWords } from '../util/words.ts';

type Quote = (text: string) => string;

const GIT_TEXTS = {
  worktree: 'the checkout is a linked worktree',
  clean: 'every change is committed',
  pushed: 'every commit is pushed',
};

export function selectorText({ tools, except = [], input = {} }: CallSelector, quote: Quote): string {
  const list = (rules: CallSelector['tools']): string => rules.map(({ text }) => quote(text)).join(', ');
  const conditions = Object.entries(input).map(([field, pattern]) => `${quote(field)} matches ${quote(pattern)}`);
  let text = list(tools);
  if (except.length > 0) text += ` except ${list(except)}`;
  if (conditions.length > 0) text += ` when ${conditions.join(' and ')}`;
  return text;
}

export function conditionsText(project: Project, [name, check]: [string, Check], quote: Quote): string {
  const { branch, notBranch, git = [], issue, called, command, run } = check;
  const script = run && spellingAt(project, ['checks', name, 'run']);
  const conditions = [
    called && `it has called ${called.tools.length > 1 ? 'one of ' : ''}${selectorText(called, quote)}`,
    branch && `the branch matches ${quote(branch)}`,
    notBranch && `the branch does not match ${quote(notBranch)}`,
    ...git.map((state) => GIT_TEXTS[state]),
    issue && "the branch's issue is open",
    command && `${quote(command.line)} exits with 0`,
    script && `${quote(script)} exits with 0`,
  ];
  return listWords(conditions.flatMap((text) => text || []));
}

/** What happens when the check fails. */
export function failureText({ when, effect, agents, tries = 0 }: Check): string {
  if (when === undefined) return effect;
  if (when === 'after') return 'the model is told';
  const told = agents?.every((agent) => agent === 'main') ? 'the user is told' : 'its parent is told';
  return effect === 'warn' ? told : `sent back up to ${count(tries, 'time')}, then ${told}`;
}
