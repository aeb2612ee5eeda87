import { checksAt, GIT_SECONDS, ISSUE_SECONDS, type When } from '../../model/checks.ts';
import type { PolicyEvent } from '../../model/event.ts';
import type { Check, Rules } from '../../model/rules.ts';
import { GUARD_SCRIPT, type Hook, type Trigger } from '../../output/hook-script.ts';
import { getOwn, unique } from '../../util/data.ts';
import { escapeRegex } from '../../util/escape.ts';
import { matchesStars } from '../../util/stars.ts';
import { gatedSkills, type RuleLayers, type ToolSet } from '../layers.ts';
import { toolMatcher } from './facts/hooks.ts';

/** Generous, since a guard that times out on a busy machine blocks the call. */
const GUARD_SECONDS = 30;

/** The tools that a command inside a skill's text counts as. */
const INLINE_TOOLS = ['Bash', 'PowerShell'];

function hasTool({ globs, except }: ToolSet, tool: string): boolean {
  const matches = (glob: string): boolean => matchesStars(glob, tool);
  return globs.some(matches) && !except.some(matches);
}

/** Exact, so that a broken guard blocks no tool that the rules leave open. */
function toolTriggers(event: string, all: readonly ToolSet[]): Trigger[] {
  const sets = all.filter(({ globs }) => globs.length > 0);
  if (sets.length === 0) return [];
  const whole = sets.filter(({ except }) => except.length === 0).flatMap(({ globs }) => globs);
  const matchers = sets
    .filter(({ except }) => except.length > 0)
    .map(({ globs, except }) => toolMatcher(globs, except));
  if (whole.length > 0) matchers.unshift(toolMatcher(whole));
  return [{ event, matcher: unique(matchers).join('|') }];
}

function callTriggers(layers: readonly RuleLayers[]): Trigger[] {
  const sets = layers.map(({ tools }) => tools);
  const triggers = toolTriggers('PreToolUse', sets);
  // A command inside a skill's text fires an event of its own instead of PreToolUse.
  const inline = INLINE_TOOLS.filter((tool) => sets.some((set) => hasTool(set, tool)));
  if (inline.length > 0) triggers.push({ event: 'PreSkillShellCommand', matcher: toolMatcher(inline) });
  return triggers;
}

function commandTriggers(rules: Rules): Trigger[] {
  const names = gatedSkills(rules).flatMap((skill) => [skill, ...(getOwn(rules.skills, skill)?.aliases ?? [])]);
  if (names.length === 0) return [];
  const prefixes = rules.prefixes.filter((prefix) => prefix !== '').map((prefix) => `(${escapeRegex(prefix)})?`);
  const matcher = `^${prefixes.join('')}(${unique(names).map(escapeRegex).join('|')})$`;
  return [{ event: 'UserPromptExpansion', matcher }];
}

/** A teammate's type is not what a matcher would see, so guard.sh tells the agents apart. */
function stopTriggers(place: 'session' | 'agent'): Trigger[] {
  // Under --agent, an agent ends with Stop. In an agent's file, Stop stands for both events.
  return place === 'session' ? [{ event: 'Stop' }, { event: 'SubagentStop' }] : [{ event: 'Stop' }];
}

/** The same in each place, since Claude Code runs only the last of two equal commands. Checks run one after another. */
function timeoutAt(rules: Rules, when: When): number {
  const secondsOf = ([, { run, command, issue, git = [] }]: [string, Check]): number =>
    Math.ceil((run ?? command)?.timeout ?? 0) + (issue ? ISSUE_SECONDS : 0) + git.length * GIT_SECONDS;
  return checksAt(rules, when).reduce((sum, check) => sum + secondsOf(check), GUARD_SECONDS);
}

/** The guard's hooks for the session's settings, or for an agent's file. */
export function guardHooks(rules: Rules, layers: readonly RuleLayers[], place: 'session' | 'agent'): Hook[] {
  const finishedTools = layers.map((layer) => layer.finishedTools);
  const events: Record<PolicyEvent['kind'], [When, Trigger[]]> = {
    call: ['before', callTriggers(layers)],
    // Nobody types a command in a subagent.
    command: ['before', place === 'session' ? commandTriggers(rules) : []],
    finished: ['after', toolTriggers('PostToolUse', finishedTools)],
    stop: ['stop', layers.some(({ judgesStops }) => judgesStops) ? stopTriggers(place) : []],
  };
  return Object.values(events).map(([when, triggers]) => ({
    fileName: GUARD_SCRIPT,
    triggers,
    timeout: timeoutAt(rules, when),
  }));
}

/** The hooks for the file of each agent. Those before a call are the same in every file that has any. */
export function agentGuardHooks(rules: Rules, layers: readonly RuleLayers[]): (agent: string) => Hook[] {
  const early = layers.filter(({ tools }) => tools.globs.length > 0);
  const late = layers.filter(({ tools }) => tools.globs.length === 0);
  const hooked = new Set(early.flatMap(({ hookedAgents }) => hookedAgents));
  const earlyHooks = guardHooks(rules, early, 'agent');
  return (agent) => {
    const own = late.filter(({ hookedAgents }) => hookedAgents.includes(agent));
    return [...(hooked.has(agent) ? earlyHooks : []), ...guardHooks(rules, own, 'agent')];
  };
}
