import { matcherMatches, TOOL_EVENTS } from '../../clients/claude/facts/hooks.ts';
import { entryNamesTool } from '../../clients/claude/facts/tools.ts';
import type { PolicyPath } from '../../diagnostics/types.ts';
import { coverageOf } from '../../engine/coverage.ts';
import { checkApplies } from '../../engine/decide.ts';
import { gatesOf } from '../../engine/gates.ts';
import type { Model } from '../../model/model.ts';
import { holds, startOf } from '../../model/names.ts';
import type { Call, Environment, Objection, Verdict } from '../../model/types.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { callersOf, entriesAt, groupsIn, handlersIn } from '../../policy/walk.ts';
import { getOwn, isObject } from '../../util/data.ts';

/** A part of the policy that bears on a verdict. */
export interface Reason {
  path: PolicyPath;
  text: string;
}

/** The line that settles whether a caller holds a capability: its `can` or `cannot`, or else the capability itself. */
export function holdingPath(policy: Policy, caller: string, capability: string): PolicyPath {
  const { path = [], value = {} } = callersOf(policy).find(({ name }) => name === caller) ?? {};
  const entries = [...entriesAt([...path, 'can'], value.can), ...entriesAt([...path, 'cannot'], value.cannot)];
  return entries.find((entry) => entry.value === capability)?.path ?? ['capabilities', capability, 'holders'];
}

function objectionReason({ by: { kind, name }, rule = 0 }: Objection, { caller }: Call): Reason {
  if (kind === 'native') return { path: ['agents', caller, name], text: `the "${name}" of ${caller}` };
  if (kind === 'gate') return { path: ['gates', name, 'match'], text: `the gate ${name}` };
  if (kind === 'check') return { path: ['checks', name], text: `the check ${name}` };
  return { path: ['capabilities', name, 'tools', rule], text: `${name} covers it, and ${caller} does not hold that` };
}

function capabilityReasons({ rules, project }: Model, call: Call, environment: Environment): Reason[] {
  return Object.entries(rules.capabilities).flatMap(([name, capability]): Reason[] => {
    if (coverageOf(rules, { ...capability, except: [] }, call, environment) === undefined) return [];
    if (holds(rules, call.caller, name))
      return [{ path: holdingPath(project.policy, call.caller, name), text: `${call.caller} holds ${name}` }];
    const isExcepted = coverageOf(rules, capability, call, environment) === undefined;
    return isExcepted ? [{ path: ['capabilities', name, 'except'], text: `${name} excepts it` }] : [];
  });
}

function passedReasons({ rules }: Model, call: Call, environment: Environment): Reason[] {
  const start = startOf(rules, call);
  const gates = start === undefined ? [] : gatesOf(rules, start.caller);
  const checks = Object.entries(rules.checks).filter(
    ([, check]) => checkApplies(check, call.caller) && coverageOf(rules, check, call, environment),
  );
  return [
    ...gates.map((name) => ({ path: ['gates', name, 'match'], text: `the prompt passes the gate ${name}` })),
    ...checks.map(([name, { run }]) => ({
      path: ['checks', name],
      text:
        run === undefined
          ? `the check ${name} passes here`
          : `the script of the check ${name} has the last word, and was not run`,
    })),
  ];
}

export function reasonsFor(model: Model, call: Call, environment: Environment, verdict: Verdict): Reason[] {
  if (verdict.effect !== 'allow') return [objectionReason(verdict, call)];
  return [...capabilityReasons(model, call, environment), ...passedReasons(model, call, environment)];
}

/** The user's own hooks and permission rules that also see this tool. They have a say that bylaw cannot predict. */
export function ownRulesFor(policy: Policy, { caller, tool }: Call): Reason[] {
  const groups = [
    ...groupsIn(['hooks'], policy.hooks),
    ...groupsIn(['agents', caller, 'hooks'], getOwn(policy.agents, caller)?.hooks),
  ];
  const hooks = groups
    .filter(({ event, value }) => TOOL_EVENTS.includes(event) && matcherMatches(value.matcher, tool))
    .flatMap((group) =>
      handlersIn(group).map(({ path, value }) => {
        const what = value.script ?? value.command ?? value.url ?? `of type ${value.type}`;
        return { path, text: `your ${group.event} hook ${what}${value.if === undefined ? '' : `, if ${value.if}`}` };
      }),
    );
  const { permissions } = policy.settings;
  const rules = ['deny', 'ask'].flatMap((list) => {
    const entries: unknown = isObject(permissions) ? permissions[list] : undefined;
    return (Array.isArray(entries) ? entries : []).flatMap((entry: unknown, index) =>
      typeof entry === 'string' && entryNamesTool(entry, tool)
        ? [{ path: ['settings', 'permissions', list, index], text: `your ${list} rule ${entry}` }]
        : [],
    );
  });
  return [...hooks, ...rules];
}
