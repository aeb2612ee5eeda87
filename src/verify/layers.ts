// Tries a call on each layer by itself, without Claude Code, so that a layer that works cannot hide a broken one.
// What to expect comes from `decide` alone, never from the generator's plan: a call that a rule stops must be stopped
// by the session's hook, and again by the agent's own file.

import { hookSwitchesIn } from '../clients/claude/facts/hook-switches.ts';
import { allows, disallows } from '../clients/claude/facts/tools.ts';
import { type DefinitionFile, type Folder, folderAt, readAgents, readSettings } from '../clients/claude/folder.ts';
import { nativeLists } from '../model/build.ts';
import { isOffered } from '../model/callers.ts';
import type { PolicyEvent } from '../model/event.ts';
import { executableFile, type OutputFile } from '../output/file.ts';
import { GUARD_SCRIPT } from '../output/hook-script.ts';
import { groupBy, type JsonObject, unique } from '../util/data.ts';
import { listWords } from '../util/words.ts';
import {
  type GuardAnswer,
  type GuardCall,
  matchingGuards,
  runGuard,
  runGuardOnRule,
  strongestEffect,
} from './guards.ts';
import {
  callOf,
  earlierCalls,
  eventOf,
  expectedOf,
  filesLeftBy,
  namesRule,
  type Outcome,
  objectionsTo,
  type Probe,
  type Result,
  type RuleObjection,
  type Trial,
} from './probe.ts';
import { safeCopy } from './safe-copy.ts';
import { withStandIns } from './stand-ins.ts';
import { hooksFileOf, isOwnAgent, type VerifyTarget } from './target.ts';
import { disableRules, type ScratchWorkspace, setState, withWorkspace } from './workspace.ts';

/** A copy of a folder's layers in a workspace. */
interface Layers {
  target: VerifyTarget;
  workspace: ScratchWorkspace;
  /** The `hooks` of the session's file, if Claude Code reads it. */
  sessionHooks: unknown;
  /** Whether Claude Code runs the hooks in an agent's file. */
  runsAgentHooks: boolean;
  /** Why no hook of the session's runs. It is reported in place of the errors that follow from it. */
  disabledBecause: string | undefined;
  /** By name. Of several files with one name, Claude Code loads any one. */
  agents: Map<string, DefinitionFile[]>;
  /** Checks have their real scripts, whose answer is not known beforehand. */
  hasRealScripts: boolean;
}

interface LayersRun {
  /** Of all layers together. */
  effect: Outcome;
  /** From the layers that objected. */
  messages: string[];
  /** One for each layer that is broken. */
  errors: string[];
}

function readLayers(
  target: VerifyTarget,
  folder: Folder,
  workspace: ScratchWorkspace,
  hasRealScripts: boolean,
): Layers {
  const { path, data, problem } = readSettings(folder, hooksFileOf(target.installKind));
  const [hookSwitch] = hookSwitchesIn(data, target.installKind === 'user' ? 'user' : 'project');
  const hasHooksOff = problem === undefined && hookSwitch !== undefined;
  let disabledBecause: string | undefined;
  if (problem !== undefined) disabledBecause = `Claude Code ignores ${path}, because ${problem}.`;
  if (hasHooksOff) disabledBecause = `${path} has ${hookSwitch.path.join('.')}, so no guard runs.`;
  return {
    target,
    workspace,
    sessionHooks: disabledBecause === undefined ? data.hooks : undefined,
    runsAgentHooks: (target.installKind === 'user' || target.installKind === 'project') && !hasHooksOff,
    disabledBecause,
    agents: groupBy(readAgents(folderAt(workspace.dir)), ({ name }) => name),
    hasRealScripts,
  };
}

function payloadOf(event: PolicyEvent): JsonObject {
  const { agentType, cwd } = event;
  const common = { session_id: 'bylaw-test', cwd, permission_mode: 'default' };
  const caller = agentType === undefined ? {} : { agent_id: 'bylaw-test', agent_type: agentType };
  switch (event.kind) {
    case 'command':
      return { ...common, hook_event_name: 'UserPromptExpansion', command_name: event.name, command_args: event.args };
    case 'call': {
      const hook_event_name = event.isInline ? 'PreSkillShellCommand' : 'PreToolUse';
      return { ...common, ...caller, hook_event_name, tool_name: event.tool, tool_input: event.input };
    }
    case 'finished': {
      const call = { tool_name: event.tool, tool_input: event.input, tool_response: {} };
      return { ...common, ...caller, hook_event_name: 'PostToolUse', ...call };
    }
    case 'stop': {
      const hook_event_name = agentType === undefined ? 'Stop' : 'SubagentStop';
      return { ...common, ...caller, hook_event_name, stop_hook_active: false };
    }
  }
}

/** Puts the workspace in the probe's state, and tells the session's guard of the calls that came before. */
function prepareCall({ target, workspace, sessionHooks }: Layers, probe: Probe): GuardCall {
  const guardCall = (made: Probe): GuardCall => {
    const payload = payloadOf(eventOf(target, made, callOf(target, workspace, made)));
    return { rules: target.rules, workspace, payload };
  };
  setState(workspace, probe, filesLeftBy(target, workspace, probe));
  for (const earlier of earlierCalls(probe).map(guardCall)) {
    for (const guard of matchingGuards(earlier, sessionHooks)) runGuard(earlier, guard);
  }
  return guardCall(probe);
}

/** Which of the file's lists takes the tool away. */
export function listAgainst({ frontmatter }: DefinitionFile, tool: string): string | undefined {
  const { tools, disallowed } = nativeLists(frontmatter);
  if (disallows(disallowed, tool)) return 'disallowedTools';
  return allows(tools, tool) ? undefined : 'tools';
}

/** What the hooks may answer: two outcomes if a real script decides. They know nothing of an agent's tool lists. */
function expectedOfHooks({ target, hasRealScripts }: Layers, probe: Probe): Outcome[] {
  const withoutLists = { ...target, rules: { ...target.rules, native: undefined } };
  const scriptResults = hasRealScripts && probe.branch !== undefined ? [false, true] : [probe.scriptFails];
  return scriptResults.map((scriptFails) => expectedOf(withoutLists, { ...probe, scriptFails }));
}

function crashError({ script, message }: GuardAnswer): string {
  return `${script} failed instead of deciding: ${message}`;
}

/** What is wrong with the answers of the guards that one file registers. */
function hookErrors(path: string, answers: readonly GuardAnswer[], expected: readonly Outcome[]): string[] {
  if (answers.length === 0) {
    const mustRun = expected.some((effect) => effect !== 'allow');
    return mustRun ? [`${GUARD_SCRIPT} is not registered for this call in ${path}.`] : [];
  }
  const crashed = answers.filter((answer) => answer.crashed);
  if (crashed.length > 0) return crashed.map(crashError);
  const effect = strongestEffect(answers);
  if (expected.includes(effect)) return [];
  const scripts = unique(answers.filter((answer) => answer.effect === effect).map(({ script }) => script));
  return [
    `${listWords(scripts)} ${scripts.length > 1 ? 'answer' : 'answers'} ${effect}, but the policy says ${expected[0]}.`,
  ];
}

/** The guard stops at the first rule that denies, so each rule that no message names is judged alone. */
function hiddenRuleErrors(
  call: GuardCall,
  objections: readonly RuleObjection[],
  messages: readonly string[],
): string[] {
  const errors: string[] = [];
  for (const objection of objections) {
    if (messages.some((message) => namesRule(message, objection))) continue;
    const answer = runGuardOnRule(call, objection.ref);
    const { effect, by } = objection;
    if (answer.crashed) errors.push(crashError(answer));
    else if (answer.effect !== effect || !namesRule(answer.message, objection)) {
      errors.push(`The ${by.kind} "${by.name}" should ${effect} this call, and does not when it is judged alone.`);
    }
  }
  return errors;
}

function runHooks(layers: Layers, probe: Probe, agentFiles: readonly DefinitionFile[]): LayersRun {
  const { target, disabledBecause } = layers;
  const call = prepareCall(layers, probe);
  const expected = expectedOfHooks(layers, probe);
  const objections = objectionsTo(target, probe);
  // Claude Code runs equal commands once.
  const answers = new Map<string, GuardAnswer>();
  const answersOf = (hooks: unknown, isInAgent?: boolean): GuardAnswer[] =>
    matchingGuards(call, hooks, isInAgent).map((guard) => {
      const answer = answers.get(guard.command) ?? runGuard(call, guard);
      answers.set(guard.command, answer);
      return answer;
    });

  let errors = hookErrors(hooksFileOf(target.installKind), answersOf(layers.sessionHooks), expected);
  for (const file of layers.runsAgentHooks ? agentFiles : []) {
    const own = answersOf(file.frontmatter.hooks, true);
    // An agent without the tool starts nobody, so its file needs no hook for a gate.
    const isOnlyGated = objections.length > 0 && objections.every(({ by }) => by.kind === 'gate');
    if (own.length === 0 && isOnlyGated && listAgainst(file, probe.tool) !== undefined) continue;
    errors.push(...hookErrors(file.path, own, expected));
  }
  const all = [...answers.values()];
  const messages = all.filter(({ crashed, message }) => !crashed && message !== '').map(({ message }) => message);
  if (errors.length === 0) errors = hiddenRuleErrors(call, objections, messages);
  else if (disabledBecause !== undefined) errors = [disabledBecause];
  return { effect: strongestEffect(all), messages, errors: unique(errors) };
}

function runLayers(layers: Layers, probe: Probe): LayersRun {
  const { target, workspace } = layers;
  const { caller, tool } = callOf(target, workspace, probe);
  if (!isOwnAgent(target, caller)) return runHooks(layers, probe, []);
  const files = layers.agents.get(caller) ?? [];
  const run = runHooks(layers, probe, files);
  if (files.length === 0) return { ...run, errors: [...run.errors, `No file defines the agent ${caller}.`] };

  // The lists apply only to a call of the model's, before it runs.
  if (probe.via === undefined && probe.when === undefined) {
    for (const file of files) {
      const list = listAgainst(file, tool);
      if (list !== undefined) run.messages.push(`"${list}" in ${file.path} takes ${tool} away.`);
      else if (!isOffered(target.rules, caller, tool)) run.errors.push(`${file.path} does not take ${tool} away.`);
    }
    if (files.every((file) => listAgainst(file, tool) !== undefined)) run.effect = 'deny';
  }
  if (files.length > 1 && run.errors.length > 0) {
    const paths = listWords(files.map(({ path }) => path));
    run.errors.push(
      `${paths} have the same name, ${caller}, and Claude Code loads only one. Rename or remove the copy.`,
    );
  }
  return run;
}

function enforcingFiles({ installKind }: VerifyTarget, folder: Folder): OutputFile[] {
  const files: OutputFile[] = [];
  for (const path of [hooksFileOf(installKind), ...folder.list('hooks'), ...folder.list('agents')]) {
    const content = folder.read(path);
    if (content !== undefined) files.push(executableFile(path, content));
  }
  return withStandIns(files);
}

/** Runs the policy's tests on a copy of the folder. A test with a branch runs the checks' real scripts. */
export function runTests(target: VerifyTarget, folder: Folder, trials: readonly Trial[]): Promise<Result[]> {
  return withWorkspace(target.installKind, enforcingFiles(target, folder), (workspace) => {
    const layers = readLayers(target, folder, workspace, true);
    return trials.map((trial): Result => {
      const restoreChecks = trial.branch === undefined ? disableRules(workspace, ['checks']) : undefined;
      const { effect, messages, errors } = runLayers(layers, trial);
      restoreChecks?.();
      const status = effect === trial.expected && errors.length === 0 ? 'passed' : 'failed';
      return { ...trial, status, observed: effect, messages: [...errors, ...messages] };
    });
  });
}

/** Runs `use` on a safe copy of the folder, in which checks have stub scripts. */
function withSafeLayers<Value>(target: VerifyTarget, folder: Folder, use: (layers: Layers) => Value): Promise<Value> {
  return withWorkspace(target.installKind, safeCopy(target, folder), (workspace) =>
    use(readLayers(target, folder, workspace, false)),
  );
}

/** A failed result for each trial that shows a broken layer. */
export function findBrokenLayers(
  target: VerifyTarget,
  folder: Folder,
  trials: readonly Trial[],
): Promise<Map<Trial, Result>> {
  return withSafeLayers(target, folder, (layers) => {
    const broken = new Map<Trial, Result>();
    for (const trial of trials.filter(({ skipReason }) => skipReason === undefined)) {
      const { effect, errors } = runLayers(layers, trial);
      // The same command inside a skill's text has an event, and so a registration, of its own.
      if (errors.length === 0 && trial.tool === 'Bash' && trial.when === undefined) {
        const inline = runLayers(layers, { ...trial, via: 'inline' });
        errors.push(...inline.errors.map((error) => `As a skill's inline command: ${error}`));
      }
      if (errors.length > 0) broken.set(trial, { ...trial, status: 'failed', observed: effect, messages: errors });
    }
    return broken;
  });
}

/** Fails each passed result whose own rule does not stop the call, which another rule or a tool list stopped first. */
export function checkHiddenRules(target: VerifyTarget, folder: Folder, results: readonly Result[]): Promise<Result[]> {
  return withSafeLayers(target, folder, (layers) =>
    results.map((result): Result => {
      const { rule, status, messages } = result;
      if (status !== 'passed' || rule === undefined) return result;
      const own = objectionsTo(target, result).filter(({ by }) => by.kind === rule.kind && by.name === rule.name);
      const errors = hiddenRuleErrors(prepareCall(layers, result), own, messages);
      return errors.length === 0 ? result : { ...result, status: 'failed', messages: [...errors, ...messages] };
    }),
  );
}
