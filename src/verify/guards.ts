// Finds bylaw's guards among a folder's hooks, and runs them as Claude Code would. No other hook is ever run.

import { spawnSync } from 'node:child_process';
import { basename, delimiter, dirname, join } from 'node:path';
import { handlersIn, matcherMatches } from '../clients/claude/facts/hooks.ts';
import { FIND_MANAGED_FOLDER, generatedScript } from '../clients/claude/hooks.ts';
import { TELL_PARENT_SCRIPT } from '../clients/claude/tell-parent.ts';
import { notRunMessageStart } from '../engine/messages.ts';
import { GUARD } from '../install/registered.ts';
import { ruleWords } from '../model/callers.ts';
import { strongest } from '../model/effects.ts';
import type { RuleRef, Rules } from '../model/rules.ts';
import { GUARD_SCRIPT, type InstallKind, isGuardScript } from '../output/hook-script.ts';
import { GUARD_FAILED } from '../output/protocol.ts';
import { errorCode, isObject, type JsonObject, parseJson } from '../util/data.ts';
import { shellQuote } from '../util/escape.ts';
import type { Outcome } from './probe.ts';
import type { ScratchWorkspace } from './workspace.ts';

export interface Registration {
  event: string;
  matcher?: string;
  handler: JsonObject;
  command: string;
  /** The guard's file name. */
  script: string;
}

export interface GuardAnswer {
  script: string;
  effect: Outcome;
  message: string;
  /** It blocked because it failed, not because of a rule. */
  crashed: boolean;
}

/** One hook event in one workspace. */
export interface GuardCall {
  rules: Rules;
  workspace: ScratchWorkspace;
  payload: JsonObject;
}

const DEFAULT_SECONDS = 60;

/** The guards in the value of a `hooks` key, and the hook that passes on their notes. */
export function registeredGuards(installKind: InstallKind, hooks: unknown): Registration[] {
  const found: Registration[] = [];
  for (const { event, matcher, handler } of handlersIn(hooks)) {
    const { type, command } = handler;
    if (type !== 'command' || typeof command !== 'string') continue;
    const script = generatedScript(command, [installKind]);
    if (script !== undefined && (isGuardScript(script) || script === TELL_PARENT_SCRIPT))
      found.push({ event, matcher, handler, command, script });
  }
  return found;
}

/** Those that are sure to run for this call, and can block it. In an agent's file, Stop is SubagentStop. */
export function matchingGuards({ workspace, payload }: GuardCall, hooks: unknown, isInAgent = false): Registration[] {
  const name = String(payload.tool_name ?? payload.command_name ?? payload.agent_type);
  return registeredGuards(workspace.installKind, hooks).filter(({ event, matcher, handler, script }) => {
    if (!isGuardScript(script)) return false;
    // A handler in the background cannot block, and one with a condition of its own may not run.
    if (handler.async === true || handler.asyncRewake === true || handler.if !== undefined) return false;
    const isStop = isInAgent && event === 'Stop' && payload.hook_event_name === 'SubagentStop';
    return (isStop || event === payload.hook_event_name) && matcherMatches(matcher, name);
  });
}

/** Whether a guard's message says that it, or a check's script, could not run. */
function isGuardFailure({ checks }: Rules, message: string): boolean {
  if (message.startsWith(GUARD_FAILED)) return true;
  return Object.values(checks).some(
    ({ run }) => run && message.includes(`: ${notRunMessageStart(basename(run.script))}`),
  );
}

function environmentOf({ installKind, dir, homeDir, projectDir }: ScratchWorkspace): Record<string, string> {
  return {
    PATH: [dirname(process.execPath), process.env.PATH ?? '/usr/bin:/bin'].join(delimiter),
    HOME: homeDir,
    CLAUDE_PROJECT_DIR: projectDir,
    ...(installKind === 'user' && { CLAUDE_CONFIG_DIR: dir }),
    ...(installKind === 'plugin' && { CLAUDE_PLUGIN_ROOT: dir }),
  };
}

function decisionIn(stdout: string): Pick<GuardAnswer, 'effect' | 'message'> | undefined {
  const output = parseJson(stdout);
  if (!isObject(output)) return undefined;
  if (output.decision === 'block') return { effect: 'deny', message: String(output.reason) };
  if (typeof output.systemMessage === 'string') return { effect: 'warn', message: output.systemMessage };
  if (!isObject(output.hookSpecificOutput)) return undefined;
  const { permissionDecision: effect, permissionDecisionReason, additionalContext } = output.hookSpecificOutput;
  const message = [permissionDecisionReason, additionalContext].filter((text) => text !== undefined).join('\n');
  if (effect === 'deny' || effect === 'ask') return { effect, message };
  return effect === undefined && additionalContext !== undefined ? { effect: 'warn', message } : undefined;
}

export function runGuard(
  { rules, workspace, payload }: GuardCall,
  { script, command, handler }: Pick<Registration, 'script' | 'command' | 'handler'>,
): GuardAnswer {
  // The managed command would otherwise run whatever guard this machine has installed.
  const local = command.replace(FIND_MANAGED_FOLDER, () => `d=${shellQuote(workspace.dir)}`);
  const { status, error, stdout, stderr } = spawnSync('/bin/sh', ['-c', local], {
    input: `${JSON.stringify(payload)}\n`,
    cwd: workspace.projectDir,
    env: environmentOf(workspace),
    timeout: Math.ceil(1000 * (typeof handler.timeout === 'number' ? handler.timeout : DEFAULT_SECONDS)),
    killSignal: 'SIGKILL',
    encoding: 'utf8',
  });
  const crash = (message: string): GuardAnswer => ({ script, effect: 'deny', message, crashed: true });
  if (errorCode(error) === 'ETIMEDOUT') return crash('It timed out.');
  if (status === null) return crash(error?.message ?? 'It was killed.');
  const decision = decisionIn(stdout);
  if (decision !== undefined && (status === 0 || decision.effect === 'deny')) {
    return { script, ...decision, crashed: isGuardFailure(rules, decision.message) };
  }
  if (status === 0) return { script, effect: 'allow', message: '', crashed: false };
  return crash(stderr.trim() || `It exited with ${status} and gave no reason.`);
}

/** Has the guard judge one rule and no other. */
export function runGuardOnRule(call: GuardCall, rule: RuleRef): GuardAnswer {
  const script = join(call.workspace.dir, GUARD);
  const command = ['sh', script, ...ruleWords(rule)].map(shellQuote).join(' ');
  return runGuard(call, { script: GUARD_SCRIPT, command, handler: {} });
}

export function strongestEffect(answers: readonly GuardAnswer[]): Outcome {
  return strongest(answers)?.effect ?? 'allow';
}
