// Turns trials into calls that are safe to make on Claude Code, and groups them into turns.
import { join, sep } from 'node:path';
import { WRITE_TOOLS } from '../../clients/claude/facts/tools.ts';
import { namedSkill } from '../../model/names.ts';
import { getOwn, groupBy } from '../../util/data.ts';
import {
  callsBefore,
  type Evidence,
  expectedOf,
  inputOf,
  mayHappen,
  type Probe,
  type Trial,
  virtualWorkspace,
} from '../probe.ts';
import { PLAIN_INPUTS } from '../samples.ts';
import { agentTypeOf, skillNameOf, UNNAMED_SKILL, type VerifyTarget } from '../target.ts';

export function isMcpTool(tool: string): boolean {
  return /^mcp__.+?__./.test(tool);
}

function isPlain({ tool, input }: Probe): boolean {
  return JSON.stringify(input) === JSON.stringify(getOwn(PLAIN_INPUTS, tool));
}

/** Only calls that can touch nothing but a stub or bylaw's own scratch file may run. */
export function evidenceFor({ rules }: VerifyTarget, probe: Probe): Evidence {
  const { tool, input } = probe;
  if (probe.when === 'stop') return 'stop';
  if (isMcpTool(tool)) return 'server';
  if (tool === 'Bash' && isPlain(probe)) return 'shell';
  if ((tool === 'Write' || tool === 'Edit') && isPlain(probe)) return 'file';
  // Any further field, such as `isolation`, could start the agent somewhere else.
  if (tool === 'Agent' && Object.keys(input).every((field) => getOwn(PLAIN_INPUTS.Agent ?? {}, field))) return 'agent';
  if (tool !== 'Skill') return 'prompt';
  const isForked = input.skill === UNNAMED_SKILL || getOwn(rules.skills, namedSkill(rules, input.skill) ?? '')?.agent;
  return isForked ? 'agent' : 'prompt';
}

/** A test may leave out fields that Claude Code requires. */
function withRequiredInput({ tool, input }: Pick<Probe, 'tool' | 'input'>): Pick<Probe, 'tool' | 'input'> {
  const { subagent_type: _optional, ...required } = getOwn(PLAIN_INPUTS, tool) ?? {};
  return { tool, input: { ...required, ...input } };
}

export function probeOf(trial: Trial): Probe {
  const { agent, branch, via, scriptFails, fails, when, called } = trial;
  return {
    agent,
    ...withRequiredInput(trial),
    branch,
    via,
    scriptFails,
    fails,
    when,
    called: called?.map(withRequiredInput),
  };
}

/** Whether a call may really run, so that a check after it can be tried. The stub shell only logs a command. */
function isHarmless(target: VerifyTarget, call: Probe): boolean {
  if (evidenceFor(target, call) !== 'prompt') return true;
  if (call.tool === 'Bash') return Object.keys(call.input).every((field) => field === 'command');
  return call.tool === 'Write' && /^\w[\w.-]*(\/\w[\w.-]*)*$/.test(String(call.input.file_path));
}

function laterSkipReason(target: VerifyTarget, probe: Probe): string | undefined {
  if (!mayHappen(target, probe)) return 'The policy denies the call that would have to run first.';
  if (!callsBefore(probe).every((call) => isHarmless(target, call))) {
    return 'A call would have to run first that is not known to be harmless. "bylaw test" can try it.';
  }
  const isForUser = probe.when === 'stop' && probe.agent === 'main' && expectedOf(target, probe) === 'warn';
  return isForUser ? 'The warning goes to the user, and to no model.' : undefined;
}

function writeSkipReason(target: VerifyTarget, probe: Probe): string | undefined {
  if (!WRITE_TOOLS.includes(probe.tool)) return undefined;
  const workspace = virtualWorkspace(target);
  const { file_path, notebook_path } = inputOf(target, workspace, probe);
  const paths = [file_path, notebook_path].filter((path) => path !== undefined).map(String);
  if (paths.some((path) => !path.startsWith(workspace.homeDir + sep)))
    return 'It would write outside the scratch folder.';
  // Claude Code refuses to write over a file that it has not read, before any hook sees the call.
  const isInstalled = target.files.some(({ path }) => paths.includes(join(workspace.dir, path)));
  return isInstalled ? 'It would write over a file of the configuration that is being tried.' : undefined;
}

export function skipReasonOf(target: VerifyTarget, trial: Trial): string | undefined {
  if (trial.skipReason !== undefined) return trial.skipReason;
  const { tool, input, rule, branch } = trial;
  const probe = probeOf(trial);
  const unsafe = writeSkipReason(target, probe) ?? laterSkipReason(target, probe);
  if (unsafe !== undefined) return unsafe;
  if (!isMcpTool(tool) && getOwn(PLAIN_INPUTS, tool) === undefined && Object.keys(input).length > 0) {
    return `A call of ${tool} with input from the policy is not known to be harmless.`;
  }
  const expected = expectedOf(target, probe);
  if (expected !== expectedOf(target, trial))
    return 'Claude Code requires input that the test leaves out, and the verdict depends on it.';
  const needsScript =
    rule === undefined && branch !== undefined && expected !== expectedOf(target, { ...probe, scriptFails: true });
  return needsScript ? "The verdict depends on a check's script, which verify does not run." : undefined;
}

export interface Turn {
  prompt: string;
  probes: Probe[];
  /** Claude Code's name for the subagent that makes the calls. Absent for the main session and for a typed probe. */
  agentType?: string;
}

/** Keeps each conversation, and so each request, small. */
const MAX_IN_TURN = 50;

function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}

export function turnsFor(target: VerifyTarget, probes: readonly Probe[]): Turn[] {
  const typed = probes
    .filter(({ via }) => via === 'slash')
    .map((probe) => ({
      prompt: `/${skillNameOf(target, String(probe.input.skill))} ${probe.input.args}`,
      probes: [probe],
    }));
  const calls = probes.filter(({ via }) => via !== 'slash');
  const called = [...groupBy(calls, ({ agent }) => agent)].flatMap(([agent, made]) => {
    const agentType = agent === 'main' ? undefined : agentTypeOf(target, agent);
    const stops = made.filter(({ when }) => when === 'stop').map((stop) => [stop]);
    const inTurns = chunks(
      made.filter(({ when }) => when !== 'stop'),
      MAX_IN_TURN,
    );
    return [...inTurns, ...stops].map((some) => ({ prompt: 'Go', agentType, probes: some }));
  });
  return [...called, ...typed];
}
