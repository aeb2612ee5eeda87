// The entry point of checks.cjs, which only a check that needs a process or the network loads.
import type { Question } from '../../model/event.ts';
import { gitFailure } from './git-state.ts';
import { issueFailure } from './open-issue.ts';
import { commandFailure, scriptFailure } from './run-program.ts';

export interface CheckContext {
  /** The guard's own. */
  folder: string;
  /** The user's Claude folder, whatever the policy's scope. */
  userFolder: string;
  payload: Buffer;
  cwd: string;
}

/** Undefined if the condition holds, else what is wrong. */
export function runCheck(question: Question, { folder, userFolder, payload, cwd }: CheckContext): string | undefined {
  switch (question.kind) {
    case 'script':
      return scriptFailure(question, folder, payload, cwd);
    case 'command':
      return commandFailure(question, payload);
    case 'git':
      return gitFailure(question);
    case 'issue':
      return issueFailure(question, folder, userFolder);
  }
}
