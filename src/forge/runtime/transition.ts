import { agentIn } from '../../clients/claude/facts/payload.ts';
import { type CallerNames, callerOf } from '../../model/names.ts';
import { isObject, type JsonObject } from '../../util/data.ts';
import { listWords } from '../../util/words.ts';
import type { LabelTransition, Outcome } from '../schema.ts';
import type { Report } from './answer.ts';
import { chosenCase, hasNearMiss, headingFor } from './cases.ts';
import { fillComment } from './comment.ts';
import { countsFor, type LabelConfig } from './config.ts';
import { connect } from './connection.ts';
import { Fault } from './fault.ts';
import { bodyIn } from './fields.ts';
import { findIssue } from './issue.ts';
import { readResult, reportsFailure } from './result.ts';
import { subjectOf } from './subject.ts';
import { stepsOf, updateIssue } from './update.ts';

interface Call {
  input: JsonObject;
  response: unknown;
  body: string | undefined;
}

/** A policy without guards ships no rules.json, and telling callers apart takes only their names. */
function callerNames({ callers: { prefixes, agents, external } }: LabelConfig): CallerNames {
  const callers = [...agents.map((name) => [name, {}]), ...external.map((name) => [name, { external: true }])];
  return { prefixes, callers: Object.fromEntries(callers) };
}

/** For a call that chose no case. Most are ordinary comments, on which there is nothing to say. */
function missedCase({ cases = [] }: LabelTransition, body: string | undefined): Report | undefined {
  if (body === undefined) {
    return {
      trouble: `Changed nothing: the call has no "body" to read. If the tool has its own name for it, set "fields.body" on the transition in the policy.`,
    };
  }
  if (!hasNearMiss(cases, body)) return undefined;
  const lines = cases.map((entry) => `"${headingFor(entry)}"`);
  return { trouble: `Changed nothing: a line counts only if it is exactly ${listWords(lines, 'or')}.` };
}

async function carryOut(
  config: LabelConfig,
  transition: LabelTransition,
  outcome: Outcome,
  call: Call,
): Promise<Report> {
  const { input, response, body = '' } = call;
  const result = readResult(response, transition.about, body);
  if (reportsFailure(result)) throw new Fault("The tool's result reports a failure. Mend that, and call it again.");
  const connection = connect(config);
  const subject = subjectOf(input, result, transition, connection.api);
  const { issue, url } = await findIssue(connection, subject, transition);
  const values = { issue: String(issue.number), pull: String(subject.number), url, body };
  const comment = outcome.comment && fillComment(outcome.comment, values);
  return updateIssue(connection, issue, { label: outcome.label, comment }, config.statusPrefix);
}

/** Does what a transition asks for after one call. Undefined if it asks for nothing. */
export async function runTransition(
  config: LabelConfig,
  transition: LabelTransition,
  payload: JsonObject,
): Promise<Report | undefined> {
  const { tool_name: tool, tool_input: input, tool_response: response } = payload;
  if (typeof tool !== 'string' || !isObject(input)) throw new Error('the payload names no tool, or has no input');
  if (tool !== transition.after || (payload.hook_event_name ?? 'PostToolUse') !== 'PostToolUse') return undefined;

  const { agentType, isSubagent } = agentIn(payload);
  const caller = callerOf(callerNames(config), agentType, isSubagent);
  const { cases, agents = [] } = transition;
  const body = bodyIn(input, transition);
  const outcome = cases === undefined ? transition : chosenCase(cases, body ?? '');
  if (outcome === undefined) return countsFor(transition, caller) ? missedCase(transition, body) : undefined;

  const notDone = `Did not ${listWords(stepsOf(outcome), 'or')} on the issue.`;
  if (!countsFor(transition, caller)) {
    const author = caller === 'others' ? (agentType ?? 'this agent') : caller;
    return cases && { trouble: `${notDone} That line counts from ${listWords(agents, 'or')}, not from ${author}.` };
  }
  try {
    return await carryOut(config, transition, outcome, { input, response, body });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { trouble: `${notDone} ${error.message}` };
  }
}
