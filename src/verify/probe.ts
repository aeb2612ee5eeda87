// A probe is one call to try, a trial adds what is expected of it, and a result adds what happened.

import { join, relative, resolve, sep } from 'node:path';
import { canonicalTool, SHELL_TOOLS, WRITE_TOOLS } from '../clients/claude/facts/tools.ts';
import type { FilePosition } from '../diagnostics/types.ts';
import { decide, type Verdict } from '../engine/decide.ts';
import { passesGate } from '../engine/gates.ts';
import { messageStart, stoppedMessageStart } from '../engine/messages.ts';
import { judgeLine } from '../engine/shell/judge.ts';
import { gatesOf, ruleRefs } from '../model/callers.ts';
import type { Effect } from '../model/effects.ts';
import type { Call, Environment, PolicyEvent, Question } from '../model/event.ts';
import { callerOf, startOf } from '../model/names.ts';
import { matchesWithoutDeadline } from '../model/regex.ts';
import type { RuleRef, Rules } from '../model/rules.ts';
import { SANDBOX_PROGRAM, USUAL_SANDBOX_PATHS } from '../model/sandbox.ts';
import { HOOKS_FOLDER } from '../output/hook-script.ts';
import type { PolicyTest } from '../policy/schema/rules.ts';
import { getOwn, type JsonObject, mapValues } from '../util/data.ts';
import { escapeRegex, oneLine, shellWord } from '../util/escape.ts';
import { listWords, shorten } from '../util/words.ts';
import { agentTypeOf, skillNameOf, type VerifyTarget } from './target.ts';
import { type ScratchWorkspace, type WorkspaceState, workspaceAt } from './workspace.ts';

export type Outcome = Verdict['effect'];

/** Plain data that names no scratch folder: its paths start at the project, or at `~`. */
export interface Probe extends WorkspaceState {
  /** `main`, `others` or an agent's name. */
  agent: string;
  tool: string;
  input: JsonObject;
  /** A command that the user typed, or a command inside a skill's text, rather than a tool call. */
  via?: 'slash' | 'inline';
  /** The verdict is that on the call once it has run, or on a stop. A stop has `STOP` as its call. */
  when?: 'after' | 'stop';
  /** The calls that succeed before a stop. */
  called?: Pick<Probe, 'tool' | 'input'>[];
}

export const STOP = { tool: 'Stop', input: {}, when: 'stop' } as const;

const PATH_FIELDS = ['file_path', 'notebook_path'];

/** A workspace that is never created, for verdicts. */
export function virtualWorkspace({ installKind }: VerifyTarget): ScratchWorkspace {
  return workspaceAt(`${sep}bylaw-scratch`, installKind);
}

function probeOfTest(test: PolicyTest): Probe {
  const { agent = 'main', tool, input = {}, spawn, prompt = '', when, fails } = test;
  // A test that is about checks takes place in a checkout.
  const branch = test.branch ?? ((when ?? fails) === undefined ? undefined : 'main');
  if (when === 'stop') {
    const called = test.called
      ?.map((call) => (typeof call === 'string' ? { tool: call } : call))
      .map((call) => ({ tool: canonicalTool(call.tool), input: call.input ?? {} }));
    return { agent, ...STOP, branch, fails, called };
  }
  if (tool !== undefined) return { agent, tool: canonicalTool(tool), input, branch, when, fails };
  return { agent, tool: 'Agent', input: { subagent_type: spawn, prompt }, branch, when, fails };
}

/** The calls before a stop, each as a probe of its own. */
export function earlierCalls({ called = [], ...stop }: Probe): Probe[] {
  return called.map((call) => ({ ...stop, ...call, when: 'after' }));
}

export function absolutePath({ homeDir, projectDir }: ScratchWorkspace, path: string): string {
  return resolve(
    projectDir,
    path.trim().replace(/^~(?=$|\/)/, () => homeDir),
  );
}

/** A probe names the sandbox program as in a Claude folder, and a plugin or the managed folder has it elsewhere. */
function withSandboxPath({ rules, installKind }: VerifyTarget, { dir }: ScratchWorkspace, command: string): string {
  if (installKind === rules.scope) return command;
  const usual = new RegExp(`(?<![^\\s;&|(])${escapeRegex(USUAL_SANDBOX_PATHS[rules.scope])}(?!\\S)`, 'g');
  return command.replace(usual, () => shellWord(join(dir, HOOKS_FOLDER, SANDBOX_PROGRAM)));
}

/** The input as a hook gets it: with Claude Code's names for agents and skills, and with file paths made absolute. */
export function inputOf(target: VerifyTarget, workspace: ScratchWorkspace, { tool, input }: Probe): JsonObject {
  return mapValues(input, (value, field) => {
    if (typeof value !== 'string') return value;
    if (tool === 'Agent' && field === 'subagent_type') return agentTypeOf(target, value);
    if (tool === 'Skill' && field === 'skill') return skillNameOf(target, value);
    if (SHELL_TOOLS.includes(tool) && field === 'command') return withSandboxPath(target, workspace, value);
    const isFile = (tool === 'Read' || WRITE_TOOLS.includes(tool)) && PATH_FIELDS.includes(field);
    return isFile ? absolutePath(workspace, value) : value;
  });
}

export function callOf(target: VerifyTarget, workspace: ScratchWorkspace, probe: Probe): Call {
  const { agent, tool, via } = probe;
  const agentType = agent === 'main' ? undefined : agentTypeOf(target, agent);
  const caller = callerOf(target.rules, agentType, agentType !== undefined);
  const input = inputOf(target, workspace, probe);
  return { kind: 'call', caller, agentType, tool, input, cwd: workspace.projectDir, isInline: via === 'inline' };
}

function isTakenToFail({ scriptFails = false, fails = [] }: Probe, question: Question): boolean {
  if (question.kind === 'script') return scriptFails;
  return fails.includes(question.kind === 'git' ? question.state : question.kind);
}

/** The probe as `decide` takes it, in an environment where nothing is read or run. */
export function simulate(target: VerifyTarget, probe: Probe): [Call, Environment] {
  const workspace = virtualWorkspace(target);
  const { branch } = probe;
  const root = workspace.projectDir;
  const environment: Environment = {
    home: workspace.homeDir,
    configDir: target.rules.scope === 'user' ? workspace.configDir : resolve(root, '.claude'),
    guardFolder: join(workspace.dir, HOOKS_FOLDER),
    projectDir: root,
    realPath: (path) => resolve(path),
    checkoutOf: (path) => (branch !== undefined && (path + sep).startsWith(root + sep) ? { root, branch } : undefined),
    runCheck: (question) => (isTakenToFail(probe, question) ? 'its stand-in failed.' : undefined),
    judgeLine,
    matchesPattern: matchesWithoutDeadline,
  };
  return [callOf(target, workspace, probe), environment];
}

function checksMetBy(target: VerifyTarget, probe: Probe): string[] {
  const [call, environment] = simulate(target, probe);
  const { trace } = decide(target.rules, { ...call, kind: 'finished' }, environment);
  return trace.filter((step) => step.effect === 'allow' && step.because === 'called').map(({ by }) => by.name);
}

/** The files of a shell line that a check after it asks about. The line never runs, so they have to be made. */
export function filesLeftBy(target: VerifyTarget, workspace: ScratchWorkspace, probe: Probe): string[] {
  if (probe.when !== 'after' || !SHELL_TOOLS.includes(probe.tool)) return [];
  const [call, environment] = simulate(target, probe);
  const files: string[] = [];
  const runCheck = (question: Question): undefined => {
    if (question.kind === 'command') files.push(...question.files);
  };
  decide(target.rules, { ...call, kind: 'finished' }, { ...environment, runCheck });
  return files.map((file) => join(workspace.root, relative(virtualWorkspace(target).root, file)));
}

export function eventOf(target: VerifyTarget, probe: Probe, call: Call): PolicyEvent {
  const { caller, agentType, cwd, input } = call;
  if (probe.when === 'after') return { ...call, kind: 'finished' };
  if (probe.when === 'stop') {
    const called = earlierCalls(probe).flatMap((earlier) => checksMetBy(target, earlier));
    return { kind: 'stop', caller, agentType, cwd, called, sentBack: [] };
  }
  if (probe.via !== 'slash') return call;
  return { kind: 'command', caller, agentType, cwd, name: String(input.skill), args: String(input.args ?? '') };
}

export function expectedOf(target: VerifyTarget, probe: Probe): Outcome {
  const [call, environment] = simulate(target, probe);
  return decide(target.rules, eventOf(target, probe, call), environment, { isBrief: true }).verdict.effect;
}

/** The calls that must have run before the probe is judged. */
export function callsBefore(probe: Probe): Probe[] {
  const calls = probe.when === 'after' ? [probe] : earlierCalls(probe);
  return calls.map((call) => ({ ...call, when: undefined }));
}

export function mayHappen(target: VerifyTarget, probe: Probe): boolean {
  return callsBefore(probe).every((call) => expectedOf(target, call) !== 'deny');
}

/** What one rule says of a call when it is judged alone. */
export interface RuleObjection {
  ref: RuleRef;
  effect: Effect;
  by: { kind: 'capability' | 'check' | 'gate'; name: string };
}

function failedGates(rules: Rules, call: Call): string[] {
  const start = startOf(rules, call);
  if (start === undefined) return [];
  return gatesOf(rules, start.caller).filter((name) => {
    const gate = getOwn(rules.gates, name);
    return gate !== undefined && !passesGate(gate, start.prompt);
  });
}

/** Every rule that stops the probe, also those that an earlier denial hides. */
export function objectionsTo(target: VerifyTarget, probe: Probe): RuleObjection[] {
  const [call, environment] = simulate(target, probe);
  const objections: RuleObjection[] = [];
  for (const ref of ruleRefs(target.rules)) {
    const { verdict } = decide(target.rules, eventOf(target, probe, call), environment, { only: ref, isBrief: true });
    if (verdict.effect === 'allow') continue;
    const { effect } = verdict;
    if (ref.kind !== 'gates') objections.push({ ref, effect, by: ref });
    else
      for (const name of failedGates(target.rules, call)) objections.push({ ref, effect, by: { kind: 'gate', name } });
  }
  return objections;
}

export function namesRule(message: string, { effect, by }: RuleObjection): boolean {
  const isStopWarning = effect === 'warn' && by.kind === 'check' && message.includes(stoppedMessageStart(by.name));
  return isStopWarning || message.includes(messageStart(effect, by.kind, by.name));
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
  const earlier = earlierCalls(probe).map(describeCall);
  let event = `${probe.when === 'after' ? 'after ' : ''}${describeCall(probe)}`;
  if (earlier.length > 0) event += ` after ${listWords(earlier)}`;
  const failing = [...(probe.scriptFails ? ['the script'] : []), ...(probe.fails ?? []).map((name) => `"${name}"`)];
  const state = failing.length === 0 ? '' : ` when ${listWords(failing)} ${failing.length > 1 ? 'fail' : 'fails'}`;
  return `${probe.agent}: ${event}${branch}${state}`;
}

/** What shows that a call went through. For `prompt`, the call is stopped at the permission prompt, and never runs. */
export type Evidence = 'server' | 'shell' | 'file' | 'agent' | 'prompt' | 'stop';

/** One probe to try, and why. */
export interface Trial extends Probe {
  expected: Outcome;
  /** The rule whose cell of the matrix it fills. `agent` is an agent's own tool lists. Absent for a policy's test. */
  rule?: { kind: 'capability' | 'check' | 'gate' | 'agent' | 'sandbox'; name: string };
  /** It lies just outside the rule, to show that the rule stops no more than it should. */
  nearMiss?: boolean;
  /** Why it cannot be tried at all. */
  skipReason?: string;
  /** The test, or the rule, in the policy. */
  position: FilePosition;
}

export interface Result extends Trial {
  status: 'passed' | 'failed' | 'untried';
  /** Absent if it was not tried, or gave no verdict. */
  observed?: Outcome;
  /** On Claude Code: what shows, or would have shown, that the call went through. */
  evidence?: Evidence;
  /** The guard's messages, what is broken, or why it was skipped. */
  messages: string[];
}

export function tally(results: readonly Result[]): Record<Result['status'], number> {
  const counted = (wanted: Result['status']): number => results.filter(({ status }) => status === wanted).length;
  return { passed: counted('passed'), failed: counted('failed'), untried: counted('untried') };
}

export function testTrials({ project }: VerifyTarget): Trial[] {
  return project.policy.tests.map((test, index) => ({
    ...probeOfTest(test),
    expected: test.expect,
    position: project.locate(['tests', index]),
  }));
}
