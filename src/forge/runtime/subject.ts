import { type JsonObject, unique } from '../../util/data.ts';
import type { LabelTransition } from '../schema.ts';
import { siteOf } from './address.ts';
import { Fault } from './fault.ts';
import { findField, type Scalar } from './fields.ts';
import type { ToolResult } from './result.ts';

/** An issue or a pull request. Each part has been checked, and can go into a URL as it is. */
export interface Subject {
  owner: string;
  repo: string;
  number: number;
}

type Repository = Partial<Pick<Subject, 'owner' | 'repo'>>;

const NUMBER_FIELDS = {
  issue: ['issue_number', 'issue_index', 'issue', 'index', 'number'],
  pull: ['pr_number', 'pull_number', 'pull_request_number', 'pr_index', 'pr', 'index', 'number'],
};
const LINK_PATHS = {
  issue: /\/([\w.-]+)\/([\w.-]+)\/issues\/(\d+)(?![\w-])/,
  pull: /\/([\w.-]+)\/([\w.-]+)\/pulls?\/(\d+)(?![\w-])/,
};
const MENTIONS = { issue: /\bissue:? #(\d+)\b/gi, pull: /\b(?:PR|pull request):? #(\d+)\b/gi };
/** It may be an issue or a pull request, so it can cast doubt on a link but gives no number. */
const BARE_MENTION = /\b(?:created|opened):? #(\d+)\b/gi;
const NOUNS = { issue: 'issue', pull: 'pull request' };

export function repoPath({ owner, repo }: Subject): string {
  return `/repos/${owner}/${repo}`;
}

export function reference({ owner, repo, number }: Subject): string {
  return `${owner}/${repo}#${number}`;
}

function agrees(known: Repository, other: Repository): boolean {
  return (['owner', 'repo'] as const).every((part) => {
    const [left, right] = [known[part], other[part]];
    return left === undefined || right === undefined || left.toLowerCase() === right.toLowerCase();
  });
}

function repositoryIn(objects: readonly JsonObject[], { fields }: LabelTransition): Repository {
  const owner = findField(objects, ['owner', 'repo_owner', 'org'], fields?.owner)?.toString();
  const repo = findField(objects, ['repo', 'repository', 'repo_name'], fields?.repo)?.toString();
  const [, first, second] = /^([^/]+)\/([^/]+)$/.exec(repo ?? '') ?? [];
  if (first === undefined) return { owner, repo };
  if (agrees({ owner }, { owner: first })) return { owner: first, repo: second };
  throw new Fault('The call names two different owners. Give the repository as one owner and one name.');
}

/** What the result's links lead to. Only their paths are used: no request goes to a host that a result names. */
function linked(result: ToolResult, { about }: LabelTransition, known: Repository, api: string): Subject[] {
  const urlFields = result.objects.flatMap((object) =>
    Object.entries(object).flatMap(([key, value]) => (/(url|uri|link)$/i.test(key) ? [String(value)] : [])),
  );
  const links = [...urlFields, ...result.texts].flatMap(
    (text) => text.match(/https?:\/\/[^\s<>"'()[\]]{1,500}/g) ?? [],
  );
  return links.flatMap((link) => {
    const [, owner, repo, number] = LINK_PATHS[about].exec(link) ?? [];
    if (owner === undefined || repo === undefined || !agrees(known, { owner, repo })) return [];
    // A forge may be known by two names. But unless the call names the repository, a link elsewhere is another forge's.
    return known.repo !== undefined || siteOf(link) === siteOf(api) ? [{ owner, repo, number: Number(number) }] : [];
  });
}

function numberInText(result: ToolResult, { about }: LabelTransition, links: readonly Subject[]): number | undefined {
  const mentioned = (pattern: RegExp): number[] =>
    result.texts.flatMap((text) => Array.from(text.matchAll(pattern), ([, digits]) => Number(digits)));
  const numbers = unique([
    ...links.map(({ number }) => number),
    ...mentioned(MENTIONS[about]),
    ...(links.length > 0 ? mentioned(BARE_MENTION) : []),
  ]);
  if (numbers.length < 2) return numbers[0];
  throw new Fault(
    `The result mentions more than one ${NOUNS[about]}. Name the field with its number under "fields" in the policy.`,
  );
}

function checked(what: string, key: string, value: Scalar | undefined, shape: RegExp): string {
  if (value === undefined) {
    throw new Fault(
      `Neither the call nor its result gives the ${what}. If the tool has its own name for it, set "fields.${key}" on the transition in the policy.`,
    );
  }
  if (!shape.test(String(value))) throw new Fault(`The ${what} that the call gives is not a valid one. Correct it.`);
  return String(value);
}

/** The issue or pull request that a call was about. The input counts before the result. */
export function subjectOf(input: JsonObject, result: ToolResult, transition: LabelTransition, api: string): Subject {
  const { about, fields } = transition;
  const given = repositoryIn([input], transition);
  const reported = given.owner && given.repo ? given : repositoryIn(result.objects, transition);
  const known = { owner: given.owner ?? reported.owner, repo: given.repo ?? reported.repo };
  const links = linked(result, transition, known, api);

  let number = findField([input, ...result.objects], NUMBER_FIELDS[about], fields?.number);
  if (fields?.number === undefined) {
    // GitHub comments on a pull request by its `issue_number`. It comes last, since elsewhere it means the issue.
    number ??= numberInText(result, transition, links) ?? findField([input], ['issue_number']);
  }
  const digits = checked(`${NOUNS[about]}'s number`, 'number', number, /^#?[1-9]\d{0,14}$/).replace('#', '');
  const link = links.find((candidate) => candidate.number === Number(digits));
  return {
    repo: checked("repository's name", 'repo', known.repo ?? link?.repo, /^(?!\.\.?$)[\w.-]{1,100}$/),
    owner: checked("repository's owner", 'owner', known.owner ?? link?.owner, /^\w[\w.-]{0,99}$/),
    number: Number(digits),
  };
}
