// From an issue or a pull request to the issue whose labels change.

import { issueInBranch } from '../../model/issue-branch.ts';
import { isObject, type JsonObject, unique } from '../../util/data.ts';
import { escapeRegex } from '../../util/escape.ts';
import { listWords } from '../../util/words.ts';
import type { LabelTransition } from '../schema.ts';
import { ownLines, withoutCodeSpans } from './body.ts';
import type { Connection } from './connection.ts';
import { ForgeError, unlessNotFound, wrongApiError } from './errors.ts';
import { send } from './http.ts';
import { formatRef, type IssueRef, repoPath } from './issue-ref.ts';

export interface FoundIssues {
  issues: IssueRef[];
  /** The page of what the call was about, as the forge gives it. */
  url: string;
  /** Says which issues are left as they were. */
  error?: string;
}

const MAX_ISSUES = 10;

const CLOSES = '(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)';
const FILLER = `(?:yet|quite|even|(?:ful|real|actual|complete|entire|direct)ly|(?:[a-z]+ )?to|${CLOSES} n?or)`;
/** The end of "does not", "won't fully" or "is not meant to". "Not only" negates nothing. */
const NEGATION = new RegExp(
  `(?:\\b(?:not|cannot|never|neither|nor|no longer|wont|doesnt)|n['’]t)(?: ${FILLER})* $`,
  'i',
);
const MAX_NEGATION_LENGTH = 80;

function isNegated({ input, index, 0: closing }: RegExpExecArray): boolean {
  // A sentence may be wrapped, but a capital at the start of a line begins a new one.
  const boundary = /^[A-Z]/.test(closing) ? '\n' : /\n\s*\n/;
  const before =
    input
      .slice(Math.max(0, index - MAX_NEGATION_LENGTH), index)
      .split(boundary)
      .at(-1) ?? '';
  return NEGATION.test(before.replaceAll('_', '').replace(/\s+/g, ' '));
}

function textAt(object: unknown, key: string): string {
  const value = isObject(object) ? object[key] : undefined;
  return typeof value === 'string' ? value : '';
}

export async function readIssueOrPull(
  connection: Connection,
  ref: IssueRef,
  kind: 'issues' | 'pulls',
): Promise<JsonObject> {
  const json = await send(connection, { method: 'GET', path: `${repoPath(ref)}/${kind}/${ref.number}` });
  if (!isObject(json)) throw wrongApiError(connection);
  return json;
}

/** Once a branch is deleted, Gitea's `ref` is refs/pull/N/head and only `label` has the name. GitHub's is owner:name. */
function branchOf({ head }: JsonObject): string {
  const ref = textAt(head, 'ref');
  return ref === '' || ref.startsWith('refs/pull/') ? textAt(head, 'label').replace(/^[^:]*:/, '') : ref;
}

/** The numbers that a pull request's description closes, and the one that its branch is named after. */
export function issueCandidates(pull: JsonObject, { owner, repo }: IssueRef): { closed: number[]; branch?: number } {
  const name = escapeRegex(`${owner}/${repo}`);
  const issue = `(?:(?:${name})?#|https?://\\S{1,200}?/${name}/issues/)(\\d{1,15})\\b`;
  const closing = new RegExp(`\\b${CLOSES}:?[ \\t]+${issue}`, 'gi');
  const prose = ownLines(textAt(pull, 'body')).map(withoutCodeSpans).join('\n').replaceAll('*', '');
  const byBody = Array.from(prose.matchAll(closing))
    .filter((match) => !isNegated(match))
    .map(([, number]) => number);
  return { closed: unique(byBody.map(Number)).filter((number) => number > 0), branch: issueInBranch(branchOf(pull)) };
}

async function issuesAmong(connection: Connection, ref: IssueRef, numbers: readonly number[]): Promise<IssueRef[]> {
  const issues: IssueRef[] = [];
  for (const number of numbers) {
    const issue = { ...ref, number };
    const found = await unlessNotFound(readIssueOrPull(connection, issue, 'issues'));
    // Issues and pull requests share their numbers.
    if (found !== undefined && !found.pull_request) issues.push(issue);
  }
  return issues;
}

function listNumbers(numbers: readonly number[]): string {
  return listWords(
    numbers.map((number) => `#${number}`),
    'or',
  );
}

async function issuesOfPull(connection: Connection, ref: IssueRef): Promise<FoundIssues> {
  const pull = await readIssueOrPull(connection, ref, 'pulls');
  const { closed, branch } = issueCandidates(pull, ref);
  const byBranch = branch === undefined ? [] : [branch];
  // A branch such as 3-way-merge only seems to name an issue, so the description comes first.
  let issues = await issuesAmong(connection, ref, closed.slice(0, MAX_ISSUES));
  if (issues.length === 0) issues = await issuesAmong(connection, ref, byBranch);
  if (issues.length > 0) {
    const error = `The pull request closes more than ${MAX_ISSUES} issues. Only the first ${MAX_ISSUES} were looked at.`;
    return { issues, url: textAt(pull, 'html_url'), error: closed.length > MAX_ISSUES ? error : undefined };
  }
  const numbers = unique([...closed.slice(0, MAX_ISSUES), ...byBranch]);
  const tried = numbers.length > 0 ? `: the repository has no issue ${listNumbers(numbers)}` : '';
  throw new ForgeError(
    `No issue was found for the pull request ${formatRef(ref)}${tried}. Start the branch's name with the issue's number, as in 42-fix-login, or add a line such as "Closes #42" to the pull request's description.`,
  );
}

export async function findIssues(
  connection: Connection,
  ref: IssueRef,
  { about }: LabelTransition,
): Promise<FoundIssues> {
  if (about === 'pull') return issuesOfPull(connection, ref);
  const found = await readIssueOrPull(connection, ref, 'issues');
  if (!found.pull_request) return { issues: [ref], url: textAt(found, 'html_url') };
  throw new ForgeError(
    `${formatRef(ref)} is a pull request, not an issue. Give the issue's number, or set "about: pull" in the policy.`,
  );
}
