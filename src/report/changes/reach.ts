import { skillStart } from '../../rules/names.ts';
import { gainsBetween } from '../../rules/standing.ts';
import { type Route, routeFinder } from '../../rules/starts.ts';
import type { Rules } from '../../rules/types.ts';
import { own, unique } from '../../text/data.ts';
import { listSome } from '../../text/words.ts';
import { type Change, change, without } from './change.ts';
import { callerIn } from './rules.ts';

function holdings(rules: Rules, caller: string): string[] {
  return own(rules.callers, caller)?.holds ?? [];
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

/** For each route that a caller can take, the capabilities at its end or further down, beyond the caller's own. */
function reachFinder(rules: Rules): (caller: string) => Map<string, string[]> {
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
  const reaches = new Map<Route[], Map<string, string[]>>();
  return (caller) => {
    const routes = routesFrom(caller);
    const gains = ({ agent }: Route): string[] =>
      without([...holdings(rules, agent), ...closure(routesFrom(agent))], holdings(rules, caller));
    const reach =
      reaches.get(routes) ?? new Map(routes.map((route) => [`${route.agent} through ${route.way}`, gains(route)]));
    reaches.set(routes, reach);
    return reach;
  };
}

function escalationChanges(before: Rules, after: Rules, callers: string[]): Change[] {
  const [reachBefore, reachAfter] = [reachFinder(before), reachFinder(after)];
  // A capability that is new restricted nobody before, so reaching it is no widening.
  const wasRestricted = (caller: string, capability: string): boolean =>
    Object.hasOwn(before.capabilities, capability) && !holdings(before, callerIn(before, caller)).includes(capability);
  return callers.flatMap((caller) => {
    const [old, now] = [reachBefore(callerIn(before, caller)), reachAfter(callerIn(after, caller))];
    const opened = [...now].flatMap(([route, gains]) => {
      const fresh = without(gains, old.get(route) ?? []).filter((capability) => wasRestricted(caller, capability));
      return fresh.length > 0 ? [{ route, fresh }] : [];
    });
    const closed = without([...old.values()].flat(), [
      ...[...now.values()].flat(),
      ...holdings(after, callerIn(after, caller)),
    ]);
    const stillDefined = closed.filter((capability) => Object.hasOwn(after.capabilities, capability));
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

/** The indirect changes: what skills start, and what a caller can get at through another agent. */
export function reachChanges(before: Rules, after: Rules, callers: string[]): Change[] {
  return [...wiringChanges(before, after), ...escalationChanges(before, after, callers)];
}
