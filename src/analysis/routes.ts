import { DEFAULT_AGENT } from '../clients/claude/facts/agents.ts';
import { coverageOf } from '../engine/coverage.ts';
import { holds, isOffered } from '../model/callers.ts';
import type { Environment } from '../model/event.ts';
import { agentNames, agentTypes, callerOf, namedSkill, startOf } from '../model/names.ts';
import type { Rules } from '../model/rules.ts';
import { matchesSomeCalls } from '../model/tool-rules/index.ts';
import { type JsonObject, unique } from '../util/data.ts';
import { forkedSkills } from './matrix.ts';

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
const NO_ENVIRONMENT: Environment = {
  home: '/',
  configDir: '/',
  realPath: (path) => path,
  checkoutOf: () => undefined,
  runCheck: () => undefined,
  judgeLine: () => ({ kind: 'open' }),
};

const START_TOOLS = ['Agent', 'Skill'];

/** Stands for every agent and skill that the policy does not name. */
const UNNAMED = '(unnamed)';

/** The names that `except` lets through. One of them may be an agent or skill that the policy does not define. */
function exceptedNames({ capabilities }: Rules, kind: 'agent' | 'skill'): string[] {
  const names = Object.values(capabilities).flatMap(({ except = [] }) =>
    except.flatMap((rule) => (rule.kind === kind ? [rule.name] : [])),
  );
  return unique(names);
}

function routesOf(rules: Rules): Route[] {
  const byTool = (agent: string, subagent_type: string | undefined): Route => ({
    agent,
    way: 'the Agent tool',
    tool: 'Agent',
    input: { subagent_type },
  });
  const bySkill = (agent: string, way: string, skill: string): Route => ({
    agent,
    way,
    tool: 'Skill',
    input: { skill },
  });
  const isForeign = ({ tool, input }: Route): boolean =>
    tool === 'Skill'
      ? namedSkill(rules, input.skill) === undefined
      : startOf(rules, { tool, input })?.caller === 'others';
  // Any skill may fork without naming an agent, as the built-in /code-review does.
  const forksTo = callerOf(rules, DEFAULT_AGENT, true);
  return [
    ...agentNames(rules).map((agent) => byTool(agent, agentTypes(rules, agent)[0])),
    ...[UNNAMED, ...exceptedNames(rules, 'agent')].map((type) => byTool('others', type)).filter(isForeign),
    ...forkedSkills(rules).map(({ skill, caller }) => bySkill(caller, `the skill ${skill}`, skill)),
    ...[UNNAMED, ...exceptedNames(rules, 'skill')]
      .map((skill) => bySkill(forksTo, 'a skill defined elsewhere', skill))
      .filter(isForeign),
  ];
}

/**
 * The routes that each caller can take unasked, given a prompt that passes the gates.
 * Callers that the same things stop share the work, and get the very same list.
 */
export function routeFinder(rules: Rules): (caller: string) => Route[] {
  const routes = routesOf(rules);
  const relevant = Object.entries(rules.capabilities).filter(([, { tools }]) =>
    tools.some((rule) => START_TOOLS.some((tool) => matchesSomeCalls(rule, tool))),
  );
  const found = new Map<string, Route[]>();
  return (caller) => {
    const offered = START_TOOLS.filter((tool) => isOffered(rules, caller, tool));
    const lacked = relevant.filter(([name]) => !holds(rules, caller, name));
    const isOpen = ({ tool, input }: Route): boolean =>
      offered.includes(tool) &&
      lacked.every(
        ([, scope]) => !coverageOf(rules, scope, { kind: 'call', caller, tool, input, cwd: '/' }, NO_ENVIRONMENT),
      );
    const position = JSON.stringify([offered, lacked.map(([name]) => name)]);
    const open = found.get(position) ?? routes.filter(isOpen);
    found.set(position, open);
    return open;
  };
}
