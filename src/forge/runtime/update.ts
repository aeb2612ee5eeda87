// Sets an issue's status label, and posts the comment.
import { tmpdir } from 'node:os';
import { isObject } from '../../util/data.ts';
import { sha256 } from '../../util/digest.ts';
import { acquireLock } from '../../util/lock.ts';
import { listWords, shorten } from '../../util/words.ts';
import type { Outcome } from '../schema.ts';
import { DEADLINE_MS, type Report } from './config.ts';
import type { Connection } from './connection.ts';
import { ForgeError, hasStatus, unlessNotFound, wrongApiError } from './errors.ts';
import { send } from './http.ts';
import { formatRef, type IssueRef, repoPath } from './issue-ref.ts';

const MAX_LOCK_WAIT_MS = 15_000;

/**
 * Waits until no other hook of this user holds `key`, and returns the function that lets it go.
 * Undefined if no lock can be made in the temporary folder.
 */
async function lock(key: string): Promise<(() => void) | undefined> {
  const result = await acquireLock({
    folder: tmpdir(),
    name: `bylaw-label-${sha256(`${process.getuid?.()} ${key}`).slice(0, 32)}`,
    deadline: performance.now() + MAX_LOCK_WAIT_MS,
    maxAgeMs: DEADLINE_MS + 5000,
  }).catch(() => undefined);
  if (result === undefined || 'release' in result) return result?.release;
  throw new ForgeError('Another label hook is still at work on this issue. Check why the forge is slow.');
}

interface Label {
  id: number;
  name: string;
}

/** GitHub pages an issue's labels, 30 at a time unless asked for more. The others never do. */
const GITHUB_PAGE = { usual: 30, largest: 100 };

function labelsPath(issue: IssueRef): string {
  return `${repoPath(issue)}/issues/${issue.number}/labels`;
}

/** An empty name or id would make the address that removes every label. */
function isLabel(value: unknown): value is Label {
  return isObject(value) && Number.isInteger(value.id) && typeof value.name === 'string' && value.name !== '';
}

function labelsIn(connection: Connection, json: unknown): Label[] {
  if (!Array.isArray(json) || !json.every(isLabel)) throw wrongApiError(connection);
  return json;
}

async function listLabels(connection: Connection, issue: IssueRef, page = 1): Promise<Label[]> {
  const isPaged = connection.kind === 'github';
  const query = isPaged ? `?per_page=${GITHUB_PAGE.largest}&page=${page}` : '';
  const labels = labelsIn(connection, await send(connection, { method: 'GET', path: labelsPath(issue) + query }));
  const hasMore = isPaged && labels.length === GITHUB_PAGE.largest;
  return hasMore ? [...labels, ...(await listLabels(connection, issue, page + 1))] : labels;
}

/** A name as the forge compares it. */
function comparable({ kind }: Connection, name: string): string {
  return kind === 'github' ? name.toLowerCase() : name;
}

/** Adds the label, and returns all that the issue then has. Never PUT: it loses what others add meanwhile. */
async function addLabel(connection: Connection, issue: IssueRef, name: string): Promise<Label[]> {
  const reply = await send(connection, { method: 'POST', path: labelsPath(issue), body: { labels: [name] } });
  let labels = labelsIn(connection, reply);
  if (connection.kind === 'github' && labels.length >= GITHUB_PAGE.usual) labels = await listLabels(connection, issue);
  // Gitea and Forgejo answer 200 to a name that they do not know.
  if (labels.some((label) => comparable(connection, label.name) === comparable(connection, name))) return labels;
  throw new ForgeError(`${issue.owner}/${issue.repo} has no label "${name}". Create it there, spelled exactly so.`);
}

function otherStatuses(connection: Connection, labels: Label[], prefix: string, kept: string): Label[] {
  return labels.filter(({ name }) => {
    const known = comparable(connection, name);
    return known.startsWith(comparable(connection, prefix)) && known !== comparable(connection, kept);
  });
}

/** Removes labels, and checks that they are gone. `attached` is all that the issue has. */
async function removeLabels(
  connection: Connection,
  issue: IssueRef,
  unwanted: Label[],
  attached: Label[],
): Promise<void> {
  const remove = async (labels: Label[], keyOf: (label: Label) => string | number): Promise<Label[]> => {
    if (labels.length === 0) return [];
    for (const label of labels) {
      const path = `${labelsPath(issue)}/${encodeURIComponent(keyOf(label))}`;
      await unlessNotFound(send(connection, { method: 'DELETE', path }));
    }
    return (await listLabels(connection, issue)).filter(({ id }) => labels.some((label) => label.id === id));
  };
  // Gitea takes only an id, and GitHub only a name. Forgejo tries the name first, so a label called "5" hides id 5.
  const { kind } = connection;
  const needsName = ({ id }: Label): boolean =>
    kind === 'github' || (kind === 'forgejo' && attached.some(({ name }) => name === String(id)));
  let left = await remove(unwanted, (label) => (needsName(label) ? label.name : label.id));
  if (kind === 'forgejo') left = await remove(left, ({ name }) => name);
  if (left.length === 0) return;
  const names = listWords(left.map(({ name }) => `"${name}"`));
  throw new ForgeError(`The forge was asked to remove ${names}, and did not. Check that the policy's "kind" is right.`);
}

/** GitHub refuses a longer comment. */
const GITHUB_COMMENT_LENGTH = 65_536;

/** The steps of an outcome, each as it reads after "Did not". */
export function stepsOf({ label, comment }: Outcome): string[] {
  const steps: string[] = [];
  if (label !== undefined) steps.push(`set ${label}`);
  if (comment !== undefined) steps.push('post the comment');
  return steps;
}

async function postComment(connection: Connection, issue: IssueRef, comment: string): Promise<void> {
  if (comment.trim() === '') throw new ForgeError('It is empty, since the call has no body. Check "fields.body".');
  const body = connection.kind === 'github' ? shorten(comment, GITHUB_COMMENT_LENGTH) : comment;
  const path = `${repoPath(issue)}/issues/${issue.number}/comments`;
  const reply = await send(connection, { method: 'POST', path, body: { body }, once: true });
  if (reply === undefined) throw wrongApiError(connection);
}

/** Sets the status and posts the comment. A label that cannot be set does not stop the comment. */
export async function updateIssue(
  connection: Connection,
  issue: IssueRef,
  { label, comment }: Outcome,
  statusPrefix: string,
): Promise<Report> {
  const done: string[] = [];
  const failed = new Map<ForgeError, string[]>();

  async function step<Value>(todo: string, past: string, work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      // A forge that has stopped answering would only keep the agent waiting again.
      const noReply = [...failed.keys()].find((error) => hasStatus(error, 'no-reply'));
      if (noReply !== undefined) throw noReply;
      const value = await work();
      done.push(past);
      return value;
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      failed.set(error, [...(failed.get(error) ?? []), todo]);
      return undefined;
    }
  }

  // Two hooks that each add a status and remove the other's would leave none.
  const release = await lock(`${connection.api} ${formatRef(issue)}`.toLowerCase());
  try {
    if (label !== undefined) {
      const attached = (await step(`set ${label}`, `set ${label}`, () => addLabel(connection, issue, label))) ?? [];
      const old = otherStatuses(connection, attached, statusPrefix, label);
      const names = listWords(old.map(({ name }) => name));
      if (old.length > 0) {
        await step(`remove ${names}`, `removed ${names}`, () => removeLabels(connection, issue, old, attached));
      }
    }
    if (comment !== undefined) {
      await step('post the comment', 'posted the comment', () => postComment(connection, issue, comment));
    }
  } finally {
    release?.();
  }

  const where = `issue ${formatRef(issue)}`;
  const errors = [...failed].map(([{ message }, steps]) => `Did not ${listWords(steps, 'or')} on ${where}. ${message}`);
  if (release === undefined) {
    errors.push('No lock could be made, so hooks that run at once may undo each other. Make TMPDIR writable.');
  }
  return { done: done.length > 0 ? `On ${where}, ${listWords(done)}.` : undefined, error: errors.join(' ') };
}
