// The entry point of labels.cjs: node labels.cjs TRANSITION
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsePayload } from '../../clients/claude/facts/payload.ts';
import { callingAgent, UnknownCaller } from '../../clients/claude/facts/teammates.ts';
import { type CallerNames, callerOf } from '../../model/names.ts';
import { REPAIR_ADVICE } from '../../output/protocol.ts';
import { errorMessage, getOwn, isObject, type JsonObject } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { readStdin } from '../../util/system.ts';
import { listWords, shorten } from '../../util/words.ts';
import type { LabelTransition, Outcome } from '../schema.ts';
import { chosenCase, fillComment, hasNearMiss, headingFor } from './body.ts';
import { answerJson, CONFIG_FILE, countsFor, EXIT_ANSWERED, type LabelConfig, type Report } from './config.ts';
import { connect } from './connection.ts';
import { ForgeError } from './errors.ts';
import { findIssue } from './issue.ts';
import { bodyIn, issueRefOf } from './issue-ref.ts';
import { readResult, reportsFailure } from './result.ts';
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

/** For a call that chose no case. Most are ordinary comments, which need no report. */
function noCaseReport({ cases = [] }: LabelTransition, body: string | undefined): Report | undefined {
  if (body === undefined) {
    return {
      error: `Changed nothing: the call has no "body" to read. If the tool has its own name for it, set "fields.body" on the transition in the policy.`,
    };
  }
  if (!hasNearMiss(cases, body)) return undefined;
  const lines = cases.map((entry) => `"${headingFor(entry)}"`);
  return { error: `Changed nothing: a line counts only if it is exactly ${listWords(lines, 'or')}.` };
}

async function applyOutcome(
  config: LabelConfig,
  transition: LabelTransition,
  outcome: Outcome,
  call: Call,
): Promise<Report> {
  const { input, response, body = '' } = call;
  const result = readResult(response, transition.about, body);
  if (reportsFailure(result)) throw new ForgeError("The tool's result reports a failure. Fix that, and call it again.");
  const connection = connect(config);
  const ref = issueRefOf(input, result, transition, connection.api);
  const { issue, url } = await findIssue(connection, ref, transition);
  const values = { issue: String(issue.number), pull: String(ref.number), url, body };
  const comment = outcome.comment && fillComment(outcome.comment, values);
  return updateIssue(connection, issue, { label: outcome.label, comment }, config.statusPrefix);
}

/** Does what a transition asks for after one call. Undefined if it asks for nothing. */
async function runTransition(
  config: LabelConfig,
  transition: LabelTransition,
  payload: JsonObject,
): Promise<Report | undefined> {
  const { tool_name: tool, tool_input: input, tool_response: response } = payload;
  if (typeof tool !== 'string' || !isObject(input)) throw new Error('the payload names no tool, or has no input');
  if (tool !== transition.after || (payload.hook_event_name ?? 'PostToolUse') !== 'PostToolUse') return undefined;

  const { agentType, isSubagent } = callingAgent(payload, process.env);
  const caller = callerOf(callerNames(config), agentType, isSubagent);
  const { cases, agents = [] } = transition;
  const body = bodyIn(input, transition);
  const outcome = cases === undefined ? transition : chosenCase(cases, body ?? '');
  if (outcome === undefined) return countsFor(transition, caller) ? noCaseReport(transition, body) : undefined;

  const notDone = `Did not ${listWords(stepsOf(outcome), 'or')} on the issue.`;
  if (!countsFor(transition, caller)) {
    const author = caller === 'others' ? (agentType ?? 'this agent') : caller;
    return cases && { error: `${notDone} That line counts from ${listWords(agents, 'or')}, not from ${author}.` };
  }
  try {
    return await applyOutcome(config, transition, outcome, { input, response, body });
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return { error: `${notDone} ${error.message}` };
  }
}

async function runHook(name: string): Promise<Report | undefined> {
  try {
    const payload = parsePayload(readStdin());
    const config: LabelConfig = JSON.parse(new TextDecoder().decode(readFileSync(join(__dirname, CONFIG_FILE))));
    const transition = getOwn(config.transitions, name);
    if (transition === undefined) throw new Error(`${CONFIG_FILE} has no such transition`);
    return await runTransition(config, transition, payload);
  } catch (error) {
    if (error instanceof UnknownCaller) return { error: `Did not update the issue: ${error.message}` };
    // The parser's message quotes the text, which may contain anything.
    const cause = error instanceof SyntaxError ? `the payload or ${CONFIG_FILE} is not JSON` : errorMessage(error);
    return { error: `Did not update the issue, because ${shorten(oneLine(cause), 300)}. ${REPAIR_ADVICE}` };
  }
}

const name = process.argv[2] ?? '';
runHook(name).then((report) => {
  // A DNS look-up that hangs would keep the process alive after its request has timed out.
  process.stdout.write(report === undefined ? '' : answerJson(name, report), () => process.exit(EXIT_ANSWERED));
});
