import { BUILT_IN_AGENTS } from '../../clients/claude/facts/agents.ts';
import { splitToolList } from '../../clients/claude/facts/tools.ts';
import type { Model } from '../../model/model.ts';
import { knownTools } from '../../model/strip.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { getOwn } from '../../util/data.ts';
import { count, listSome } from '../../util/words.ts';
import { type Change, change, changeOf, type Direction, isSame, keysOfBoth, without } from './change.ts';
import { configurationChanges } from './configuration.ts';
import { reachChanges } from './escalation.ts';
import { ruleChanges } from './rules.ts';

export const DIRECTIONS: Direction[] = ['widening', 'narrowing', 'other'];

function labelChanges({ forge: before }: Policy, { forge: after }: Policy): Change[] {
  const { transitions: was = {}, ...oldForge } = before ?? {};
  const { transitions: is = {}, ...newForge } = after ?? {};
  const transitions = keysOfBoth(was, is).flatMap((name) => {
    const subject = `label transition ${name}`;
    const [old, now] = [getOwn(was, name), getOwn(is, name)];
    if (old === undefined || now === undefined)
      return change('other', old === undefined ? `new ${subject}` : `${subject} is gone`);
    const callers = (agents: typeof old.agents): string[] =>
      agents === undefined ? ['everyone'] : splitToolList(agents);
    const [gained, lost] = [
      without(callers(now.agents), callers(old.agents)),
      without(callers(old.agents), callers(now.agents)),
    ];
    const meaning = (transition: typeof old): unknown => ({
      ...transition,
      agents: undefined,
      cases: transition.cases?.map((entry) => JSON.stringify(entry)).sort(),
    });
    return [
      ...changeOf(
        'widening',
        old.agents === undefined ? [] : gained,
        (list) => `${subject} can now be triggered by ${list}`,
      ),
      ...changeOf(
        'narrowing',
        now.agents === undefined ? [] : lost,
        (list) => `${subject} can no longer be triggered by ${list}`,
      ),
      ...(isSame(meaning(old), meaning(now)) ? [] : change('other', `${subject} changed`)),
    ];
  });
  const isRedirected =
    before !== undefined && after !== undefined && !isSame([before.url, before.urlEnv], [after.url, after.urlEnv]);
  if (isRedirected) return [...change('widening', "the forge's credentials now go to another address"), ...transitions];
  return [...(isSame(oldForge, newForge) ? [] : change('other', 'the forge settings changed')), ...transitions];
}

function generalChanges(before: Policy, after: Policy): Change[] {
  const tests = ({ tests: list }: Policy): string[] =>
    list.map(({ agent = 'main', input = {}, ...test }) => JSON.stringify([agent, Object.entries(input).sort(), test]));
  const [dropped, added] = [without(tests(before), tests(after)), without(tests(after), tests(before))];
  const [learnt, forgotten] = [
    without(knownTools(after), knownTools(before)),
    without(knownTools(before), knownTools(after)),
  ];
  return [
    ...(before.scope === after.scope
      ? []
      : change(
          after.scope === 'project' ? 'widening' : 'other',
          `the scope changed from ${before.scope} to ${after.scope}`,
        )),
    ...changeOf(
      'widening',
      without(before.targets, after.targets),
      (list) => `nothing is generated for ${list} any more`,
    ),
    ...changeOf('other', without(after.targets, before.targets), (list) => `new target ${list}`),
    ...(before.name === after.name
      ? []
      : change('other', `the policy is renamed from ${before.name} to ${after.name}`)),
    ...(isSame(before.plugin ?? {}, after.plugin ?? {}) ? [] : change('other', 'the plugin manifest changed')),
    ...(learnt.length > 0 ? change('other', `the policy now lists ${listSome(learnt)}`) : []),
    ...(forgotten.length > 0 ? change('other', `the policy no longer lists ${listSome(forgotten)}`) : []),
    ...(dropped.length > 0 ? change('other', `${count(dropped.length, 'test')} removed or changed`) : []),
    ...(added.length > dropped.length ? change('other', `${count(added.length - dropped.length, 'test')} added`) : []),
  ];
}

/** What changed in effect between two policies, widenings first. */
export function changesBetween(before: Model, after: Model): Change[] {
  // An agent whose file is gone no longer runs. One that was only named, or is built in, goes on as one of `others`.
  const callers = keysOfBoth(before.rules.callers, after.rules.callers).filter(
    (name) =>
      Object.hasOwn(after.rules.callers, name) ||
      getOwn(before.rules.callers, name)?.external ||
      BUILT_IN_AGENTS.includes(name),
  );
  const changes = [
    ...ruleChanges(before, after, callers),
    ...reachChanges(before.rules, after.rules, callers),
    ...configurationChanges(before, after),
    ...labelChanges(before.project.policy, after.project.policy),
    ...generalChanges(before.project.policy, after.project.policy),
  ];
  return DIRECTIONS.flatMap((direction) => changes.filter((item) => item.direction === direction));
}
