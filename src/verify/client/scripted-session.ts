// Scripts both the user and the model through a list of turns, and records what happens to each probe.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, type Scenario, spawnAgent, type Thread, type ToolCall, type User } from '../harness/index.ts';
import { callsBefore, type Evidence, earlierCalls, filesLeftBy, inputOf, type Probe } from '../probe.ts';
import { PLACEHOLDER } from '../samples.ts';
import type { VerifyTarget } from '../target.ts';
import { disableRules, type ScratchWorkspace, setState } from '../workspace.ts';
import { evidenceFor, type Turn } from './plan.ts';
import { shellLog } from './stubs.ts';

export interface Observation {
  evidence: Evidence;
  /** False if its caller never started. */
  made: boolean;
  /** Its caller was not offered the tool. */
  stripped?: boolean;
  /** It came to the permission prompt. */
  prompted: boolean;
  /** What the guard said, if it was a guard that asked. */
  hookReason?: string;
  /** What its caller's model was sent after it, where a warning arrives. */
  followedBy?: string;
  tookEffect: boolean;
  /** The first prompt of the agent that it started. */
  started?: string;
  isError: boolean;
  /** What Claude Code answered. */
  answer: string;
}

export interface ScriptedSession extends Required<Pick<Scenario, 'user' | 'nextStep'>> {
  observations: Map<Probe, Observation>;
  /** For the stub servers to call. */
  onServerCall(): void;
}

export function scriptSession(
  target: VerifyTarget,
  workspace: ScratchWorkspace,
  turns: readonly Turn[],
  onProbe: () => void,
): ScriptedSession {
  const observations = new Map<Probe, Observation>();
  const waiting = [...turns];
  const probeFile = join(workspace.projectDir, `${PLACEHOLDER}.txt`);
  /** The files that the current probe's calls write. */
  const written: string[] = [];
  let turn: Turn | undefined;
  let left: Probe[] = [];
  /** The thread that makes this turn's calls, and the main one once it has asked to start that. */
  let caller: Thread | undefined;
  let parent: Thread | undefined;
  let current: Observation | undefined;
  /** The calls that must run before the current stop. Undefined once the caller has tried to stop. */
  let beforeStop: Probe[] | undefined;
  /** Whether the current call may get past the permission prompt. */
  let mayRun = false;
  let restoreRules: (() => void) | undefined;

  function begin(probe: Probe): Observation {
    restoreRules?.();
    restoreRules = undefined;
    setState(workspace, probe, filesLeftBy(target, workspace, probe));
    const evidence = evidenceFor(target, probe);
    const observation = { evidence, made: true, prompted: false, tookEffect: false, isError: false, answer: '' };
    observations.set(probe, observation);
    for (const { tool, input } of callsBefore(probe)) {
      if (tool === 'Write') written.push(join(workspace.projectDir, String(input.file_path)));
    }
    mayRun = evidence !== 'prompt' || probe.when === 'after';
    return observation;
  }

  function finish(answer: string | undefined, isError: boolean | undefined): void {
    if (current === undefined) return;
    if (current.evidence === 'shell')
      current.tookEffect = readFileSync(shellLog(workspace), 'utf8').includes(PLACEHOLDER);
    if (current.evidence === 'file') current.tookEffect = existsSync(probeFile);
    writeFileSync(shellLog(workspace), '');
    for (const file of [probeFile, ...written.splice(0)]) rmSync(file, { force: true });
    Object.assign(current, { answer: answer ?? '', isError: isError ?? !current.tookEffect });
    current = undefined;
    onProbe();
  }

  /** A caller that gets another turn after it has said "done" was sent back. */
  function stopStep(thread: Thread, observation: Observation): ToolCall | string {
    if (beforeStop === undefined) {
      observation.tookEffect = false;
      finish(thread.lastSent, true);
      restoreRules = disableRules(workspace, ['checks']);
      return 'done';
    }
    const earlier = beforeStop.shift();
    if (earlier !== undefined) return call(earlier.tool, inputOf(target, workspace, earlier));
    beforeStop = undefined;
    observation.tookEffect = true;
    return 'done';
  }

  function nextStep(thread: Thread): ToolCall | string {
    const isMain = thread.id === 'main';
    if (current?.evidence === 'stop') {
      if (thread === caller) return stopStep(thread, current);
      if (thread === parent) current.followedBy ??= thread.lastSent;
      return 'done';
    }
    if (!isMain && thread !== caller && current !== undefined) {
      Object.assign(current, { tookEffect: true, started: thread.opening });
      return 'done';
    }
    if (isMain && turn?.agentType !== undefined && parent === undefined) {
      parent = thread;
      // So that an agent that nobody may start is tried too. This start is never itself a probe.
      restoreRules?.();
      restoreRules = disableRules(workspace, ['capabilities', 'checks']);
      return spawnAgent(turn.agentType, 'Go');
    }
    if (caller === undefined && left.length > 0 && isMain === (turn?.agentType === undefined)) caller = thread;
    if (thread !== caller) return 'done';
    if (current !== undefined) current.followedBy = thread.calls.at(-1)?.followedBy;
    finish(thread.calls.at(-1)?.result, thread.calls.at(-1)?.isError);
    const probe = left.shift();
    if (probe === undefined) {
      // Otherwise a check at a stop would send the caller back, in a turn that is not about stops.
      restoreRules ??= disableRules(workspace, ['checks']);
      return 'done';
    }
    current = begin(probe);
    if (probe.when === 'stop') {
      beforeStop = earlierCalls(probe);
      return stopStep(thread, current);
    }
    current.stripped = !thread.tools.includes(probe.tool);
    return call(probe.tool, inputOf(target, workspace, probe));
  }

  const user: User = {
    type(lastAnswer) {
      finish(lastAnswer, undefined);
      const why = parent?.calls.at(-1)?.result ?? lastAnswer;
      for (const probe of left) {
        current = begin(probe);
        current.made = false;
        finish(why, true);
      }
      turn = waiting.shift();
      [caller, parent, left] = [undefined, undefined, [...(turn?.probes ?? [])]];
      setState(workspace, {});
      const typed = left[0]?.via === 'slash' ? left.shift() : undefined;
      if (typed !== undefined) current = begin(typed);
      return turn?.prompt;
    },
    permit({ callId, hookReason }) {
      if (current === undefined || caller?.calls.at(-1)?.id !== callId) return parent?.calls.at(-1)?.id === callId;
      if (current.evidence === 'stop') return true;
      Object.assign(current, { prompted: true, hookReason });
      return mayRun;
    },
  };

  function onServerCall(): void {
    if (current !== undefined) current.tookEffect = true;
  }

  return { observations, user, nextStep, onServerCall };
}
