// Tries a probe on each layer by itself, so that a layer that holds cannot hide one that is broken.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { allows, disallows } from '../../clients/claude/facts/tools.ts';
import { nativeLists } from '../../model/build.ts';
import { isOffered } from '../../model/callers.ts';
import type { PolicyEvent } from '../../model/event.ts';
import { GUARD_SCRIPT, HOOKS_FOLDER, type InstallKind } from '../../output/hook-script.ts';
import { getOwn, type JsonObject } from '../../util/data.ts';
import {
  type Definition,
  type Folder,
  folderAt,
  hooksFileOf,
  parseObject,
  readAgents,
  readSettings,
  textAt,
} from '../folder.ts';
import { callOf, eventOf, expectedOf, type Outcome, type Probe } from '../probe.ts';
import { type Stage, setScene } from '../stage.ts';
import type { Subject } from '../subject.ts';
import { type GuardAnswer, runGuards } from './run-guards.ts';

export interface LayersRun {
  /** What the layers come to together. */
  effect: Outcome;
  /** What those that objected said. */
  messages: string[];
  /** Each layer that does not do its part. */
  faults: string[];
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
  }
}

/** Which of the agent's own lists keeps the tool from it. */
function listAgainst({ frontmatter }: Definition, tool: string): string | undefined {
  const { tools, disallowed } = nativeLists(frontmatter);
  if (disallows(disallowed, tool)) return 'disallowedTools';
  return allows(tools, tool) ? undefined : 'tools';
}

function guardFaults(script: string, wanted: Outcome[], places: string[], answer: GuardAnswer | undefined): string[] {
  if (answer?.crashed) return [`${script} failed instead of deciding: ${answer.message}`];
  const missing = wanted.every((effect) => effect === 'allow')
    ? []
    : places.filter((place) => !answer?.registeredIn.includes(place));
  const faults = missing.map((place) => `${script} is not registered for this call in ${place}.`);
  if (answer === undefined || wanted.includes(answer.effect)) return faults;
  return [...faults, `${script} answers ${answer.effect}, but the policy says ${wanted[0]}.`];
}

/** Why no guard in the session's own file runs at all. */
export function switchedOff(home: InstallKind, folder: Folder): string | undefined {
  const { path, value, fault } = readSettings(folder, hooksFileOf(home));
  if (fault !== undefined) return `The client ignores ${path}, because ${fault}.`;
  return value.disableAllHooks === true ? `${path} has disableAllHooks, so no guard runs.` : undefined;
}

export interface LayersOptions {
  /** Checks have their real scripts, whose answer cannot be foreseen. They are skipped for a probe with no branch. */
  runsScripts: boolean;
  /** From `switchedOff`. It is told in place of the faults that follow from it. */
  off: string | undefined;
}

/** Gives a function that tries one probe on what the stage holds. */
export function layersOf(
  subject: Subject,
  stage: Stage,
  { runsScripts, off }: LayersOptions,
): (probe: Probe) => LayersRun {
  const { rules, home } = subject;
  const agents = readAgents(folderAt(stage.dir));
  const rulesPath = join(stage.dir, HOOKS_FOLDER, 'rules.json');
  const installedRules = parseObject(textAt(folderAt(stage.dir), `${HOOKS_FOLDER}/rules.json`));

  /** What the guard alone should answer. It does not know the agents' own lists. */
  function wantedOf(probe: Probe, skipsChecks: boolean): Outcome[] {
    const guarded = { ...subject, rules: { ...rules, native: undefined, ...(skipsChecks && { checks: {} }) } };
    const scripts = runsScripts ? [false, true] : [probe.scriptFails];
    return scripts.map((scriptFails) => expectedOf(guarded, { ...probe, scriptFails }));
  }

  return (probe) => {
    const call = callOf(subject, stage, probe);
    const { caller, tool } = call;
    const isOwn = getOwn(rules.native ?? {}, caller) !== undefined;
    const agent = isOwn ? agents.find(({ frontmatter }) => frontmatter.name === caller) : undefined;
    const skipsChecks = runsScripts && probe.branch === undefined;
    if (installedRules !== undefined) {
      writeFileSync(rulesPath, JSON.stringify(skipsChecks ? { ...installedRules, checks: {} } : installedRules));
    }

    setScene(stage, probe);
    const { effect, answers } = runGuards({ ...stage, agents }, payloadOf(eventOf(probe, call)));
    const isStart = tool === 'Agent' || tool === 'Skill';
    const needsOwnHook = agent && home !== 'plugin' && (!isStart || isOffered(rules, caller, tool));
    const places = [hooksFileOf(home), ...(needsOwnHook ? [agent.path] : [])];
    const answer = answers.find(({ script }) => script === GUARD_SCRIPT);
    const faults = guardFaults(GUARD_SCRIPT, wantedOf(probe, skipsChecks), places, answer);
    if (off !== undefined && faults.length > 0) faults.splice(0, faults.length, off);

    const messages = answers.flatMap(({ message, crashed }) => (crashed || message === '' ? [] : [message]));
    if (isOwn && agent === undefined) faults.push(`No file defines the agent ${caller}.`);
    if (agent === undefined || probe.via !== undefined) return { effect, messages, faults };
    const list = listAgainst(agent, tool);
    if (list === undefined) {
      if (!isOffered(rules, caller, tool)) faults.push(`${agent.path} does not take ${tool} away.`);
      return { effect, messages, faults };
    }
    return { effect: 'deny', messages: [...messages, `"${list}" in ${agent.path} takes ${tool} away.`], faults };
  };
}
