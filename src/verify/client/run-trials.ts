import type { Folder } from '../folder.ts';
import type { Probe } from '../probe.ts';
import type { Result, Trial } from '../result.ts';
import { safeCopy, withoutRules } from '../safe-copy.ts';
import { brokenLayers } from '../scripts/run-trials.ts';
import { agentTypeOf, freshFolder, type Subject } from '../subject.ts';
import { gotThrough, judge } from './judge.ts';
import { obstacleTo, probeOf } from './plan.ts';
import { preflight } from './preflight.ts';
import { isBuiltIn } from './props.ts';
import { runProbes } from './session.ts';

/** Starts a phase of so many steps, and gives the function to call after each. */
export type Progress = (phase: string, total: number) => () => void;

export interface ClientRun {
  version: string;
  results: Result[];
}

/** Gives one object for all probes that are the same, so that each is made once. */
function interner(): (probe: Probe) => Probe {
  const known = new Map<string, Probe>();
  return (probe) => {
    const key = JSON.stringify(probe);
    if (!known.has(key)) known.set(key, probe);
    return known.get(key) ?? probe;
  };
}

/** With no rules, the workspace does not matter, and agents differ only if the client itself defines them. */
function controlOf(subject: Subject, { agent, tool, input, via }: Probe): Probe {
  const isOwn = Object.hasOwn(subject.rules.native ?? {}, agent);
  const isDistinct = agent === 'main' || (!isOwn && isBuiltIn(agentTypeOf(subject, agent)));
  return { agent: isDistinct ? agent : 'others', tool, input, via };
}

export async function runOnClient(
  claudeBin: string,
  subject: Subject,
  folder: Folder,
  trials: readonly Trial[],
  progress: Progress,
): Promise<ClientRun> {
  const ruled = { claudeBin, subject, files: safeCopy(subject, folder) };
  const bare = { claudeBin, subject, files: withoutRules(subject, freshFolder(subject)) };
  const version = await preflight(bare);

  const intern = interner();
  const planned = trials.map((trial) => ({
    trial,
    probe: intern(probeOf(trial)),
    obstacle: obstacleTo(subject, trial),
  }));
  const probes = [...new Set(planned.filter(({ obstacle }) => obstacle === undefined).map(({ probe }) => probe))];
  const sightings = await runProbes(ruled, probes, progress('Calls with the policy', probes.length));

  const stopped = [...sightings].filter(([, sighting]) => !gotThrough(sighting));
  const controls = [...new Set(stopped.map(([probe]) => intern(controlOf(subject, probe))))];
  const controlSightings = await runProbes(bare, controls, progress('Controls without it', controls.length));

  const faults = await brokenLayers(subject, folder, trials);
  const results = planned.map(({ trial, probe, obstacle }): Result => {
    const sighting = sightings.get(probe);
    const control = controlSightings.get(intern(controlOf(subject, probe)));
    const result: Result =
      obstacle !== undefined || sighting === undefined
        ? { ...trial, status: 'untried', messages: [obstacle ?? 'The call was not made.'] }
        : { ...trial, ...judge(subject, version, trial, { probe, sighting, control }) };
    const broken = faults.get(trial)?.messages;
    return broken === undefined ? result : { ...result, status: 'failed', messages: [...broken, ...result.messages] };
  });
  return { version, results };
}
