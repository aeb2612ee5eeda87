// The entry point of verdict.cjs. With no argument it judges every rule; else `capability NAME`, `check NAME` or `gates`.

import { writeSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Decision, decide, objectionsIn, warningText } from '../../../engine/decide.ts';
import { type LoadBundle, loadBundle } from '../../../engine/machine/bundles.ts';
import { installedEnvironment, readInstalled } from '../../../engine/machine/environment.ts';
import { userConfigDir } from '../../../engine/machine/home.ts';
import { GUARD_FAILURE, record } from '../../../history/log/record.ts';
import type { Logged } from '../../../history/log/write.ts';
import { isCheckedAtStop } from '../../../model/checks.ts';
import { alwaysStops, type Effect } from '../../../model/effects.ts';
import type { PolicyEvent } from '../../../model/event.ts';
import type { RuleRef, Rules } from '../../../model/rules.ts';
import {
  EXIT_DENIED,
  EXIT_NOT_DENIED,
  EXIT_OLD_NODE,
  EXIT_WITH_ANSWER,
  GUARD_FAILED,
  MIN_NODE,
  REPAIR_ADVICE,
} from '../../../output/protocol.ts';
import { errorMessage, type JsonObject } from '../../../util/data.ts';
import { readStdin } from '../../../util/system.ts';
import { isHelperStop, parsePayload, STOP_EVENTS } from '../facts/payload.ts';
import { UnknownCaller } from '../facts/teammates.ts';
import type { AgentRecord } from './agent-record.ts';
import { type Answer, answerOf, decodeEvent, encodeAnswer } from './events.ts';

/** A rule's script of release 0.1.0 runs this bundle without guard.sh, and takes EXIT_WITH_ANSWER for a failure. */
function isRunByOldScript(): boolean {
  return process.argv.length > 2 && process.env.BYLAW_NODE_OPTIONS === undefined;
}

function isStop(eventName: unknown): boolean {
  return STOP_EVENTS.some((name) => name === eventName);
}

/** Returns the exit status. */
function writeAnswer(eventName: unknown, answer: Answer): number {
  writeSync(1, `${JSON.stringify(encodeAnswer(eventName, answer))}\n`);
  if (!alwaysStops(answer.effect)) return isRunByOldScript() ? EXIT_NOT_DENIED : EXIT_WITH_ANSWER;
  // The registration for a stop turns any exit status but 0 into a failure that blocks nothing.
  if (isStop(eventName)) return EXIT_WITH_ANSWER;
  // Older versions show stderr rather than the JSON after exit 2.
  writeSync(2, `${answer.message}\n`);
  return EXIT_DENIED;
}

/** Undefined means every rule. */
function ruleIn(rules: Rules, [kind, name = '']: string[]): RuleRef | undefined {
  if (kind === undefined) return undefined;
  if (kind === 'gates') return { kind };
  if (kind === 'capability' && Object.hasOwn(rules.capabilities, name)) return { kind, name };
  if (kind === 'check' && Object.hasOwn(rules.checks, name)) return { kind, name };
  // The rule was renamed or removed, and a running session still calls its script.
  return undefined;
}

function configDirOf({ scope }: Rules, projectDir: string): string {
  if (scope === 'user') return userConfigDir();
  const installedIn = resolve(__dirname, '../..');
  return basename(installedIn) === '.claude' ? installedIn : join(projectDir, '.claude');
}

/** guard.sh hides the project's Node options from this process. A check's script may need them. */
function restoreNodeOptions(): void {
  const { BYLAW_NODE_OPTIONS } = process.env;
  if (BYLAW_NODE_OPTIONS) process.env.NODE_OPTIONS = BYLAW_NODE_OPTIONS;
}

/** stop.cjs is there only if the policy has a check at a stop. */
function recordOf(rules: Rules, payload: JsonObject): AgentRecord {
  const { agentRecord } = loadBundle<typeof import('./agent-record.ts')>(join(__dirname, 'stop.cjs'));
  return agentRecord(userConfigDir(), rules, payload);
}

/** Undefined for a stop that turns out to be no agent's. */
function withHistory(rules: Rules, payload: JsonObject, event: PolicyEvent): PolicyEvent | undefined {
  if (event.kind !== 'stop' || !isCheckedAtStop(rules, event.caller)) return event;
  const agent = recordOf(rules, payload);
  return agent.isSessionHelper() ? undefined : { ...event, ...agent.history() };
}

/** Writes down what a later stop, or the agent's parent, needs to know of this decision. */
function remember(rules: Rules, payload: JsonObject, event: PolicyEvent, decision: Decision): void {
  const called = decision.trace.filter((step) => step.effect === 'allow' && step.because === 'called');
  if (called.length > 0) recordOf(rules, payload).addCalled(called.map(({ by }) => by.name));
  if (event.kind !== 'stop' || !isCheckedAtStop(rules, event.caller)) return;
  const [agent, objections] = [recordOf(rules, payload), objectionsIn(decision)];
  if (decision.verdict.effect === 'deny') agent.addSentBack(objections.map(({ by }) => by.name));
  agent.setNote(warningText(objections));
}

/** Returns the exit status. `load` is for the bundles that most calls need. */
export function main(load: LoadBundle): number {
  let eventName: unknown;
  // A broken guard sends an agent back once, to say so, and never again.
  let failureEffect: Effect = 'deny';
  // Set once the event is known.
  let log: ((objections: Logged['objections']) => void) | undefined;
  try {
    restoreNodeOptions();
    const bytes = readStdin();
    const payload = parsePayload(bytes);
    eventName = payload.hook_event_name;
    if (isHelperStop(payload)) return EXIT_NOT_DENIED;
    if (isStop(eventName) && payload.stop_hook_active !== false) failureEffect = 'warn';
    const rules = readInstalled<Rules>(__dirname, 'rules.json');
    const event = withHistory(rules, payload, decodeEvent(rules, payload));
    if (event === undefined) return EXIT_NOT_DENIED;
    log = (objections) => record(__dirname, rules, { event, session: payload.session_id, objections });
    const projectDir = process.env.CLAUDE_PROJECT_DIR || undefined;
    const configDir = configDirOf(rules, projectDir ?? event.cwd);
    const call = { configDir, projectDir, cwd: event.cwd, payload: bytes };
    const environment = installedEnvironment(__dirname, call, load);
    const decision = decide(rules, event, environment, {
      only: ruleIn(rules, process.argv.slice(2)),
      isBrief: true,
    });
    remember(rules, payload, event, decision);
    const objections = objectionsIn(decision);
    const answer = answerOf(objections);
    if (answer === undefined) return EXIT_NOT_DENIED;
    log(objections);
    return writeAnswer(eventName, answer);
  } catch (error) {
    if (Number.parseInt(process.versions.node, 10) < MIN_NODE) return EXIT_OLD_NODE;
    log?.([GUARD_FAILURE]);
    if (error instanceof UnknownCaller) {
      return writeAnswer(eventName, { effect: failureEffect, message: `${GUARD_FAILED} ${error.message}` });
    }
    const cause = errorMessage(error).split('\n')[0]?.slice(0, 500);
    return writeAnswer(eventName, {
      effect: failureEffect,
      message: `${GUARD_FAILED} a bylaw guard failed: ${cause}. ${REPAIR_ADVICE}`,
    });
  }
}
