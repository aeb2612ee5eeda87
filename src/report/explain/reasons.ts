import { matcherMatches, TOOL_EVENTS } from '../../clients/claude/facts/hooks.ts';
import { entryNamesTool } from '../../clients/claude/facts/tools.ts';
import type { PolicyPath } from '../../diagnostics/types.ts';
import type { Decision, Objection, Pass } from '../../engine/decide.ts';
import type { Call } from '../../model/event.ts';
import type { Model } from '../../model/model.ts';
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

function passReason({ rules, project }: Model, { caller }: Call, { by: { kind, name }, because }: Pass): Reason {
  if (because === 'held') return { path: holdingPath(project.policy, caller, name), text: `${caller} holds ${name}` };
  if (because === 'excepted') return { path: ['capabilities', name, 'except'], text: `${name} excepts it` };
  if (kind === 'gate') return { path: ['gates', name, 'match'], text: `the prompt passes the gate ${name}` };
  const text =
    getOwn(rules.checks, name)?.run === undefined
      ? `the check ${name} passes here`
      : `the script of the check ${name} has the last word, and was not run`;
  return { path: ['checks', name], text };
}

export function reasonsFor(model: Model, call: Call, { verdict, trace }: Decision): Reason[] {
  if (verdict.effect !== 'allow') return [objectionReason(verdict, call)];
  return trace.filter((step) => step.effect === 'allow').map((step) => passReason(model, call, step));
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
