import { checkApplies, holds, isOffered } from '../../model/callers.ts';
import type { Rules } from '../../model/rules.ts';
import type { HookScript } from '../../output/hook-script.ts';
import type { Agent } from '../../policy/schema/definitions.ts';
import { agentFrontmatter } from '../../policy/walk.ts';
import { getOwn, type JsonObject, unique } from '../../util/data.ts';

/** The first layer: the agent's frontmatter, with the tools that it can never use stripped. Hooks are left to the caller. */
export function strippedFrontmatter(rules: Rules, name: string, agent: Agent): JsonObject {
  const given = agentFrontmatter(agent);
  const { disallowed = [], stripped = [] } = getOwn(rules.native ?? {}, name) ?? {};
  const disallowedTools = stripped.length > 0 ? unique([...disallowed, ...stripped]) : given.disallowedTools;
  const { description, tools, disallowedTools: _merged, ...rest } = given;
  return { name, description, tools, disallowedTools, ...rest };
}

/** The second layer: the guards that can stop this agent, for its own frontmatter. */
export function guardsOfAgent(rules: Rules, agent: string, scripts: readonly HookScript[]): HookScript[] {
  return scripts.filter(({ guard }) => {
    if (guard === undefined) return false;
    if (guard.kind === 'gates') return isOffered(rules, agent, 'Agent') || isOffered(rules, agent, 'Skill');
    if (guard.kind === 'capability') return !holds(rules, agent, guard.name);
    const check = getOwn(rules.checks, guard.name);
    return check !== undefined && checkApplies(check, agent);
  });
}

/** Nobody types a command in a subagent, and the matcher of that event lists every gated skill. */
export function withoutTypedCommands(script: HookScript): HookScript {
  return { ...script, triggers: script.triggers.filter(({ event }) => event !== 'UserPromptExpansion') };
}
