// The line of `init` and `apply` that says where a policy holds, and for whom.
import { dirname } from 'node:path';
import { type InstallTarget, userFolder } from '../install/target.ts';
import { gatesOf, heldBy, holds, ruleApplies, ruleRefs } from '../model/callers.ts';
import { alwaysStops } from '../model/effects.ts';
import type { Rules } from '../model/rules.ts';
import { getOwn } from '../util/data.ts';
import { isSamePath } from '../util/system.ts';
import { listSome, listWords } from '../util/words.ts';

type Installed = Pick<InstallTarget, 'client' | 'dir' | 'rules'>;

function where({ client, dir, rules }: Installed): string {
  if (client === 'managed') return `For every user of a machine that reads ${dir}`;
  if (isSamePath(dir, userFolder(client))) return 'In all your projects';
  return rules.scope === 'project' ? `In the project ${dirname(dir)}` : `In every session that uses ${dir}`;
}

function whom(rules: Rules): string[] {
  const callers = Object.keys(rules.callers);
  const hasGates = callers.some((caller) => caller !== 'main' && gatesOf(rules, caller).length > 0);
  const refs = ruleRefs(rules).filter(({ kind }) => kind !== 'gates' || hasGates);
  const isBound = (caller: string): boolean => refs.some((rule) => ruleApplies(rules, rule, caller));
  const main = isBound('main') ? ['the main session'] : [];
  const agents = callers.filter((caller) => caller !== 'main' && caller !== 'others');
  const free = agents.filter((agent) => !isBound(agent));
  if (isBound('others')) return [...main, free.length > 0 ? `every agent but ${listSome(free, 4)}` : 'every agent'];
  const bound = agents.filter(isBound);
  return bound.length > 0 ? [...main, `the agent${bound.length > 1 ? 's' : ''} ${listSome(bound, 4)}`] : main;
}

/** The capabilities that an agent loses although the policy never mentions it. */
function lossOfOthers({ client, rules }: Installed): string {
  const lost = heldBy(rules, 'main').filter((name) => {
    const capability = getOwn(rules.capabilities, name);
    return capability !== undefined && alwaysStops(capability.effect) && !holds(rules, 'others', name);
  });
  if (lost.length === 0) return '';
  const builtIn = ['general-purpose', 'Explore'].find((name) => !Object.hasOwn(rules.callers, name));
  const example = builtIn === undefined || client === 'pi' ? '' : `, such as ${builtIn},`;
  return ` Agents that it does not name${example} lose ${listSome(lost, 4)}.`;
}

export function whomItBinds(installed: Installed): string {
  const bound = whom(installed.rules);
  if (bound.length === 0)
    return `${where(installed)}, this policy applies, but no capability or check in it binds anyone.`;
  return `${where(installed)}, this policy binds ${listWords(bound)}.${lossOfOthers(installed)}`;
}
