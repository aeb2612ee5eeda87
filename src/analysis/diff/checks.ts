import { checkApplies } from '../../model/callers.ts';
import type { Model } from '../../model/model.ts';
import type { Check } from '../../model/rules.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { getOwn, type JsonObject } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import {
  type Change,
  type Compare,
  change,
  changeIn,
  changeOf,
  elsewhere,
  fieldChanges,
  inField,
  keysOfBoth,
  subjectOf,
  without,
} from './change.ts';
import type { Comparison } from './comparison.ts';
import { scriptDigest } from './hooks.ts';
import { ofEachRule, pairRules, policyEntry, reason, renameChange } from './rule-pairs.ts';
import { beyond, selectorChanges, texts } from './selectors.ts';

const condition: Compare = (field) => {
  const { key, owner, before, after } = field;
  if (before === undefined) return change('narrowing', `${owner} gains a "${key}" condition`);
  if (after === undefined) return change('widening', `${owner} loses its "${key}" condition`);
  if (key === 'run') return change('widening', `the script of ${owner} changed`);
  // A command may contain a secret, and this text is posted on pull requests.
  if (key === 'command') return change('widening', `the command of ${owner} changed`);
  return change('widening', `${subjectOf(field)} changed from /${before}/ to /${after}/`);
};

/** A script that runs out of time fails its check. */
const timeout: Compare = ({ owner, before, after }) => {
  if (before === undefined || after === undefined) return [];
  const direction = Number(after) > Number(before) ? 'widening' : 'narrowing';
  return change(direction, `the timeout of ${owner} changed from ${before} to ${after} seconds`);
};

const tries: Compare = ({ owner, before, after }) => {
  if (before === undefined || after === undefined) return [];
  const direction = Number(after) < Number(before) ? 'widening' : 'narrowing';
  return change(direction, `the tries of ${owner} changed from ${before} to ${after}`);
};

const gitStates: Compare = ({ owner, before, after }) => {
  const statesIn = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : []);
  const [old, now] = [statesIn(before), statesIn(after)];
  return [
    ...changeOf('widening', without(old, now), (list) => `${owner} no longer asks git for ${list}`),
    ...changeOf('narrowing', without(now, old), (list) => `${owner} now asks git for ${list}`),
  ];
};

const CHECK_FIELDS: Record<keyof Policy['checks'][string], Compare> = {
  when: elsewhere,
  tools: elsewhere,
  except: elsewhere,
  input: elsewhere,
  called: elsewhere,
  agents: elsewhere,
  effect: elsewhere,
  branch: condition,
  notBranch: condition,
  git: gitStates,
  issue: condition,
  command: condition,
  run: condition,
  tries,
  timeout,
  reason,
};

/** A library beside the script is a copied file, and is compared as one. */
function checkFields(model: Model, name: string, check: Check): JsonObject {
  const entry = policyEntry(model, 'checks', name);
  return {
    ...entry,
    run: typeof entry.run === 'string' ? scriptDigest(model, entry.run) : undefined,
    command: check.command?.line,
    timeout: (check.run ?? check.command)?.timeout,
    tries: check.tries,
  };
}

/** An agent must make one of these calls, so the more of them count, the more gets through. */
function calledChanges(subject: string, { called: old }: Check, { called: now }: Check): Change[] {
  if (old === undefined && now === undefined) return [];
  if (old === undefined) return change('narrowing', `${subject} now needs a call of ${listSome(texts(now?.tools))}`);
  if (now === undefined)
    return change('widening', `${subject} no longer needs a call of ${listSome(texts(old.tools))}`);
  const [was, is] = [old.input ?? {}, now.input ?? {}];
  const changed = keysOfBoth(was, is).filter((field) => getOwn(was, field) !== getOwn(is, field));
  const added = without(changed, Object.keys(was));
  const gained = [...beyond(now.tools, old.tools), ...beyond(old.except, now.except)];
  const lost = [...beyond(old.tools, now.tools), ...beyond(now.except, old.except)];
  return [
    ...changeOf('widening', gained, (list) => `${subject} is now also met by ${list}`),
    ...changeOf('narrowing', lost, (list) => `${subject} is no longer met by ${list}`),
    ...changeOf('widening', without(changed, added), (list) => `${subject} is now met by a call with another ${list}`),
    ...changeOf('narrowing', added, (list) => `${subject} now looks at the ${list} of the call`),
  ];
}

/** To follow the name of a check. */
function occasionOf({ when, tools }: Check): string {
  if (when === 'stop') return 'at a stop';
  return `${when ?? 'on'} ${listSome(texts(tools))}`;
}

export function checkChanges(comparison: Comparison): Change[] {
  const { before, after, callers } = comparison;
  const pairs = pairRules(before.rules.checks, after.rules.checks, (check) => {
    const { when, tools, called, branch, notBranch, git, issue, command } = check;
    return [when, texts(tools), texts(called?.tools), branch, notBranch, git, issue, command?.line];
  });
  return ofEachRule('checks', pairs, (pair) => {
    const { name, oldName, before: old, after: now } = pair;
    const subject = `check ${name}`;
    if (old === undefined) return now === undefined ? [] : change('narrowing', `new ${subject} ${occasionOf(now)}`);
    if (now === undefined) return change('widening', `${subject} ${occasionOf(old)} is gone`);
    if (old.when !== now.when) {
      const message = `${subject} is now judged ${occasionOf(now)}, and no longer ${occasionOf(old)}`;
      return inField('when', change('widening', message));
    }
    const checked = callers.filter(({ was }) => checkApplies(old, was)).map((caller) => caller.name);
    const checks = callers.filter(({ is }) => checkApplies(now, is)).map((caller) => caller.name);
    return [
      ...changeIn('agents', 'widening', without(checked, checks), (list) => `${subject} no longer applies to ${list}`),
      ...changeIn('agents', 'narrowing', without(checks, checked), (list) => `${subject} now applies to ${list}`),
      ...selectorChanges(comparison, subject, old, now),
      ...inField('called', calledChanges(subject, old, now)),
      ...fieldChanges(CHECK_FIELDS, subject, checkFields(before, oldName, old), checkFields(after, name, now)),
      ...renameChange('check', pair),
    ];
  });
}
