import { splitToolList } from '../../clients/claude/facts/tools.ts';
import type { Forge, Transition } from '../../forge/schema.ts';
import { getOwn } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import {
  type Change,
  type Compare,
  change,
  changeOf,
  elsewhere,
  fieldChanges,
  harmless,
  harmlessWord,
  keysOfBoth,
  without,
} from './change.ts';
import { at } from './place.ts';

const forgeAddress: Compare = () => change('widening', "the forge's credentials now go to another address");
const forgeCredential: Compare = ({ key }) => change('widening', `the forge now gets another variable as "${key}"`);

const FORGE_FIELDS: Record<keyof Forge, Compare> = {
  kind: harmlessWord,
  url: forgeAddress,
  urlEnv: forgeAddress,
  tokenEnv: forgeCredential,
  userEnv: forgeCredential,
  passwordEnv: forgeCredential,
  statusPrefix: harmless,
  transitions: elsewhere,
};

const TRANSITION_FIELDS: Record<keyof Transition, Compare> = {
  agents: elsewhere,
  after: harmless,
  input: elsewhere,
  about: harmlessWord,
  fields: harmless,
  label: harmless,
  comment: harmless,
  cases: harmless,
};

function transitionInputChanges(
  subject: string,
  { input: before = {} }: Transition,
  { input: after = {} }: Transition,
): Change[] {
  return keysOfBoth(before, after).flatMap((field) => {
    const [old, now] = [getOwn(before, field), getOwn(after, field)];
    if (old === now) return [];
    if (now === undefined) return change('widening', `${subject} is now triggered whatever "${field}" contains`);
    const condition = `when "${field}" matches /${now}/`;
    if (old === undefined) return change('narrowing', `${subject} is now triggered only ${condition}`);
    return change('widening', `${subject} is now triggered ${condition}, not /${old}/`);
  });
}

function transitionChanges(name: string, old: Transition | undefined, now: Transition | undefined): Change[] {
  const subject = `label transition ${name}`;
  if (old === undefined) return change('other', `new ${subject}`);
  if (now === undefined) return change('other', `${subject} is gone`);
  const beyond = ({ agents }: Transition, other: Transition): string[] =>
    other.agents === undefined ? [] : without(splitToolList(agents ?? 'everyone'), splitToolList(other.agents));
  const sorted = (transition: Transition): Record<string, unknown> => ({
    ...transition,
    cases: transition.cases?.map(canonical).sort(),
  });
  return [
    ...changeOf('widening', beyond(now, old), (list) => `${subject} can now be triggered by ${list}`),
    ...changeOf('narrowing', beyond(old, now), (list) => `${subject} can no longer be triggered by ${list}`),
    ...transitionInputChanges(subject, old, now),
    ...fieldChanges(TRANSITION_FIELDS, subject, sorted(old), sorted(now)),
  ];
}

export function forgeChanges(
  before: Forge | undefined,
  after: Forge | undefined,
  renamed: Map<string, string>,
): Change[] {
  const [was, is] = [before?.transitions ?? {}, after?.transitions ?? {}];
  const transitions = keysOfBoth(was, is).flatMap((name) => {
    const old = getOwn(was, name);
    const agents =
      old?.agents === undefined ? undefined : splitToolList(old.agents).map((agent) => renamed.get(agent) ?? agent);
    return at(['forge', 'transitions', name], transitionChanges(name, old && { ...old, agents }, getOwn(is, name)));
  });
  if (after === undefined) return before === undefined ? [] : [...change('other', 'the forge is gone'), ...transitions];
  if (before === undefined) return [...change('widening', 'hooks now send credentials to a forge'), ...transitions];
  return [...fieldChanges(FORGE_FIELDS, 'the forge', before, after), ...transitions];
}
