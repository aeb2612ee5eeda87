// The entry point of issue.cjs, which runs in a thread of the guard's and asks the forge whether an issue is open.
import { workerData } from 'node:worker_threads';
import type { IssueAnswer, IssueRequest } from '../../engine/machine/open-issue.ts';
import { errorMessage } from '../../util/data.ts';
import { connect } from './connection.ts';
import { ForgeError, unlessNotFound, wrongApiError } from './errors.ts';
import { readIssueOrPull } from './issue.ts';
import { formatRef, type IssueRef } from './issue-ref.ts';
import { remotesOn } from './shell/repository.ts';

/** A fork's issues are those of the repository that it was forked from. */
function repositoryOf(root: string, api: string): Omit<IssueRef, 'number'> {
  const remotes = remotesOn(root, api);
  const [first] = remotes.values();
  const [owner, repo] = (remotes.get('upstream') ?? remotes.get('origin') ?? first)?.split('/') ?? [];
  if (owner === undefined || repo === undefined) {
    throw new ForgeError("The checkout has no remote on the policy's forge.");
  }
  return { owner, repo };
}

async function whyNotOpen({ forge, root, number }: IssueRequest['question']): Promise<string | undefined> {
  const connection = connect(forge);
  const ref = { ...repositoryOf(root, connection.api), number };
  const issue = await unlessNotFound(readIssueOrPull(connection, ref, 'issues'));
  if (issue === undefined) return `${formatRef(ref)} does not exist, or ${connection.source} gives no access to it`;
  if (typeof issue.state !== 'string') throw wrongApiError(connection);
  if (issue.pull_request) return `${formatRef(ref)} is a pull request`;
  return issue.state === 'open' ? undefined : `${formatRef(ref)} is closed`;
}

async function answerTo(question: IssueRequest['question']): Promise<IssueAnswer> {
  const demand = "the branch's issue must be open";
  try {
    const cause = await whyNotOpen(question);
    return { failure: cause && `${demand}, and ${cause}.` };
  } catch (error) {
    return { failure: `${demand}, and #${question.number} could not be looked up. ${errorMessage(error)}` };
  }
}

const { question, port, done }: IssueRequest = workerData;
answerTo(question).then((answer) => {
  port.postMessage(answer);
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
});
