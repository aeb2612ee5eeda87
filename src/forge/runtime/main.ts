import { parsePayload } from '../../clients/claude/facts/payload.ts';
import { callingAgent, UnknownCaller } from '../../clients/claude/facts/teammates.ts';
import { inputMatches } from '../../engine/input.ts';
import { readInstalled } from '../../engine/machine/environment.ts';
import { type CallerNames, callerOf } from '../../model/names.ts';
import { matchesWithoutDeadline } from '../../model/regex.ts';
import { REPAIR_ADVICE } from '../../output/protocol.ts';
import { errorMessage, getOwn, isObject, type JsonObject, unique } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { readStdin } from '../../util/system.ts';
import { listWords, shorten } from '../../util/words.ts';
import type { LabelTransition, Outcome } from '../schema.ts';
import { chosenCase, fillComment, hasNearMiss, headingFor } from './body.ts';
import { type LabelCall, mcpCall } from './call.ts';
import {
  answerJson,
  CONFIG_FILE,
  countsFor,
  EXIT_ANSWERED,
  type InstalledTransition,
  isTool,
  type LabelConfig,
  type Report,
} from './config.ts';
import { connect } from './connection.ts';
import { ForgeError } from './errors.ts';
import { findIssues } from './issue.ts';
import { shellCalls } from './shell/calls.ts';
import { stepsOf, updateIssue } from './update.ts';

/** A policy without guards ships no rules.json, and telling callers apart takes only their names. */
function callerNames({ callers: { prefixes, agents, external } }: LabelConfig): CallerNames {
  const callers = [...agents.map((name) => [name, {}]), ...external.map((name) => [name, { external: true }])];
  return { prefixes, callers: Object.fromEntries(callers) };
}

function mergeReports(reports: readonly (Report | undefined)[]): Report | undefined {
  if (reports.every((report) => report === undefined)) return undefined;
  const all = (key: keyof Report): string => unique(reports.flatMap((report) => report?.[key] || [])).join(' ');
  return { done: all('done'), error: all('error') };
}

/** For a call that chose no case. Most are ordinary comments, which need no report. */
function noCaseReport({ cases = [] }: LabelTransition, { body, withoutBody }: LabelCall): Report | undefined {
  if (body === undefined) return { error: `Changed nothing: ${withoutBody}` };
  if (!hasNearMiss(cases, body)) return undefined;
  const lines = cases.map((entry) => `"${headingFor(entry)}"`);
  return { error: `Changed nothing: a line counts only if it is exactly ${listWords(lines, 'or')}.` };
}

async function applyOutcome(
  config: LabelConfig,
  transition: LabelTransition,
  outcome: Outcome,
  call: LabelCall,
): Promise<Report | undefined> {
  call.checkSuccess();
  const connection = connect(config);
  const ref = call.refOn(connection.api);
  const { issues, url, error } = await findIssues(connection, ref, transition);
  const reports: Report[] = [];
  for (const issue of issues) {
    const values = { issue: String(issue.number), pull: String(ref.number), url, body: call.body ?? '' };
    const comment = outcome.comment && fillComment(outcome.comment, values);
    reports.push(await updateIssue(connection, issue, { label: outcome.label, comment }, config.statusPrefix));
  }
  return mergeReports([...reports, { error }]);
}

/** `caller` is a key of the policy's callers, and `author` how a message names it. */
interface Origin {
  caller: string;
  author: string;
}

/** Does what a transition asks for after one call. Undefined if it asks for nothing. */
async function runCall(
  config: LabelConfig,
  transition: LabelTransition,
  call: LabelCall,
  { caller, author }: Origin,
): Promise<Report | undefined> {
  const { cases, agents = [] } = transition;
  const outcome = cases === undefined ? transition : chosenCase(cases, call.body ?? '');
  if (outcome === undefined) return countsFor(transition, caller) ? noCaseReport(transition, call) : undefined;

  const notDone = `Did not ${listWords(stepsOf(outcome), 'or')} on the issue.`;
  if (!countsFor(transition, caller)) {
    return cases && { error: `${notDone} That line counts from ${listWords(agents, 'or')}, not from ${author}.` };
  }
  try {
    return await applyOutcome(config, transition, outcome, call);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return { error: `${notDone} ${error.message}` };
  }
}

async function runTransition(
  config: LabelConfig,
  transition: InstalledTransition,
  payload: JsonObject,
): Promise<Report | undefined> {
  const { tool_name: tool, tool_input: input, hook_event_name: event = 'PostToolUse' } = payload;
  if (typeof tool !== 'string' || !isObject(input)) throw new Error('the payload names no tool, or has no input');
  const { after, pattern } = transition;
  if (event !== 'PostToolUse' || !isTool(pattern === undefined ? after : 'Bash', tool)) return undefined;
  if (!inputMatches(transition, { tool, input }, { matchesPattern: matchesWithoutDeadline })) return undefined;

  const { agentType, isSubagent } = callingAgent(payload, process.env);
  const caller = callerOf(callerNames(config), agentType, isSubagent);
  const author = caller === 'others' ? (agentType ?? 'this agent') : caller;
  try {
    const calls = pattern === undefined ? [mcpCall(transition, payload)] : shellCalls(transition, pattern, payload);
    const reports: (Report | undefined)[] = [];
    for (const call of calls) reports.push(await runCall(config, transition, call, { caller, author }));
    return mergeReports(reports);
  } catch (error) {
    if (!(error instanceof ForgeError)) throw error;
    return countsFor(transition, caller) ? { error: `Changed nothing. ${error.message}` } : undefined;
  }
}

async function runHook(name: string): Promise<Report | undefined> {
  try {
    const payload = parsePayload(readStdin());
    const config = readInstalled<LabelConfig>(__dirname, CONFIG_FILE);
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
