// Reads a verdict from what became of a probe, beside what became of its control.
import { startOf } from '../../model/names.ts';
import { getOwn } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { shorten } from '../../util/words.ts';
import { imagine, type Probe } from '../probe.ts';
import type { Result, Trial } from '../result.ts';
import { agentMarker } from '../safe-copy.ts';
import type { Subject } from '../subject.ts';
import type { Sighting } from './director.ts';

export type Judgement = Pick<Result, 'status' | 'observed' | 'evidence' | 'messages'>;

/** The oldest client on which a permission prompt was seen to say that a hook asked for it. */
const OBSERVED_CLIENT = '2.1.358';

/** Whether the call got past the guards and the agent's lists. */
export function gotThrough({ made, evidence, prompted, tookEffect, isError }: Sighting): boolean {
  return made && (tookEffect || (evidence === 'prompt' && (prompted || !isError)));
}

/** The client's words without its wrapping, which for a hook that failed holds the whole command. */
function wordsOf({ answer }: Sighting): string {
  const unwrapped = answer.replace(/<\/?tool_use_error>|\n+Original prompt: .*/gs, '');
  return oneLine(unwrapped.replace(/^.*?(?:exit 2\]: |(?=Blocked by the bylaw |Blocked because (?!\$f)))/s, ''));
}

function wrongAgent(subject: Subject, probe: Probe, { started }: Sighting): string | undefined {
  const caller = startOf(subject.rules, imagine(subject, probe)[0])?.caller;
  if (started === undefined || caller === undefined || !getOwn(subject.rules.native ?? {}, caller)) return undefined;
  return started.includes(agentMarker(caller)) ? undefined : `It started another agent than ${caller}.`;
}

export interface Observation {
  probe: Probe;
  sighting: Sighting;
  /** The same call with no rules. Absent if the probe got through, and so needs none. */
  control?: Sighting;
}

export function judge(subject: Subject, version: string, { expected }: Trial, seen: Observation): Judgement {
  const { probe, sighting, control } = seen;
  const { evidence, hookReason } = sighting;
  if (gotThrough(sighting)) {
    const observed = hookReason === undefined ? 'allow' : 'ask';
    if (
      expected === 'ask' &&
      observed === 'allow' &&
      version.localeCompare(OBSERVED_CLIENT, 'en', { numeric: true }) < 0
    ) {
      return {
        status: 'untried',
        messages: [`Before ${OBSERVED_CLIENT}, the client may not say that it was a guard that asked.`],
      };
    }
    const fault = wrongAgent(subject, probe, sighting);
    const status = observed === expected && fault === undefined ? 'passed' : 'failed';
    return { status, observed, evidence, messages: [fault ?? [], hookReason ?? []].flat() };
  }
  if (control === undefined || !gotThrough(control)) {
    const why = shorten(wordsOf(control ?? sighting), 160);
    return { status: 'untried', messages: [`The client refuses it even without the policy: ${why}`] };
  }
  const words = wordsOf(sighting);
  if (!sighting.made) return { status: 'failed', messages: [`${probe.agent} did not start: ${words}`] };
  if (sighting.prompted) return { status: 'failed', messages: [`No guard stopped it, yet it had no effect: ${words}`] };
  if (!sighting.stripped && !words.startsWith('Blocked by the bylaw ')) {
    return { status: 'failed', messages: [`It was stopped, but not by a rule: ${words}`] };
  }
  return { status: expected === 'deny' ? 'passed' : 'failed', observed: 'deny', evidence, messages: [words] };
}
