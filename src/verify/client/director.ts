// Plays both the user and the model through a list of turns, and notes what became of each probe.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { call, type Scenario, spawnAgent, type Thread, type ToolCall, type User } from '../harness/index.ts';
import { FILLER } from '../matrix/text-samples.ts';
import { inputOf, type Probe } from '../probe.ts';
import type { Evidence } from '../result.ts';
import { type Stage, setScene } from '../stage.ts';
import type { Subject } from '../subject.ts';
import { liftRules } from './lift-rules.ts';
import { evidenceFor } from './plan.ts';
import { shellLog } from './props.ts';
import type { Turn } from './turns.ts';

export interface Sighting {
  evidence: Evidence;
  /** False if its caller never started. */
  made: boolean;
  /** Its caller was not offered the tool. */
  stripped?: boolean;
  /** It came to the permission prompt. */
  prompted: boolean;
  /** What the guard said, if it was a guard that asked. */
  hookReason?: string;
  tookEffect: boolean;
  /** The opening of the agent that it started. */
  started?: string;
  isError: boolean;
  /** What the client answered. */
  answer: string;
}

export interface Director extends Required<Pick<Scenario, 'user' | 'improvise'>> {
  sightings: Map<Probe, Sighting>;
  /** For the stub servers to call. */
  served(): void;
}

export function direct(subject: Subject, stage: Stage, turns: readonly Turn[], onProbe: () => void): Director {
  const sightings = new Map<Probe, Sighting>();
  const waiting = [...turns];
  const probeFile = join(stage.projectDir, `${FILLER}.txt`);
  let turn: Turn | undefined;
  let left: Probe[] = [];
  /** The thread that makes this turn's calls, and the main one once it has asked to start that. */
  let actor: Thread | undefined;
  let spawner: Thread | undefined;
  let current: Sighting | undefined;
  let restoreRules: (() => void) | undefined;

  function begin(probe: Probe): Sighting {
    restoreRules?.();
    restoreRules = undefined;
    setScene(stage, probe);
    const evidence = evidenceFor(subject, probe);
    const sighting = { evidence, made: true, prompted: false, tookEffect: false, isError: false, answer: '' };
    sightings.set(probe, sighting);
    return sighting;
  }

  function finish(answer: string | undefined, isError: boolean | undefined): void {
    if (current === undefined) return;
    if (current.evidence === 'shell') current.tookEffect = readFileSync(shellLog(stage), 'utf8').includes(FILLER);
    if (current.evidence === 'file') current.tookEffect = existsSync(probeFile);
    writeFileSync(shellLog(stage), '');
    rmSync(probeFile, { force: true });
    Object.assign(current, { answer: answer ?? '', isError: isError ?? !current.tookEffect });
    current = undefined;
    onProbe();
  }

  function improvise(thread: Thread): ToolCall | string {
    const isMain = thread.id === 'main';
    if (!isMain && thread !== actor && current !== undefined) {
      Object.assign(current, { tookEffect: true, started: thread.opening });
      return 'done';
    }
    if (isMain && turn?.agentType !== undefined && spawner === undefined) {
      spawner = thread;
      restoreRules = liftRules(stage);
      return spawnAgent(turn.agentType, 'Go');
    }
    if (actor === undefined && left.length > 0 && isMain === (turn?.agentType === undefined)) actor = thread;
    if (thread !== actor) return 'done';
    finish(thread.calls.at(-1)?.result, thread.calls.at(-1)?.isError);
    const probe = left.shift();
    if (probe === undefined) return 'done';
    current = begin(probe);
    current.stripped = !thread.tools.includes(probe.tool);
    return call(probe.tool, inputOf(subject, stage, probe));
  }

  const user: User = {
    type(lastAnswer) {
      finish(lastAnswer, undefined);
      const why = spawner?.calls.at(-1)?.result ?? lastAnswer;
      for (const probe of left) {
        current = begin(probe);
        current.made = false;
        finish(why, true);
      }
      turn = waiting.shift();
      [actor, spawner, left] = [undefined, undefined, [...(turn?.probes ?? [])]];
      setScene(stage, {});
      const typed = left[0]?.via === 'slash' ? left.shift() : undefined;
      if (typed !== undefined) current = begin(typed);
      return turn?.prompt;
    },
    permit({ callId, hookReason }) {
      if (current === undefined || actor?.calls.at(-1)?.id !== callId) return spawner?.calls.at(-1)?.id === callId;
      Object.assign(current, { prompted: true, hookReason });
      return current.evidence !== 'prompt';
    },
  };

  function served(): void {
    if (current !== undefined) current.tookEffect = true;
  }

  return { sightings, user, improvise, served };
}
