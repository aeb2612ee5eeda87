// What Claude Code 2.1.358 does with hooks that the policy's own `hooks` would refuse.
import { findHooksProblems } from '../../../clients/claude/facts/settings.ts';
import { isError } from '../../../diagnostics/catalogue.ts';
import { type PolicyPath, type Problem, problem } from '../../../diagnostics/types.ts';
import { type Hooks, handlerSchema, hooksSchema } from '../../../policy/schema/hooks.ts';
import type { Policy } from '../../../policy/schema/policy.ts';
import { getOwn, isObject, type JsonObject } from '../../../util/data.ts';
import type { LintContext } from '../context.ts';
import { hookProblems } from '../hooks.ts';
import { uncheckedKeys } from './unchecked.ts';

/** Whose hooks they are. Those of settings.json have no owner. */
type Owner = readonly [] | readonly ['agents' | 'skills', string];

export const HOOK_SHAPE =
  'An event takes a list of {matcher, hooks: [{type: command, command}]}. To keep a tool from an agent, use a capability.';

const GROUP_KEYS = ['matcher', 'hooks'];
const HANDLER_KEYS = Object.keys(handlerSchema.shape).filter((key) => key !== 'script');

function withOnly(policy: Policy, owner: Owner, hooks: Hooks): Policy {
  const empty = { ...policy, hooks: {}, agents: {}, skills: {} };
  if (owner.length === 0) return { ...empty, hooks };
  const [section, name] = owner;
  return { ...empty, [section]: { [name]: { ...getOwn<object>(policy[section], name), hooks } } };
}

function ignoredKeys(path: PolicyPath, mapping: JsonObject, known: string[]): Problem[] {
  const keys = Object.keys(mapping).filter((key) => !known.includes(key));
  return uncheckedKeys(path, keys, (named) => `The client loads this hook, and ignores ${named}.`);
}

/** A group that the client loads gets the checks of any other hook, as warnings. */
function groupProblems(context: LintContext, owner: Owner, event: string, index: number, group: unknown): Problem[] {
  if (!isObject(group) || !Array.isArray(group.hooks)) return [];
  const path = [...owner, 'extra', 'hooks', event, index];
  const handlers = group.hooks.filter(isObject);
  const known = handlers.map((handler) =>
    Object.fromEntries(Object.entries(handler).filter(([key]) => HANDLER_KEYS.includes(key))),
  );
  const { data } = hooksSchema.safeParse({ [event]: [{ matcher: group.matcher, hooks: known }] });
  const found = data ? hookProblems({ ...context, policy: withOnly(context.policy, owner, data) }) : [];
  const groupDepth = [...owner, 'hooks', event, index].length;
  return [
    ...ignoredKeys(path, group, GROUP_KEYS),
    ...handlers.flatMap((handler, at) => ignoredKeys([...path, 'hooks', at], handler, HANDLER_KEYS)),
    ...found.map((one) => ({
      ...one,
      code: isError(one) ? 'dead-hook' : one.code,
      path: [...path, ...one.path.slice(groupDepth)],
    })),
  ];
}

/** All but the faults that cost the whole file, which differ by the kind of file. */
export function extraHookProblems(context: LintContext, owner: Owner, hooks: unknown): Problem[] {
  if (hooks === undefined || hooks === null) return [];
  const faults = findHooksProblems(hooks);
  const faulty = new Set(faults.map(({ path }) => JSON.stringify(path.slice(0, 2))));
  const skipped = faults
    .filter(({ dropsFile }) => !dropsFile)
    .map(({ path, message }) =>
      problem('dead-hook', [...owner, 'extra', 'hooks', ...path], `The client skips this: ${message}.`, HOOK_SHAPE),
    );
  const loaded = Object.entries(isObject(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    Array.isArray(groups) && !faulty.has(JSON.stringify([event]))
      ? groups.flatMap((group: unknown, index) =>
          faulty.has(JSON.stringify([event, index])) ? [] : groupProblems(context, owner, event, index, group),
        )
      : [],
  );
  return [...skipped, ...loaded];
}
