import { holds } from '../../model/callers.ts';
import { skillStart } from '../../model/names.ts';
import type { Rules } from '../../model/rules.ts';
import { getOwn, unique } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { type Route, routeFinder } from '../escalation.ts';
import { gainsBetween } from '../matrix.ts';
import { type Change, change, without } from './change.ts';
import { callerIn } from './rules.ts';

function holdings(rules: Rules, caller: string): string[] {
  return getOwn(rules.callers, caller)?.holds ?? [];
}

function wiringChanges(before: Rules, after: Rules): Change[] {
  return Object.keys(after.skills).flatMap((skill) => {
    const [old, now] = [skillStart(before, skill), skillStart(after, skill)];
    if (!Object.hasOwn(before.skills, skill)) {
      if (now === undefined) return change('other', `new skill ${skill}`);
      const holds = holdings(after, now.caller);
      const message = `new skill ${skill} is a new way to start ${now.name}${holds.length > 0 ? `, who holds ${listSome(holds)}` : ''}`;
      return change(holds.length > 0 ? 'widening' : 'other', message);
    }
    if (old?.name === now?.name) return [];
    // An inline skill runs as whoever invokes it, and so at most as main.
    const [was, is] = [callerIn(after, old?.caller ?? 'main'), now?.caller ?? 'main'];
    const gains = gainsBetween(after, was, is);
    const message = `skill ${skill} now runs as ${now?.name ?? 'its invoker'} instead of ${old?.name ?? 'its invoker'}`;
    if (gains.length > 0) return change('widening', `${message}, and gains ${listSome(gains)}`);
    if (old === undefined && holdings(after, is).length > 0)
      return change('widening', `${message}, a new way to start that agent`);
    return change(gainsBetween(after, is, was).length > 0 ? 'narrowing' : 'other', message);
  });
}

/** For each route that a caller can take, the capabilities at its end or further down. */
type Reach = Map<string, string[]>;

function reachFinder(rules: Rules): (caller: string) => Reach {
  const routesFrom = routeFinder(rules);
  const closures = new Map<Route[], string[]>();
  function closure(routes: Route[]): string[] {
    const known = closures.get(routes);
    if (known !== undefined) return known;
    const lists = new Set([routes]);
    const agents = new Set<string>();
    for (const list of lists) {
      for (const { agent } of list.filter((route) => !agents.has(route.agent))) {
        agents.add(agent);
        lists.add(routesFrom(agent));
      }
    }
    const capabilities = unique([...agents].flatMap((agent) => holdings(rules, agent)));
    closures.set(routes, capabilities);
    return capabilities;
  }
  const reaches = new Map<Route[], Reach>();
  return (caller) => {
    const routes = routesFrom(caller);
    const atEnd = (agent: string): string[] => unique([...holdings(rules, agent), ...closure(routesFrom(agent))]);
    const reach =
      reaches.get(routes) ?? new Map(routes.map(({ agent, way }) => [`${agent} through ${way}`, atEnd(agent)]));
    reaches.set(routes, reach);
    return reach;
  };
}

interface ReachChange {
  opened: { route: string; fresh: string[] }[];
  closed: string[];
}

function compareReach(old: Reach, now: Reach): ReachChange {
  const opened = [...now].map(([route, held]) => ({ route, fresh: without(held, old.get(route) ?? []) }));
  return {
    opened: opened.filter(({ fresh }) => fresh.length > 0),
    closed: without([...old.values()].flat(), [...now.values()].flat()),
  };
}

function escalationChanges(before: Rules, after: Rules, callers: string[]): Change[] {
  const [reachBefore, reachAfter] = [reachFinder(before), reachFinder(after)];
  const compared = new Map<Reach, Map<Reach, ReachChange>>();
  return callers.flatMap((caller) => {
    const [was, is] = [callerIn(before, caller), callerIn(after, caller)];
    const [old, now] = [reachBefore(was), reachAfter(is)];
    const known = compared.get(old) ?? new Map<Reach, ReachChange>();
    const difference = known.get(now) ?? compareReach(old, now);
    compared.set(old, known.set(now, difference));
    // A capability that is new restricted nobody before, so reaching it is no widening.
    const isBeyond = (capability: string): boolean =>
      [before, after].every((rules) => Object.hasOwn(rules.capabilities, capability)) &&
      !holds(before, was, capability) &&
      !holds(after, is, capability);
    const opened = difference.opened
      .map(({ route, fresh }) => ({ route, fresh: fresh.filter(isBeyond) }))
      .filter(({ fresh }) => fresh.length > 0);
    const stillDefined = difference.closed.filter(isBeyond);
    const ways = listSome(
      opened.map(({ route }) => route),
      3,
    );
    return [
      ...(opened.length > 0
        ? change(
            'widening',
            `${caller} can now reach ${listSome(unique(opened.flatMap(({ fresh }) => fresh)))} by starting ${ways}`,
          )
        : []),
      ...(stillDefined.length > 0
        ? change('narrowing', `${caller} can no longer reach ${listSome(stillDefined)} by starting another agent`)
        : []),
    ];
  });
}

/** Rules that name an agent or skill which is gone. If it was renamed, they no longer stop it. */
function strandedRules(before: Rules, after: Rules): Change[] {
  const isGone = (section: 'callers' | 'skills', name: string): boolean =>
    Object.hasOwn(before[section], name) && !Object.hasOwn(after[section], name);
  return [...Object.entries(after.capabilities), ...Object.entries(after.checks)].flatMap(([name, { tools }]) =>
    tools
      .filter(
        (rule) =>
          (rule.kind === 'agent' || rule.kind === 'skill') &&
          isGone(rule.kind === 'agent' ? 'callers' : 'skills', rule.name),
      )
      .flatMap(({ text }) => change('widening', `${text} in ${name} names something that the policy no longer has`)),
  );
}

/** The indirect changes: what skills start, and what a caller can get at through another agent. */
export function reachChanges(before: Rules, after: Rules, callers: string[]): Change[] {
  return [
    ...wiringChanges(before, after),
    ...strandedRules(before, after),
    ...escalationChanges(before, after, callers),
  ];
}
