// A finished call that triggers a transition, whether of an MCP tool or of a command.
import { isObject, type JsonObject } from '../../util/data.ts';
import type { LabelTransition } from '../schema.ts';
import { ForgeError } from './errors.ts';
import { bodyIn, type IssueRef, issueRefOf } from './issue-ref.ts';
import { isInBackground, readResult, reportsFailure } from './result.ts';

export interface LabelCall {
  /** What the caller wrote. Undefined if the hook cannot see it. */
  body: string | undefined;
  /** Why there is no body, and what to do about that. */
  withoutBody: string;
  /** Throws a ForgeError unless the call has ended in success. */
  checkSuccess(): void;
  /** What the call was about, on the forge whose API is at `api`. */
  refOn(api: string): IssueRef;
}

/** Claude Code 2.1.358 runs the hook when a call moves to the background, and not when it ends. */
export function backgroundError(): ForgeError {
  return new ForgeError(
    'The call is still running in the background, and no hook runs when it ends. Tell the user to update the issue if it succeeds.',
  );
}

export function mcpCall(transition: LabelTransition, { tool_input, tool_response }: JsonObject): LabelCall {
  const input = isObject(tool_input) ? tool_input : {};
  const body = bodyIn(input, transition);
  const result = readResult(tool_response, transition.about, body);
  return {
    body,
    withoutBody:
      'the call has no "body" to read. If the tool has its own name for it, set "fields.body" on the transition in the policy.',
    checkSuccess(): void {
      if (isInBackground(result)) throw backgroundError();
      if (reportsFailure(result)) {
        throw new ForgeError("The tool's result reports a failure. Fix that, and call it again.");
      }
    },
    refOn: (api) => issueRefOf(input, result, transition, api),
  };
}
