import { listWords, shorten } from '../../util/words.ts';
import type { Outcome } from '../schema.ts';
import type { Report } from './answer.ts';
import type { Connection } from './connection.ts';
import { Fault, isAnswer } from './fault.ts';
import { notTheApi, send } from './http.ts';
import { lock } from './lock.ts';
import { addLabel, otherStatuses, removeLabels } from './status.ts';
import { reference, repoPath, type Subject } from './subject.ts';

/** GitHub refuses a longer comment. */
const GITHUB_COMMENT_LENGTH = 65_536;

/** The steps of an outcome, each as it reads after "Did not". */
export function stepsOf({ label, comment }: Outcome): string[] {
  return [...(label === undefined ? [] : [`set ${label}`]), ...(comment === undefined ? [] : ['post the comment'])];
}

async function postComment(connection: Connection, issue: Subject, comment: string): Promise<void> {
  if (comment.trim() === '') throw new Fault('It is empty, since the call has no body. Check "fields.body".');
  const body = connection.kind === 'github' ? shorten(comment, GITHUB_COMMENT_LENGTH) : comment;
  const path = `${repoPath(issue)}/issues/${issue.number}/comments`;
  const reply = await send(connection, { method: 'POST', path, body: { body }, once: true });
  if (reply === undefined) throw notTheApi(connection);
}

/** Sets the status and posts the comment. A label that cannot be set does not hold back the comment. */
export async function updateIssue(
  connection: Connection,
  issue: Subject,
  { label, comment }: Outcome,
  statusPrefix: string,
): Promise<Report> {
  const done: string[] = [];
  const missed = new Map<Fault, string[]>();

  async function step<Value>(todo: string, past: string, work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      // A forge that has stopped answering would only keep the agent waiting again.
      const silence = [...missed.keys()].find((fault) => isAnswer(fault, 'silence'));
      if (silence !== undefined) throw silence;
      const value = await work();
      done.push(past);
      return value;
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      missed.set(error, [...(missed.get(error) ?? []), todo]);
      return undefined;
    }
  }

  // Two hooks that each add a status and remove the other's would leave none.
  const release = await lock(`${connection.api} ${reference(issue)}`.toLowerCase());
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

  const where = `issue ${reference(issue)}`;
  const troubles = [...missed].map(
    ([{ message }, steps]) => `Did not ${listWords(steps, 'or')} on ${where}. ${message}`,
  );
  if (release === undefined) {
    troubles.push('No lock could be made, so hooks that run at once may undo each other. Make TMPDIR writable.');
  }
  return { done: done.length > 0 ? `On ${where}, ${listWords(done)}.` : undefined, trouble: troubles.join(' ') };
}
