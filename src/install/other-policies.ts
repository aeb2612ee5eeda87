// Claude Code runs the guards of the user's folder and of the project's side by side, and a call must pass them all.

import { join } from 'node:path';
import { blockerFinder } from '../analysis/access.ts';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { decide, type Verdict } from '../engine/decide.ts';
import { allowancesOf } from '../model/allowances.ts';
import { heldBy } from '../model/callers.ts';
import type { Call, Environment } from '../model/event.ts';
import { callerOf, isReserved } from '../model/names.ts';
import type { Rules } from '../model/rules.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { callersOf } from '../policy/walk.ts';
import { getAt, getOwn, isObject, unique } from '../util/data.ts';
import { shellWord } from '../util/escape.ts';
import { listSome } from '../util/words.ts';
import { jsonOf, readEntry } from './entry.ts';
import { type Finding, ineffective, warning } from './finding.ts';
import { RECORD } from './record.ts';
import { guardScriptsIn, RULES } from './registered.ts';
import { type InstallTarget, otherFoldersOf } from './target.ts';

interface InstalledPolicy {
  dir: string;
  rules: Rules;
}

export type Subject = Pick<InstallTarget, 'dir' | 'client' | 'policy' | 'rules'>;

function isTable(value: unknown, list?: string): boolean {
  return (
    isObject(value) &&
    Object.values(value).every((entry) => isObject(entry) && (list === undefined || Array.isArray(entry[list])))
  );
}

/** The outline only. The guard trusts the rest too. */
function isRules(value: unknown): value is Rules {
  if (!isObject(value) || typeof value.name !== 'string' || !Array.isArray(value.prefixes)) return false;
  const { capabilities, checks, gates, callers, skills } = value;
  return (
    isTable(capabilities, 'tools') &&
    isTable(checks, 'tools') &&
    isTable(gates, 'match') &&
    isTable(callers, 'holds') &&
    isTable(skills)
  );
}

/** Undefined unless the folder has rules, and a hook that runs them. */
function policyInstalledIn(dir: string): InstalledPolicy | undefined {
  const json = (path: string): unknown => jsonOf(readEntry(join(dir, path)));
  const found = json(RULES);
  if (!isObject(found) || guardScriptsIn(JSON.stringify(getAt(json(SETTINGS), ['hooks']) ?? {})).length === 0)
    return undefined;
  // In release 0.1.0 only the record had the name.
  const rules = { ...found, name: found.name ?? getAt(json(RECORD), ['policy']) ?? 'unnamed' };
  return isRules(rules) ? { dir, rules } : undefined;
}

function otherPolicies(subject: Subject): InstalledPolicy[] {
  const { user, project } = otherFoldersOf(subject);
  return [...user, ...project].map(policyInstalledIn).filter((found) => found !== undefined);
}

/** The name under which one policy's guard knows a caller of another. */
function callerIn(other: Rules, agent: string): string {
  return isReserved(agent) ? agent : callerOf(other, agent, true);
}

export interface OtherVerdict {
  name: string;
  dir: string;
  verdict: Verdict;
}

/** What the guard of each other policy answers to the call. */
export function otherVerdicts(subject: Subject, call: Call, environment: Environment): OtherVerdict[] {
  const agentType = call.agentType ?? (isReserved(call.caller) ? undefined : call.caller);
  return otherPolicies(subject).map(({ dir, rules }) => {
    const theirs = { ...call, caller: callerIn(rules, agentType ?? call.caller), agentType };
    return { name: rules.name, dir, verdict: decide(rules, theirs, { ...environment, configDir: dir }).verdict };
  });
}

/** Stands in the other policy for the tool rule that is being tried. No capability can have this name. */
const GRANT = ' grant';

/** One sentence for each `can` with a tool rule of which the other policy denies every call. */
function deniedGrants(policy: Policy, rules: Rules, { rules: other }: InstalledPolicy): string[] {
  const sentences: string[] = [];
  for (const { name, value } of callersOf(policy)) {
    const caller = callerIn(other, name);
    const callers = { [caller]: { holds: [...heldBy(other, caller), GRANT], allow: allowancesOf(other, caller) } };
    for (const grant of heldBy(rules, name).filter((held) => value.can?.includes(held))) {
      const capability = getOwn(rules.capabilities, grant);
      const lacked = (capability?.tools ?? []).flatMap((rule) => {
        const capabilities = {
          ...other.capabilities,
          [GRANT]: { ...capability, effect: 'deny' as const, tools: [rule] },
        };
        return blockerFinder({ ...other, capabilities, callers })(caller, GRANT)?.capabilities ?? [];
      });
      if (lacked.length === 0) continue;
      const role = caller === name ? '' : ` is one of "${caller}" and`;
      sentences.push(`"${name}" holds ${grant} here, but there it${role} lacks ${listSome(unique(lacked), 3)}.`);
    }
  }
  return sentences;
}

export function otherPolicyFindings(subject: Subject): Finding[] {
  const { policy, rules } = subject;
  return otherPolicies(subject).map((other): Finding => {
    const path = join(other.dir, RULES);
    const isCopy = other.rules.name === policy.name;
    const start = `The policy "${other.rules.name}" is ${isCopy ? 'also ' : ''}installed with ${other.rules.scope} scope, and a call must pass both.`;
    const removal = `If it is left from a change of "scope", remove it with "bylaw undo --dir ${shellWord(other.dir)}", once for each apply.`;
    const denied = deniedGrants(policy, rules, other);
    if (denied.length === 0) return warning(path, isCopy ? `${start} ${removal}` : start);
    const advice = isCopy
      ? removal
      : 'Grant it there too, to an agent with "external: true", or take it out of "can" here.';
    return ineffective(path, [start, ...denied, advice].join(' '));
  });
}
