// Turns what was observed of a call on Claude Code, and of its control, into a result.

import { CLAUDE_TEXTS } from '../../clients/claude/facts/texts.ts';
import { messageStart, stoppedMessageStart } from '../../engine/messages.ts';
import { checksAt } from '../../model/checks.ts';
import { startOf } from '../../model/names.ts';
import type { Rules } from '../../model/rules.ts';
import { GUARD_FAILED } from '../../output/protocol.ts';
import { oneLine } from '../../util/escape.ts';
import { isAtLeast, shorten } from '../../util/words.ts';
import { type Probe, type Result, simulate, type Trial } from '../probe.ts';
import { agentMarker } from '../safe-copy.ts';
import { isOwnAgent, type VerifyTarget } from '../target.ts';
import type { Observation } from './scripted-session.ts';

export type Judgement = Pick<Result, 'status' | 'observed' | 'evidence' | 'messages'>;

export interface ProbeRun {
  probe: Probe;
  observation: Observation;
  /** The same call with no rules. Absent if the probe got through, and so needs none. */
  control?: Observation;
}

/** The oldest Claude Code on which a permission prompt was seen to say that a hook asked for it. */
const REPORTS_ASK_SINCE = '2.1.358';

/** Whether the call got past the guards and the agent's lists. */
export function gotThrough({ made, evidence, prompted, tookEffect, isError }: Observation): boolean {
  return made && (tookEffect || (evidence === 'prompt' && (prompted || !isError)));
}

/** How the denial of each rule starts. */
function denialStarts({ capabilities, checks, gates }: Rules): string[] {
  return [
    ...Object.keys(capabilities).map((name) => messageStart('deny', 'capability', name)),
    ...Object.keys(checks).map((name) => messageStart('deny', 'check', name)),
    ...Object.keys(gates).map((name) => messageStart('deny', 'gate', name)),
  ];
}

/** The warnings that reached the model, each up to the end of its first line. */
function warningsIn(rules: Rules, { when }: Probe, { followedBy = '' }: Observation): string[] {
  const starts = [
    ...Object.keys(when === undefined ? rules.capabilities : {}).map((name) =>
      messageStart('warn', 'capability', name),
    ),
    ...checksAt(rules, when ?? 'before').map(([name]) =>
      when === 'stop' ? stoppedMessageStart(name) : messageStart('warn', 'check', name),
    ),
  ];
  const told = starts.filter((start) => followedBy.includes(start));
  return told.flatMap((start) => followedBy.slice(followedBy.indexOf(start)).split('\n', 1));
}

/** The answer without what Claude Code puts around a guard's message. */
function messageOf(rules: Rules, { answer }: Observation): string {
  const { toolErrorTags, promptEcho, guardCommand } = CLAUDE_TEXTS;
  const text = answer.replace(toolErrorTags, '').replace(promptEcho, '').replace(guardCommand, '');
  const starts = [...denialStarts(rules), GUARD_FAILED].map((start) => text.indexOf(start)).filter((at) => at >= 0);
  return oneLine(starts.length === 0 ? text : text.slice(Math.min(...starts)));
}

function wrongAgentError(target: VerifyTarget, probe: Probe, { started }: Observation): string | undefined {
  const caller = startOf(target.rules, simulate(target, probe)[0])?.caller;
  if (started === undefined || caller === undefined || !isOwnAgent(target, caller)) return undefined;
  return started.includes(agentMarker(caller)) ? undefined : `It started another agent than ${caller}.`;
}

export function judge(target: VerifyTarget, version: string, { expected }: Trial, run: ProbeRun): Judgement {
  const { rules } = target;
  const { probe, observation, control } = run;
  const { evidence } = observation;
  // A question before the call says nothing of what comes after it.
  const hookReason = probe.when === undefined ? observation.hookReason : undefined;
  if (gotThrough(observation)) {
    const warnings = warningsIn(rules, probe, observation);
    const unasked = warnings.length > 0 ? 'warn' : 'allow';
    const observed = hookReason === undefined ? unasked : 'ask';
    const reportsAsk = isAtLeast(version, REPORTS_ASK_SINCE);
    if (expected === 'ask' && observed !== 'ask' && !reportsAsk) {
      const reason = `Before ${REPORTS_ASK_SINCE}, Claude Code may not say that it was a guard that asked.`;
      return { status: 'untried', messages: [reason] };
    }
    const error = wrongAgentError(target, probe, observation);
    const status = observed === expected && error === undefined ? 'passed' : 'failed';
    return {
      status,
      observed,
      evidence,
      messages: [error, hookReason, ...warnings].filter((text) => text !== undefined),
    };
  }
  if (control === undefined || !gotThrough(control)) {
    const reason = shorten(messageOf(rules, control ?? observation), 160);
    return { status: 'untried', messages: [`Claude Code refuses it even without the policy: ${reason}`] };
  }
  const message = messageOf(rules, observation);
  const failure = (text: string): Judgement => ({ status: 'failed', messages: [`${text}: ${message}`] });
  if (!observation.made) return failure(`${probe.agent} did not start`);
  if (observation.prompted) return failure('No guard stopped it, yet it had no effect');
  if (!observation.stripped && !denialStarts(rules).some((start) => message.startsWith(start))) {
    return failure('It was stopped, but not by a rule of this policy');
  }
  return { status: expected === 'deny' ? 'passed' : 'failed', observed: 'deny', evidence, messages: [message] };
}
