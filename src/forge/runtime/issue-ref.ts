// Which issue or pull request a call was about, from its input and its result.

import { issueInBranch } from '../../model/issue-branch.ts';
import { getOwn, isObject, type JsonObject, unique } from '../../util/data.ts';
import type { LabelTransition } from '../schema.ts';
import { siteOf } from './address.ts';
import { ForgeError } from './errors.ts';
import { looseKey, type ToolResult } from './result.ts';

/** An issue or a pull request. Each part has been checked, and can go into a URL as it is. */
export interface IssueRef {
  owner: string;
  repo: string;
  number: number;
}

type Repository = Partial<Pick<IssueRef, 'owner' | 'repo'>>;

const NUMBER_FIELDS = {
  issue: ['issue_number', 'issue_index', 'issue', 'index', 'number'],
  pull: ['pr_number', 'pull_number', 'pull_request_number', 'pr_index', 'pr', 'index', 'number'],
};
const BRANCH_FIELDS = ['branch', 'branch_name', 'new_branch', 'new_branch_name'];
export const LINK_PATHS = {
  issue: /\/([\w.-]+)\/([\w.-]+)\/issues\/(\d+)(?![\w-])/,
  pull: /\/([\w.-]+)\/([\w.-]+)\/pulls?\/(\d+)(?![\w-])/,
};
const MENTIONS = { issue: /\bissue:? #(\d+)\b/gi, pull: /\b(?:PR|pull request):? #(\d+)\b/gi };
/** It may be an issue or a pull request, so it can contradict a link but gives no number by itself. */
const BARE_MENTION = /\b(?:created|opened):? #(\d+)\b/gi;
const NUMBER = /^#?[1-9]\d{0,14}$/;
const NOUNS = { issue: 'issue', pull: 'pull request' };

export function repoPath({ owner, repo }: IssueRef): string {
  return `/repos/${owner}/${repo}`;
}

export function formatRef({ owner, repo, number }: IssueRef): string {
  return `${owner}/${repo}#${number}`;
}

type Scalar = string | number;

function isFilled(value: unknown): value is Scalar {
  return typeof value === 'number' || (typeof value === 'string' && value !== '');
}

function valueAt(object: JsonObject, path: string): unknown {
  const step = (value: unknown, key: string): unknown => (isObject(value) ? getOwn(value, key) : undefined);
  return getOwn(object, path) ?? path.split('.').reduce(step, object);
}

/** The first value that one of the objects has: under the policy's name for it if it has one, else a usual name. */
function findField(objects: readonly JsonObject[], usual: string[], override?: string): Scalar | undefined {
  const valuesIn = (object: JsonObject): unknown[] => {
    if (override !== undefined) return [valueAt(object, override)];
    const byKey = new Map(Object.entries(object).map(([key, value]) => [looseKey(key), value]));
    return usual.map((name) => byKey.get(looseKey(name)));
  };
  return objects.flatMap(valuesIn).find(isFilled);
}

/** Only from the input: a result may contain other people's text. Undefined if the input has no such field. */
export function bodyIn(input: JsonObject, { fields }: LabelTransition): string | undefined {
  const values = (fields?.body === undefined ? ['body', 'comment'] : [fields.body]).map((name) => valueAt(input, name));
  return values.find((value) => typeof value === 'string');
}

function isCompatible(known: Repository, other: Repository): boolean {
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
  if (isCompatible({ owner }, { owner: first })) return { owner: first, repo: second };
  throw new ForgeError('The call names two different owners. Give the repository as one owner and one name.');
}

/** What the result's links lead to. Only their paths are used: no request goes to a host that a result names. */
function linkedRefs(result: ToolResult, { about }: LabelTransition, known: Repository, api: string): IssueRef[] {
  const urlFields = result.objects
    .flatMap((object) => Object.entries(object))
    .filter(([key]) => /(url|uri|link)$/i.test(key))
    .map(([, value]) => String(value));
  const links = [...urlFields, ...result.texts].flatMap(
    (text) => text.match(/https?:\/\/[^\s<>"'()[\]]{1,500}/g) ?? [],
  );
  const refs: IssueRef[] = [];
  for (const link of links) {
    const [, owner, repo, number] = LINK_PATHS[about].exec(link) ?? [];
    if (owner === undefined || repo === undefined || !isCompatible(known, { owner, repo })) continue;
    // A forge may be known by two names. But unless the call names the repository, a link elsewhere is another forge's.
    if (known.repo !== undefined || siteOf(link) === siteOf(api)) refs.push({ owner, repo, number: Number(number) });
  }
  return refs;
}

function numberInText(result: ToolResult, { about }: LabelTransition, links: readonly IssueRef[]): number | undefined {
  const mentioned = (pattern: RegExp): number[] =>
    result.texts.flatMap((text) => Array.from(text.matchAll(pattern), ([, digits]) => Number(digits)));
  const numbers = unique([
    ...links.map(({ number }) => number),
    ...mentioned(MENTIONS[about]),
    ...(links.length > 0 ? mentioned(BARE_MENTION) : []),
  ]);
  if (numbers.length < 2) return numbers[0];
  throw new ForgeError(
    `The result mentions more than one ${NOUNS[about]}. Name the field with its number under "fields" in the policy.`,
  );
}

function requireField(what: string, key: string, value: Scalar | undefined, shape: RegExp): string {
  if (value === undefined) {
    throw new ForgeError(
      `Neither the call nor its result gives the ${what}. If the tool has its own name for it, set "fields.${key}" on the transition in the policy.`,
    );
  }
  if (!shape.test(String(value)))
    throw new ForgeError(`The ${what} that the call gives is not a valid one. Correct it.`);
  return String(value);
}

/** The issue or pull request that a call was about. The input takes precedence over the result. */
export function issueRefOf(input: JsonObject, result: ToolResult, transition: LabelTransition, api: string): IssueRef {
  const { about, fields } = transition;
  const given = repositoryIn([input], transition);
  const reported = given.owner && given.repo ? given : repositoryIn(result.objects, transition);
  const known = { owner: given.owner ?? reported.owner, repo: given.repo ?? reported.repo };
  const links = linkedRefs(result, transition, known, api);

  let number = findField([input, ...result.objects], NUMBER_FIELDS[about], fields?.number);
  if (fields?.number === undefined) {
    // GitHub comments on a pull request by its `issue_number`. It comes last, since elsewhere it means the issue.
    number ??= numberInText(result, transition, links) ?? findField([input], ['issue_number']);
  }
  if (about === 'issue' && !NUMBER.test(String(number))) {
    // `fields.number` may name the field with the branch.
    const branch = fields?.number === undefined && number === undefined ? findField([input], BRANCH_FIELDS) : number;
    number = issueInBranch(String(branch)) ?? number;
    if (number === undefined && branch !== undefined) {
      throw new ForgeError(
        "The branch is named after no issue. Start its name with the issue's number, as in 42-fix-login.",
      );
    }
  }
  const digits = requireField(`${NOUNS[about]}'s number`, 'number', number, NUMBER).replace('#', '');
  const link = links.find((candidate) => candidate.number === Number(digits));
  return {
    repo: requireField("repository's name", 'repo', known.repo ?? link?.repo, /^(?!\.\.?$)[\w.-]{1,100}$/),
    owner: requireField("repository's owner", 'owner', known.owner ?? link?.owner, /^\w[\w.-]{0,99}$/),
    number: Number(digits),
  };
}
