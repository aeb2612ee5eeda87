import { isObject, type JsonObject, unique } from '../../util/data.ts';
import { escapeRegex } from '../../util/escape.ts';
import { listWords } from '../../util/words.ts';
import type { LabelTransition } from '../schema.ts';
import type { Connection } from './connection.ts';
import { Fault, unlessAbsent } from './fault.ts';
import { notTheApi, send } from './http.ts';
import { ownLines, withoutCodeSpans } from './markdown.ts';
import { reference, repoPath, type Subject } from './subject.ts';

export interface Found {
  issue: Subject;
  /** The page of what the call was about, in the forge's own words. */
  url: string;
}

const MAX_CANDIDATES = 5;

const CLOSES = '(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)';
const FILLER = `(?:yet|quite|even|(?:ful|real|actual|complete|entire|direct)ly|(?:[a-z]+ )?to|${CLOSES} n?or)`;
/** The end of "does not", "won't fully" or "is not meant to". "Not only" denies nothing. */
const DENIAL = new RegExp(`(?:\\b(?:not|cannot|never|neither|nor|no longer|wont|doesnt)|n['’]t)(?: ${FILLER})* $`, 'i');
const MAX_DENIAL_LENGTH = 80;

function isDenied({ input, index, 0: closing }: RegExpExecArray): boolean {
  // A sentence may be wrapped, but a capital at the start of a line begins a new one.
  const boundary = /^[A-Z]/.test(closing) ? '\n' : /\n\s*\n/;
  const before =
    input
      .slice(Math.max(0, index - MAX_DENIAL_LENGTH), index)
      .split(boundary)
      .at(-1) ?? '';
  return DENIAL.test(before.replaceAll('_', '').replace(/\s+/g, ' '));
}

function textAt(object: unknown, key: string): string {
  const value = isObject(object) ? object[key] : undefined;
  return typeof value === 'string' ? value : '';
}

async function read(connection: Connection, subject: Subject, kind: 'issues' | 'pulls'): Promise<JsonObject> {
  const json = await send(connection, { method: 'GET', path: `${repoPath(subject)}/${kind}/${subject.number}` });
  if (!isObject(json)) throw notTheApi(connection);
  return json;
}

/** Once a branch is deleted, Gitea's `ref` is refs/pull/N/head and only `label` has the name. GitHub's is owner:name. */
function branchOf({ head }: JsonObject): string {
  const ref = textAt(head, 'ref');
  return ref === '' || ref.startsWith('refs/pull/') ? textAt(head, 'label').replace(/^[^:]*:/, '') : ref;
}

/** The issues that a pull request may belong to, likeliest first. */
export function issueCandidates(pull: JsonObject, { owner, repo }: Subject): number[] {
  const byBranch = /^(?!\d{4}-\d\d-\d\d\b)(\d{1,15})-/.exec(branchOf(pull))?.[1];
  const name = escapeRegex(`${owner}/${repo}`);
  const issue = `(?:(?:${name})?#|https?://\\S{1,200}?/${name}/issues/)(\\d{1,15})\\b`;
  const closing = new RegExp(`\\b${CLOSES}:?[ \\t]+${issue}`, 'gi');
  const prose = ownLines(textAt(pull, 'body')).map(withoutCodeSpans).join('\n').replaceAll('*', '');
  const byBody = Array.from(prose.matchAll(closing))
    .filter((match) => !isDenied(match))
    .map(([, number]) => number);
  return unique([byBranch, ...byBody].map(Number)).filter((number) => number > 0);
}

async function issueOfPull(connection: Connection, subject: Subject): Promise<Found> {
  const pull = await read(connection, subject, 'pulls');
  const candidates = issueCandidates(pull, subject).slice(0, MAX_CANDIDATES);
  for (const number of candidates) {
    const issue = { ...subject, number };
    const found = await unlessAbsent(read(connection, issue, 'issues'));
    // Issues and pull requests share their numbers.
    if (found !== undefined && !found.pull_request) return { issue, url: textAt(pull, 'html_url') };
  }
  const numbers = candidates.map((number) => `#${number}`);
  const tried = numbers.length > 0 ? `: the repository has no issue ${listWords(numbers, 'or')}` : '';
  throw new Fault(
    `No issue was found for the pull request ${reference(subject)}${tried}. Start the branch's name with the issue's number, as in 42-fix-login, or add a line such as "Closes #42" to the pull request's description.`,
  );
}

export async function findIssue(connection: Connection, subject: Subject, { about }: LabelTransition): Promise<Found> {
  if (about === 'pull') return issueOfPull(connection, subject);
  const found = await read(connection, subject, 'issues');
  if (!found.pull_request) return { issue: subject, url: textAt(found, 'html_url') };
  throw new Fault(
    `${reference(subject)} is a pull request, not an issue. Give the issue's number, or set "about: pull" in the policy.`,
  );
}
