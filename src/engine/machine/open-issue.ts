// Whether an issue is open. `decide` is synchronous, so a thread asks the forge while this one waits.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { ISSUE_SECONDS } from '../../model/checks.ts';
import type { Question } from '../../model/event.ts';
import { digest } from '../../util/digest.ts';
import { prepareStateFile, stateFile } from './state-folder.ts';

const KEPT_MINUTES = 5;

type IssueQuestion = Question & { kind: 'issue' };

/** What issue.cjs gets. It posts an `IssueAnswer`, and then sets `done[0]`. */
export interface IssueRequest {
  question: IssueQuestion;
  port: MessagePort;
  done: Int32Array;
}

export interface IssueAnswer {
  /** Absent if the issue is open. */
  failure?: string;
}

function askForge(question: IssueQuestion, folder: string): IssueAnswer {
  const { port1, port2 } = new MessageChannel();
  const request: IssueRequest = { question, port: port2, done: new Int32Array(new SharedArrayBuffer(4)) };
  const source = readFileSync(join(folder, 'issue.cjs'), 'utf8');
  const worker = new Worker(source, { eval: true, workerData: request, transferList: [port2], execArgv: [] });
  // Without a listener, a damaged bundle would end a client in whose process the guard runs.
  worker.on('error', () => undefined).unref();
  Atomics.wait(request.done, 0, 0, ISSUE_SECONDS * 1000);
  const answer: IssueAnswer | undefined = receiveMessageOnPort(port1)?.message;
  void worker.terminate();
  return answer ?? { failure: `issue #${question.number} could not be looked up within ${ISSUE_SECONDS} s.` };
}

function isRecent(file: string): boolean {
  try {
    return Math.abs(Date.now() - statSync(file).mtimeMs) < KEPT_MINUTES * 60_000;
  } catch {
    return false;
  }
}

/** Only "open" is kept, so that an issue counts as soon as it is filed or reopened. `folder` is the guard's. */
export function issueFailure(question: IssueQuestion, folder: string, configDir: string): string | undefined {
  const { forge, root, number } = question;
  const name = `${digest([forge.url ?? process.env[forge.urlEnv ?? ''], root, number])}.open`;
  if (isRecent(stateFile(configDir, name))) return undefined;
  const { failure } = askForge(question, folder);
  if (failure !== undefined) return failure;
  try {
    writeFileSync(prepareStateFile(configDir, name), '\n', { mode: 0o600 });
  } catch {
    // The next call asks again.
  }
  return undefined;
}
