import { DEFAULT_AGENT } from '../clients/claude/agents.ts';
import { type JsonObject, own } from '../text/data.ts';
import { isOffered, lackedCapabilities } from './access.ts';
import { coverageOf } from './coverage.ts';
import { agentNames, agentTypes, callerOf, skillStart } from './names.ts';
import type { Rules, World } from './types.ts';

/** One way to start an agent. */
export interface Route {
  /** The key of `Rules.callers` that runs. */
  agent: string;
  /** The tool, with the skill if it is one of the policy's. */
  way: string;
  tool: string;
  input: JsonObject;
}

/** Starting an agent involves no path, command or branch, so none of this is ever asked for. */
const NO_WORLD: World = {
  home: '/',
  configDir: '/',
  realPath: (path) => path,
  checkoutOf: () => undefined,
  runCheck: () => undefined,
  judgeLine: () => ({ kind: 'open' }),
};

/** Stands for every agent and skill that the policy does not name. */
const UNNAMED = '(unnamed)';

export function routesOf(rules: Rules): Route[] {
  const byTool = [...agentNames(rules), 'others'].map((agent) => {
    const input = { subagent_type: agent === 'others' ? UNNAMED : agentTypes(rules, agent)[0] };
    return { agent, way: 'the Agent tool', tool: 'Agent', input };
  });
  const bySkill = Object.keys(rules.skills).flatMap((skill) => {
    const agent = skillStart(rules, skill)?.caller;
    return agent === undefined ? [] : [{ agent, way: `the skill ${skill}`, tool: 'Skill', input: { skill } }];
  });
  // Any skill that forks without naming an agent, such as the built-in /code-review.
  const agent = callerOf(rules, DEFAULT_AGENT, true);
  return [...byTool, ...bySkill, { agent, way: 'a skill defined elsewhere', tool: 'Skill', input: { skill: UNNAMED } }];
}

/** Whether the caller can take the route unasked, given a prompt that passes the gates. */
export function canTake(rules: Rules, caller: string, { tool, input }: Route): boolean {
  if (!isOffered(rules, caller, tool)) return false;
  const call = { caller, tool, input, cwd: '/' };
  return lackedCapabilities(rules, caller).every(
    ([, capability]) => coverageOf(rules, capability, call, NO_WORLD) === undefined,
  );
}

/** The routes that each caller can take. Callers in the same position share the work, and the list. */
export function routeFinder(rules: Rules): (caller: string) => Route[] {
  const routes = routesOf(rules);
  const found = new Map<string, Route[]>();
  return (caller) => {
    const position = JSON.stringify([
      own(rules.callers, caller)?.holds,
      ['Agent', 'Skill'].map((tool) => isOffered(rules, caller, tool)),
    ]);
    const open = found.get(position) ?? routes.filter((route) => canTake(rules, caller, route));
    found.set(position, open);
    return open;
  };
}
