import type { CallSelector, Effect } from '../../model/rules.ts';
import type { ToolRule } from '../../model/tool-rules/index.ts';
import { includesRule } from '../../model/tool-rules/index.ts';
import { getOwn } from '../../util/data.ts';
import { type Change, change, changeOf, keysOfBoth } from './change.ts';

function beyond(rules: readonly ToolRule[] = [], others: readonly ToolRule[] = []): string[] {
  return rules.filter((rule) => !includesRule(others, rule)).map(({ text }) => text);
}

function inputChanges(subject: string, before: Record<string, string>, after: Record<string, string>): Change[] {
  return keysOfBoth(before, after).flatMap((field) => {
    const [old, now] = [getOwn(before, field), getOwn(after, field)];
    if (old === now) return [];
    if (now === undefined) return change('narrowing', `${subject} now applies whatever "${field}" holds`);
    return change(
      'widening',
      `${subject} now applies only when "${field}" matches /${now}/${old === undefined ? '' : `, not /${old}/`}`,
    );
  });
}

/** How the calls that a capability or check stops have changed. */
export function scopeChanges(
  subject: string,
  before: CallSelector & { effect: Effect },
  after: CallSelector & { effect: Effect },
): Change[] {
  const effect =
    after.effect === 'ask'
      ? change('widening', `${subject} now asks instead of denying`)
      : change('narrowing', `${subject} now denies instead of asking`);
  return [
    ...changeOf('widening', beyond(before.tools, after.tools), (list) => `${subject} no longer covers ${list}`),
    ...changeOf('widening', beyond(after.except, before.except), (list) => `${subject} now excepts ${list}`),
    ...changeOf('narrowing', beyond(after.tools, before.tools), (list) => `${subject} now covers ${list}`),
    ...changeOf('narrowing', beyond(before.except, after.except), (list) => `${subject} no longer excepts ${list}`),
    ...inputChanges(subject, before.input ?? {}, after.input ?? {}),
    ...(before.effect === after.effect ? [] : effect),
  ];
}
