// Whom each caller can start, and which capabilities it can reach through them, however many agents lie between.

import { DEFAULT_AGENT } from '../clients/claude/facts/agents.ts';
import { coverageOf } from '../engine/coverage.ts';
import { allowancesOf, capabilityFor } from '../model/allowances.ts';
import { heldBy, isOffered } from '../model/callers.ts';
import { mayStop } from '../model/effects.ts';
import type { Environment } from '../model/event.ts';
import { agentNames, agentTypes, callerOf, namedSkill, startOf } from '../model/names.ts';
import { matchesWithoutDeadline } from '../model/regex.ts';
import type { CallSelector, Rules } from '../model/rules.ts';
import { matchesSomeCalls, type ToolRule } from '../model/tool-rules/index.ts';
import { getOwn, type JsonObject, memoize, unique } from '../util/data.ts';
import { listWords } from '../util/words.ts';
import { blockerFinder } from './access.ts';
import { allowancesByName, gainName, isGainFor, liftedBy } from './allowances.ts';
import { forkedSkills } from './matrix.ts';

/** A call of the Agent or Skill tool. */
export interface StartCall {
  tool: string;
  input: JsonObject;
}

/** One way to start an agent. */
export interface Route extends StartCall {
  /** The key of `Rules.callers` that runs. */
  agent: string;
  /** The tool, with the skill if it is one of the policy's. */
  way: string;
}

/** What a caller gets by starting other agents. */
export interface Chain {
  /** The caller takes the first route, the agent that it starts takes the second, and so on. Never empty. */
  routes: Route[];
  /** What the last agent can use and the caller lacks. */
  gains: string[];
}

/**
 * A route counts if no capability denies it or asks about it. Gates and checks do not close one, since the right
 * prompt or branch passes them, and neither does Claude Code's limit on nesting, which is a setting.
 */
export interface Escalation {
  /** Callers that the same rules stop get the very same array, so it can serve as a key. */
  routesFrom(caller: string): Route[];
  /** The agents that the caller can start itself. `others` stands for those that the policy does not name. */
  canStart(caller: string): string[];
  /** The capabilities and allowances that the caller lacks and can reach, nearest first. */
  gainsOf(caller: string): string[];
  /** The shortest chain that gains anything, or that gains `gain` if one is given. */
  chainFrom(caller: string, gain?: string): Chain | undefined;
}

function notNeeded(): never {
  throw new Error('a rule on starting an agent asked about the machine');
}

/** Starting an agent involves no path, command or branch, so none of this is ever asked for. */
const NO_ENVIRONMENT: Environment = {
  home: '/',
  configDir: '/',
  realPath: notNeeded,
  checkoutOf: notNeeded,
  runCheck: notNeeded,
  judgeLine: notNeeded,
  matchesPattern: matchesWithoutDeadline,
};

export function coversStart(rules: Rules, selector: CallSelector, { tool, input }: StartCall): boolean {
  const call = { kind: 'call', caller: 'others', tool, input, cwd: '/' } as const;
  return coverageOf(rules, selector, call, NO_ENVIRONMENT) !== undefined;
}

const START_TOOLS = ['Agent', 'Skill'];

/** Stands for every agent and skill that the policy does not name. */
const UNNAMED = '(unnamed)';

/** The names that `except` or `allow` lets through. One of them may be an agent or skill that the policy does not define. */
function exceptedNames({ capabilities, callers }: Rules, kind: 'agent' | 'skill'): string[] {
  const exceptions = [
    ...Object.values(capabilities).flatMap(({ except = [] }) => except),
    ...Object.values(callers).flatMap(({ allow = [] }) => allow),
  ];
  return unique(exceptions.flatMap((rule) => (rule.kind === kind ? [rule.name] : [])));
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

function isAboutStarts(rule: ToolRule): boolean {
  return START_TOOLS.some((tool) => matchesSomeCalls(rule, tool));
}

function routeFinder(rules: Rules): (caller: string) => Route[] {
  const routes = routesOf(rules);
  const limits = Object.entries(rules.capabilities)
    .filter(([, { effect }]) => mayStop(effect))
    .filter(([, { tools }]) => tools.some(isAboutStarts))
    .map(([name, capability]) => ({
      name,
      capability,
      closes: routes.filter((route) => coversStart(rules, capability, route)),
    }));
  // The key lists the tools that a caller is offered, and the indexes of the limits that it lacks.
  const byLimits = memoize((key: string): Route[] => {
    const entries = new Set(key.split(' '));
    const closed = new Set(limits.filter((_, index) => entries.has(String(index))).flatMap(({ closes }) => closes));
    return routes.filter((route) => entries.has(route.tool) && !closed.has(route));
  });
  return memoize((caller: string): Route[] => {
    const held = new Set(heldBy(rules, caller));
    const offered = START_TOOLS.filter((tool) => isOffered(rules, caller, tool));
    if (allowancesOf(rules, caller).some(isAboutStarts)) {
      const binding = limits
        .filter(({ name }) => !held.has(name))
        .map(({ capability }) => capabilityFor(rules, caller, capability));
      return routes.filter(
        (route) => offered.includes(route.tool) && !binding.some((limit) => coversStart(rules, limit, route)),
      );
    }
    const lacked = [...limits.entries()].filter(([, { name }]) => !held.has(name)).map(([index]) => index);
    return byLimits([...offered, ...lacked].join(' '));
  });
}

/** The last route of a chain, and the chain that leads up to it. */
interface Link {
  route: Route;
  previous: Link | undefined;
}

function routesUpTo(last: Link): Route[] {
  const routes: Route[] = [];
  for (let link: Link | undefined = last; link !== undefined; link = link.previous) routes.push(link.route);
  return routes.reverse();
}

/** Make one for a policy and ask it about every caller, since callers share the work. */
export function escalationOf(rules: Rules): Escalation {
  const routesFrom = routeFinder(rules);
  const startable = Object.keys(rules.callers).filter((caller) => caller !== 'main');
  const blockersOf = blockerFinder(rules);
  // A capability that only warns is no gain, since its calls run for everyone.
  const gainsIn = (agent: string): string[] => [
    ...heldBy(rules, agent).filter((name) => mayStop(getOwn(rules.capabilities, name)?.effect ?? 'deny')),
    ...allowancesOf(rules, agent)
      .filter((rule) => liftedBy(rules, agent, rule).length > 0)
      .map(gainName),
  ];
  const allowances = allowancesByName(rules);
  const usableBy = memoize((agent: string) => gainsIn(agent).filter((name) => !blockersOf(agent, name)));
  const reachable = new Set(startable.flatMap(gainsIn));

  /** For each capability that these routes lead to, the shortest chain. The search is breadth first. */
  const search = memoize((first: Route[]): Map<string, Link> => {
    const found = new Map<string, Link>();
    const started = new Set<string>();
    const queue = new Map<Route[], Link | undefined>([[first, undefined]]);
    for (const [routes, previous] of queue) {
      for (const route of routes) {
        if (found.size === reachable.size) return found;
        if (started.has(route.agent)) continue;
        started.add(route.agent);
        const link = { route, previous };
        for (const capability of usableBy(route.agent)) if (!found.has(capability)) found.set(capability, link);
        const next = routesFrom(route.agent);
        if (!queue.has(next)) queue.set(next, link);
      }
    }
    return found;
  });

  function lackedBy(caller: string, gains: Iterable<string>): string[] {
    const held = new Set(heldBy(rules, caller));
    return [...gains].filter((gain) => {
      const allowance = allowances.get(gain);
      return allowance === undefined ? !held.has(gain) : isGainFor(rules, caller, allowance);
    });
  }

  const agentsOf = memoize((routes: Route[]): string[] => unique(routes.map(({ agent }) => agent)));
  const gainsOf = (caller: string): string[] => lackedBy(caller, search(routesFrom(caller)).keys());
  return {
    routesFrom,
    canStart: (caller) => agentsOf(routesFrom(caller)),
    gainsOf,
    chainFrom(caller, wanted): Chain | undefined {
      const gain = gainsOf(caller).find((name) => wanted === undefined || name === wanted);
      const last = gain === undefined ? undefined : search(routesFrom(caller)).get(gain);
      return last && { routes: routesUpTo(last), gains: lackedBy(caller, usableBy(last.route.agent)) };
    },
  };
}

const MAX_CHAINS = 3;
const MAX_NAMED = 4;

/** The shortest chain to each gain, nearest first. A gain is listed in one chain only. */
export function chainsFrom(escalation: Escalation, caller: string, max = Number.POSITIVE_INFINITY): Chain[] {
  const chains: Chain[] = [];
  const left = new Set(escalation.gainsOf(caller));
  for (const gain of left) {
    if (chains.length >= max) break;
    const chain = escalation.chainFrom(caller, gain);
    if (chain !== undefined) chains.push({ ...chain, gains: chain.gains.filter((name) => left.delete(name)) });
  }
  return chains;
}

/** A long list ends without a count, so that one more capability changes no line of POLICY.md. */
export function chainText({ routes, gains }: Chain, maxNamed = MAX_NAMED): string {
  const named = gains.length > maxNamed ? [...gains.slice(0, maxNamed), 'more'] : gains;
  const starts = routes.map(({ agent, way }) => `${agent === 'others' ? 'an unnamed agent' : agent} through ${way}`);
  return `${listWords(named)} by starting ${starts.join(', which starts ')}`;
}

/** What follows "can reach" in the lint and POLICY.md, or undefined if the caller gains nothing. */
export function reachText(escalation: Escalation, caller: string): string | undefined {
  const chains = chainsFrom(escalation, caller, MAX_CHAINS + 1);
  const texts = chains.slice(0, MAX_CHAINS).map((chain) => chainText(chain));
  if (chains.length > MAX_CHAINS) texts.push('and more through other agents');
  return texts.join('; ') || undefined;
}
