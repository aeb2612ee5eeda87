import { checkApplies, gatesOf, holds } from '../../model/callers.ts';
import type { Model } from '../../model/model.ts';
import type { CallSelector, Check, Gate, Rules } from '../../model/rules.ts';
import { scriptAt } from '../../policy/scripts.ts';
import { getOwn } from '../../util/data.ts';
import { listSome } from '../../util/words.ts';
import { type Change, change, changeOf, isSame, keysOfBoth, without } from './change.ts';
import { scopeChanges } from './scopes.ts';

/** An agent that one side does not name is one of `others` there. */
export function callerIn(rules: Rules, name: string): string {
  return Object.hasOwn(rules.callers, name) ? name : 'others';
}

function covers({ tools }: CallSelector): string {
  return listSome(tools.map(({ text }) => text));
}

function reasonChange(subject: string, before: { reason?: string }, after: { reason?: string }): Change[] {
  return before.reason === after.reason ? [] : change('other', `the reason of ${subject} changed`);
}

function capabilityChanges(before: Rules, after: Rules, callers: string[]): Change[] {
  return keysOfBoth(before.capabilities, after.capabilities).flatMap((name) => {
    const [old, now] = [getOwn(before.capabilities, name), getOwn(after.capabilities, name)];
    const lacking = (rules: Rules): string[] =>
      callers.filter((caller) => !holds(rules, callerIn(rules, caller), name));
    const [lacked, lacks] = [lacking(before), lacking(after)];
    if (old === undefined) {
      return now
        ? change(
            lacks.length > 0 ? 'narrowing' : 'other',
            `new capability ${name} keeps ${covers(now)} from ${listSome(lacks) || 'nobody'}`,
          )
        : [];
    }
    if (now === undefined) {
      return change(
        lacked.length > 0 ? 'widening' : 'other',
        `capability ${name} is gone, and no longer keeps ${covers(old)} from ${listSome(lacked) || 'anyone'}`,
      );
    }
    return [
      ...without(lacked, lacks).flatMap((caller) => change('widening', `${caller} gains ${name}`)),
      ...without(lacks, lacked).flatMap((caller) => change('narrowing', `${caller} loses ${name}`)),
      ...scopeChanges(name, old, now).map(
        ({ direction, message }): Change =>
          lacks.length > 0
            ? { direction, message: `${message} (for ${listSome(lacks)})` }
            : { direction: 'other', message },
      ),
      ...reasonChange(name, old, now),
    ];
  });
}

function gateChanges(name: string, before: Gate, after: Gate): Change[] {
  const compare = (old: string[] = [], now: string[] = [], opens: string, closes: string): Change[] => [
    ...changeOf('widening', without(now, old), (list) => `gate ${name} ${opens} ${list}`),
    ...changeOf('narrowing', without(old, now), (list) => `gate ${name} ${closes} ${list}`),
  ];
  const slashed = ({ match }: Gate): string[] => match.map((pattern) => `/${pattern}/`);
  const hasBothBypasses = before.unless !== undefined && after.unless !== undefined;
  return [
    ...compare(
      slashed(before),
      slashed(after),
      'now passes a prompt that matches',
      'no longer passes a prompt that matches',
    ),
    ...compare(
      before.unless?.anyWord,
      after.unless?.anyWord,
      'can now be bypassed with',
      'can no longer be bypassed with',
    ),
    ...(hasBothBypasses
      ? compare(
          after.unless?.noWord,
          before.unless?.noWord,
          'can now be bypassed despite',
          'can no longer be bypassed beside',
        )
      : []),
    ...reasonChange(`gate ${name}`, before, after),
  ];
}

function startChanges(before: Rules, after: Rules, callers: string[]): Change[] {
  const gated = callers
    .filter((caller) => caller !== 'main')
    .flatMap((caller) => {
      const [old, now] = [gatesOf(before, callerIn(before, caller)), gatesOf(after, callerIn(after, caller))];
      return [
        ...changeOf('widening', without(old, now), (list) => `${caller} now starts without the gate ${list}`),
        ...changeOf('narrowing', without(now, old), (list) => `${caller} now starts only through the gate ${list}`),
      ];
    });
  const edited = Object.entries(after.gates).flatMap(([name, now]) => {
    const old = getOwn(before.gates, name);
    return old === undefined ? [] : gateChanges(name, old, now);
  });
  return [...gated, ...edited];
}

function conditionsOf({ project }: Model, name: string, { branch, notBranch }: Check): Record<string, unknown> {
  const run = getOwn(project.policy.checks, name)?.run;
  return { branch, notBranch, run: run && scriptAt(project, run).content };
}

function checkChanges(before: Model, after: Model, callers: string[]): Change[] {
  return keysOfBoth(before.rules.checks, after.rules.checks).flatMap((name) => {
    const subject = `check ${name}`;
    const [old, now] = [getOwn(before.rules.checks, name), getOwn(after.rules.checks, name)];
    if (old === undefined) return now ? change('narrowing', `new ${subject} on ${covers(now)}`) : [];
    if (now === undefined) return change('widening', `${subject} on ${covers(old)} is gone`);
    const checked = callers.filter((caller) => checkApplies(old, callerIn(before.rules, caller)));
    const checks = callers.filter((caller) => checkApplies(now, callerIn(after.rules, caller)));
    const [was, is] = [conditionsOf(before, name, old), conditionsOf(after, name, now)];
    const conditions = Object.keys(is).flatMap((key) => {
      if (isSame(was[key], is[key])) return [];
      if (was[key] === undefined) return change('narrowing', `${subject} gains a "${key}" condition`);
      if (is[key] === undefined) return change('widening', `${subject} loses its "${key}" condition`);
      return change(
        'widening',
        key === 'run'
          ? `the script of ${subject} changed`
          : `"${key}" of ${subject} changed from /${was[key]}/ to /${is[key]}/`,
      );
    });
    return [
      ...changeOf('widening', without(checked, checks), (list) => `${subject} no longer applies to ${list}`),
      ...changeOf('narrowing', without(checks, checked), (list) => `${subject} now applies to ${list}`),
      ...scopeChanges(subject, old, now),
      ...conditions,
      ...(old.run && now.run && old.run.timeout !== now.run.timeout
        ? change('other', `the timeout of ${subject} changed`)
        : []),
      ...reasonChange(subject, old, now),
    ];
  });
}

/** Changes to capabilities, gates and checks, for each of `callers`. */
export function ruleChanges(before: Model, after: Model, callers: string[]): Change[] {
  return [
    ...capabilityChanges(before.rules, after.rules, callers),
    ...startChanges(before.rules, after.rules, callers),
    ...checkChanges(before, after, callers),
  ];
}
