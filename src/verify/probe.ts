// One call to try, and what `decide` says of it.
import { resolve, sep } from 'node:path';
import { canonicalTool, WRITE_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Verdict } from '../engine/decide.ts';
import { decide } from '../engine/decide.ts';
import { judgeLine } from '../engine/shell/judge.ts';
import type { Call, Environment, PolicyEvent } from '../model/event.ts';
import { callerOf } from '../model/names.ts';
import type { PolicyTest } from '../policy/schema/rules.ts';
import { type JsonObject, mapValues } from '../util/data.ts';
import { oneLine } from '../util/escape.ts';
import { shorten } from '../util/words.ts';
import { type Scene, type Stage, stageAt } from './stage.ts';
import { agentTypeOf, type Subject, skillNameOf } from './subject.ts';

export type Outcome = Verdict['effect'];

/** Plain data that names no scratch folder: its paths start at the project, or at `~`. */
export interface Probe extends Scene {
  /** `main`, `others` or an agent's name. */
  agent: string;
  tool: string;
  input: JsonObject;
  /** A command that the user typed, or a command inside a skill's text, rather than a tool call. */
  via?: 'slash' | 'inline';
}

const PATH_FIELDS = ['file_path', 'notebook_path'];

/** A stage that is never created, for verdicts. */
export function imaginedStage({ home }: Subject): Stage {
  return stageAt(`${sep}bylaw-scratch`, home);
}

export function probeOfTest({ agent = 'main', tool, input = {}, spawn, prompt = '', branch }: PolicyTest): Probe {
  if (tool !== undefined) return { agent, tool: canonicalTool(tool), input, branch };
  return { agent, tool: 'Agent', input: { subagent_type: spawn, prompt }, branch };
}

function absolutePath({ homeDir, projectDir }: Stage, path: string): string {
  return resolve(
    projectDir,
    path.trim().replace(/^~(?=$|\/)/, () => homeDir),
  );
}

/** The input as a hook gets it: with the client's names for agents and skills, and with file paths made absolute. */
export function inputOf(subject: Subject, stage: Stage, { tool, input }: Probe): JsonObject {
  return mapValues(input, (value, field) => {
    if (typeof value !== 'string') return value;
    if (tool === 'Agent' && field === 'subagent_type') return agentTypeOf(subject, value);
    if (tool === 'Skill' && field === 'skill') return skillNameOf(subject, value);
    const isFile = (tool === 'Read' || WRITE_TOOLS.includes(tool)) && PATH_FIELDS.includes(field);
    return isFile ? absolutePath(stage, value) : value;
  });
}

export function callOf(subject: Subject, stage: Stage, probe: Probe): Call {
  const { agent, tool, via } = probe;
  const agentType = agent === 'main' ? undefined : agentTypeOf(subject, agent);
  const caller = callerOf(subject.rules, agentType, agentType !== undefined);
  const input = inputOf(subject, stage, probe);
  return { kind: 'call', caller, agentType, tool, input, cwd: stage.projectDir, isInline: via === 'inline' };
}

/** The probe as `decide` takes it, in an environment where nothing is read or run. */
export function imagine(subject: Subject, probe: Probe): [Call, Environment] {
  const stage = imaginedStage(subject);
  const { branch, scriptFails } = probe;
  const root = stage.projectDir;
  const environment: Environment = {
    home: stage.homeDir,
    configDir: subject.rules.scope === 'user' ? stage.configDir : resolve(root, '.claude'),
    projectDir: root,
    realPath: (path) => resolve(path),
    checkoutOf: (path) => (branch !== undefined && (path + sep).startsWith(root + sep) ? { root, branch } : undefined),
    runCheck: () => (scriptFails ? 'its script failed.' : undefined),
    judgeLine,
  };
  return [callOf(subject, stage, probe), environment];
}

export function eventOf({ via }: Probe, call: Call): PolicyEvent {
  if (via !== 'slash') return call;
  const { caller, agentType, cwd, input } = call;
  return { kind: 'command', caller, agentType, cwd, name: String(input.skill), args: String(input.args ?? '') };
}

export function expectedOf(subject: Subject, probe: Probe): Outcome {
  const [call, environment] = imagine(subject, probe);
  return decide(subject.rules, eventOf(probe, call), environment, { isBrief: true }).verdict.effect;
}

function describeCall({ tool, input, via }: Probe): string {
  const quoted = (value: unknown): string => JSON.stringify(shorten(oneLine(String(value ?? '')), 60));
  if (via === 'slash') return `/${input.skill} ${quoted(input.args)}`;
  if (tool === 'Skill') return `Skill ${input.skill} ${quoted(input.args)}`;
  if (tool === 'Agent') return `Agent ${input.subagent_type ?? '(no type)'} ${quoted(input.prompt)}`;
  const argument = input.command ?? input.file_path ?? input.notebook_path ?? input.path ?? input.url;
  if (argument !== undefined) return `${tool} ${quoted(argument)}`;
  return Object.keys(input).length === 0 ? tool : `${tool} ${shorten(JSON.stringify(input), 60)}`;
}

/** Such as `dev: Write "src/a.ts" on branch main`. */
export function describeProbe(probe: Probe): string {
  const branch = probe.branch === undefined ? '' : ` on branch ${probe.branch}`;
  return `${probe.agent}: ${describeCall(probe)}${branch}${probe.scriptFails ? ' when the script fails' : ''}`;
}
