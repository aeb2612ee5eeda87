// Runs one payload through the guards of an installed folder, as the client would, but without a client.
import { spawnSync } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { matcherMatches } from '../../clients/claude/facts/hooks.ts';
import type { InstallKind } from '../../output/hook-script.ts';
import { errorCode, isObject, type JsonObject } from '../../util/data.ts';
import { type Definition, folderAt, hooksFileOf, parseObject, readAgents, readSettings } from '../folder.ts';
import type { Outcome } from '../probe.ts';
import { type Registration, registeredGuards } from '../registered.ts';

export interface Installation {
  home: InstallKind;
  /** The Claude folder, the project's `.claude`, or the plugin. */
  dir: string;
  /** These become HOME and CLAUDE_PROJECT_DIR. */
  homeDir: string;
  projectDir: string;
  /** Its agents, for a caller that has already read them. */
  agents?: Definition[];
}

export interface GuardAnswer {
  script: string;
  /** The files that register it for this call. */
  registeredIn: string[];
  effect: Outcome;
  message: string;
  /** It blocked because it failed, not because of a rule. */
  crashed: boolean;
}

export interface GuardsRun {
  /** The strongest answer, or `allow` if no guard matched. */
  effect: Outcome;
  answers: GuardAnswer[];
}

const DEFAULT_SECONDS = 60;

/** Whether a guard's message says that it, or a check's script, could not do its work. */
function isGuardFailure(message: string): boolean {
  return /^Blocked because |^Blocked by the bylaw check "[^"]*": .* could not be run \(/.test(message);
}

function environment({ home, dir, homeDir, projectDir }: Installation): Record<string, string> {
  return {
    PATH: [dirname(process.execPath), process.env.PATH ?? '/usr/bin:/bin'].join(delimiter),
    HOME: homeDir,
    CLAUDE_PROJECT_DIR: projectDir,
    ...(home === 'user' && { CLAUDE_CONFIG_DIR: dir }),
    ...(home === 'plugin' && { CLAUDE_PLUGIN_ROOT: dir }),
  };
}

function decisionIn(stdout: string): { effect: Outcome; message: string } | undefined {
  const { hookSpecificOutput, decision, reason } = parseObject(stdout) ?? {};
  if (decision === 'block') return { effect: 'deny', message: String(reason) };
  if (!isObject(hookSpecificOutput)) return undefined;
  const { permissionDecision: effect, permissionDecisionReason: message } = hookSpecificOutput;
  return effect === 'deny' || effect === 'ask' ? { effect, message: String(message) } : undefined;
}

function runGuard(
  installation: Installation,
  { command, handler }: Registration,
  payload: JsonObject,
): Pick<GuardAnswer, 'effect' | 'message' | 'crashed'> {
  const { status, error, stdout, stderr } = spawnSync('/bin/sh', ['-c', command], {
    input: `${JSON.stringify(payload)}\n`,
    cwd: installation.projectDir,
    env: environment(installation),
    timeout: Math.ceil(1000 * (typeof handler.timeout === 'number' ? handler.timeout : DEFAULT_SECONDS)),
    killSignal: 'SIGKILL',
    encoding: 'utf8',
  });
  if (errorCode(error) === 'ETIMEDOUT') return { effect: 'deny', message: 'It timed out.', crashed: true };
  if (status === null) return { effect: 'deny', message: error?.message ?? 'It was killed.', crashed: true };
  const decision = decisionIn(stdout);
  if (decision !== undefined && (status === 0 || decision.effect === 'deny')) {
    return { ...decision, crashed: isGuardFailure(decision.message) };
  }
  if (status === 0) return { effect: 'allow', message: '', crashed: false };
  return { effect: 'deny', message: stderr.trim() || `It exited with ${status} and gave no reason.`, crashed: true };
}

function strongest(effects: readonly Outcome[]): Outcome {
  if (effects.includes('deny')) return 'deny';
  return effects.includes('ask') ? 'ask' : 'allow';
}

/** The `hooks` of each file that the client consults for this caller. It ignores those of a plugin's agent. */
function hooksFor({ home, dir, agents }: Installation, agentType: unknown): [path: string, hooks: unknown][] {
  const folder = folderAt(dir);
  const { path, value, fault } = readSettings(folder, hooksFileOf(home));
  if (fault === undefined && value.disableAllHooks === true) return [];
  const session: [string, unknown][] = fault === undefined ? [[path, value.hooks]] : [];
  if (home === 'plugin' || agentType === undefined) return session;
  const agent = (agents ?? readAgents(folder)).find(({ frontmatter }) => frontmatter.name === agentType);
  return agent === undefined ? session : [...session, [agent.path, agent.frontmatter.hooks]];
}

/** Runs each guard whose registration matches the payload, once, under `/bin/sh`. No other hook is run. */
export function runGuards(installation: Installation, payload: JsonObject): GuardsRun {
  const subject = String(payload.tool_name ?? payload.command_name);
  const answers = new Map<string, GuardAnswer>();
  for (const [path, hooks] of hooksFor(installation, payload.agent_type)) {
    for (const registration of registeredGuards(installation.home, hooks)) {
      const { event, matcher, handler, script } = registration;
      // A handler in the background cannot block, and one with a condition of its own may not run.
      const isWeakened = handler.async === true || handler.asyncRewake === true || handler.if !== undefined;
      if (isWeakened) continue;
      if (event !== payload.hook_event_name || !matcherMatches(matcher, subject)) continue;
      const answer = answers.get(script) ?? {
        script,
        registeredIn: [],
        ...runGuard(installation, registration, payload),
      };
      answers.set(script, { ...answer, registeredIn: [...answer.registeredIn, path] });
    }
  }
  return { effect: strongest([...answers.values()].map(({ effect }) => effect)), answers: [...answers.values()] };
}
