// Turns a trial into a call that is safe to make on the real client, or says why there is none.
import { join, sep } from 'node:path';
import { WRITE_TOOLS } from '../../clients/claude/facts/tools.ts';
import { namedSkill } from '../../model/names.ts';
import { getOwn } from '../../util/data.ts';
import { PLAIN_INPUTS } from '../matrix/call-samples.ts';
import { expectedOf, imaginedStage, inputOf, type Probe } from '../probe.ts';
import type { Evidence, Trial } from '../result.ts';
import { type Subject, UNNAMED_SKILL } from '../subject.ts';

export function isMcpTool(tool: string): boolean {
  return /^mcp__.+?__./.test(tool);
}

function isPlain({ tool, input }: Probe): boolean {
  return JSON.stringify(input) === JSON.stringify(getOwn(PLAIN_INPUTS, tool));
}

/** Only calls that can touch nothing but a stub, a stand-in or bylaw's own scratch file are let run. */
export function evidenceFor({ rules }: Subject, probe: Probe): Evidence {
  const { tool, input } = probe;
  if (isMcpTool(tool)) return 'server';
  if (tool === 'Bash' && isPlain(probe)) return 'shell';
  if ((tool === 'Write' || tool === 'Edit') && isPlain(probe)) return 'file';
  // Any further field, such as `isolation`, could start the agent somewhere else.
  if (tool === 'Agent' && Object.keys(input).every((field) => getOwn(PLAIN_INPUTS.Agent ?? {}, field))) return 'agent';
  if (tool !== 'Skill') return 'prompt';
  const isForked = input.skill === UNNAMED_SKILL || getOwn(rules.skills, namedSkill(rules, input.skill) ?? '')?.agent;
  return isForked ? 'agent' : 'prompt';
}

/** A test may leave out fields that the client demands. */
export function probeOf({ agent, tool, input, branch, via, scriptFails }: Trial): Probe {
  const { subagent_type: _optional, ...demanded } = getOwn(PLAIN_INPUTS, tool) ?? {};
  return { agent, tool, input: { ...demanded, ...input }, branch, via, scriptFails };
}

function writeObstacle(subject: Subject, probe: Probe): string | undefined {
  if (!WRITE_TOOLS.includes(probe.tool)) return undefined;
  const stage = imaginedStage(subject);
  const { file_path, notebook_path } = inputOf(subject, stage, probe);
  const paths = [file_path, notebook_path].filter((path) => path !== undefined).map(String);
  if (paths.some((path) => !path.startsWith(stage.homeDir + sep))) return 'It would write outside the scratch folder.';
  // The client refuses to write over a file that it has not read, before any hook sees the call.
  const isInstalled = subject.files.some(({ path }) => paths.includes(join(stage.dir, path)));
  return isInstalled ? 'It would write over a file of the configuration that is being tried.' : undefined;
}

export function obstacleTo(subject: Subject, trial: Trial): string | undefined {
  if (trial.obstacle !== undefined) return trial.obstacle;
  const { tool, input, rule, branch } = trial;
  const probe = probeOf(trial);
  const unwritable = writeObstacle(subject, probe);
  if (unwritable !== undefined) return unwritable;
  if (!isMcpTool(tool) && getOwn(PLAIN_INPUTS, tool) === undefined && Object.keys(input).length > 0) {
    return `A call of ${tool} with input from the policy is not known to be harmless.`;
  }
  const expected = expectedOf(subject, probe);
  if (expected !== expectedOf(subject, trial))
    return 'The client demands input that the test leaves out, and the verdict depends on it.';
  const needsScript =
    rule === undefined && branch !== undefined && expected !== expectedOf(subject, { ...probe, scriptFails: true });
  return needsScript ? "The verdict depends on a check's script, which verify does not run." : undefined;
}
