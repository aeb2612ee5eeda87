// Runs trials on Claude Code: once with the policy, and again without it for each call that was stopped.
import type { Folder } from '../../clients/claude/folder.ts';
import { GUARD } from '../../install/registered.ts';
import { checkHiddenRules, findBrokenLayers } from '../layers.ts';
import type { Probe, Result, Trial } from '../probe.ts';
import { safeCopy, withoutRules } from '../safe-copy.ts';
import { duplicatedAgents, enforcesDifferently } from '../suspects.ts';
import { agentTypeOf, isOwnAgent, type VerifyTarget } from '../target.ts';
import { gotThrough, judge } from './judge.ts';
import { probeOf, skipReasonOf } from './plan.ts';
import { preflight, runProbes } from './session.ts';
import { isBuiltIn } from './stubs.ts';

/** Starts a phase of so many steps, and gives the function to call after each. */
export type Progress = (phase: string, total: number) => () => void;

export interface ClientRun {
  version: string;
  results: Result[];
}

/** Gives one object for all probes that are the same, so that each is made once. */
function probeDeduplicator(): (probe: Probe) => Probe {
  const known = new Map<string, Probe>();
  return (probe) => {
    const key = JSON.stringify(probe);
    if (!known.has(key)) known.set(key, probe);
    return known.get(key) ?? probe;
  };
}

/** With no rules, the workspace does not matter, and agents differ only if Claude Code itself defines them. */
function controlOf(target: VerifyTarget, { agent, tool, input, via, when }: Probe): Probe {
  const isOwn = isOwnAgent(target, agent);
  const isDistinct = agent === 'main' || (!isOwn && isBuiltIn(agentTypeOf(target, agent)));
  return { agent: isDistinct ? agent : 'others', tool, input, via, when };
}

export async function runOnClient(
  claudeBin: string,
  target: VerifyTarget,
  folder: Folder,
  trials: readonly Trial[],
  progress: Progress,
): Promise<ClientRun> {
  const withPolicy = { claudeBin, target, files: safeCopy(target, folder) };
  const withoutPolicy = { claudeBin, target, files: withoutRules(target) };
  const version = await preflight(withoutPolicy);

  const shared = probeDeduplicator();
  const planned = trials.map((trial) => ({
    trial,
    probe: shared(probeOf(trial)),
    skipReason: skipReasonOf(target, trial),
  }));
  const probes = [...new Set(planned.filter(({ skipReason }) => skipReason === undefined).map(({ probe }) => probe))];
  const observations = await runProbes(withPolicy, probes, progress('Calls with the policy', probes.length));

  const stopped = [...observations].filter(([, observation]) => !gotThrough(observation));
  const controls = [...new Set(stopped.map(([probe]) => shared(controlOf(target, probe))))];
  const controlObservations = await runProbes(
    withoutPolicy,
    controls,
    progress('Controls without it', controls.length),
  );

  // Claude Code shows only what all layers do together. Where they may differ, each is tried by itself too.
  const duplicated = duplicatedAgents(target, folder);
  const suspects = enforcesDifferently(target, folder)
    ? trials
    : trials.filter(({ agent }) => duplicated.includes(agent));
  const failures = await findBrokenLayers(target, folder, suspects);
  const results = planned.map(({ trial, probe, skipReason }): Result => {
    const observation = observations.get(probe);
    const control = controlObservations.get(shared(controlOf(target, probe)));
    const result: Result =
      skipReason !== undefined || observation === undefined
        ? { ...trial, status: 'untried', messages: [skipReason ?? 'The call was not made.'] }
        : { ...trial, ...judge(target, version, trial, { probe, observation, control }) };
    const broken = failures.get(trial)?.messages;
    return broken === undefined ? result : { ...result, status: 'failed', messages: [...broken, ...result.messages] };
  });
  // Release 0.1.0 registers one script for each rule, so no rule hides another there.
  const hasOneGuard = folder.read(GUARD) !== undefined;
  return { version, results: hasOneGuard ? await checkHiddenRules(target, folder, results) : results };
}
