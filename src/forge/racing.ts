// Whether one call can make two transitions set a status.

import { regexOf } from '../model/regex.ts';
import { includesRule } from '../model/tool-rules/index.ts';
import { getOwn } from '../util/data.ts';
import { shellRuleOf } from './after.ts';
import { plainLine } from './runtime/body.ts';
import type { LabelTransition } from './schema.ts';

/** The lines on which a transition sets a label, or `always`. */
function labelledLines({ label, cases = [] }: LabelTransition): string[] | 'always' {
  if (label !== undefined) return 'always';
  return cases.filter((entry) => entry.label).map((entry) => plainLine(entry.line));
}

function setLabelsTogether(left: LabelTransition, right: LabelTransition): boolean {
  const [first, second] = [labelledLines(left), labelledLines(right)];
  if (left.about !== right.about || first.length === 0 || second.length === 0) return false;
  return first === 'always' || second === 'always' || first.some((line) => second.includes(line));
}

/** The words of a pattern that only lists some, such as `^(create|submit)$`. Empty for any other pattern. */
function listedWords(pattern: string): string[] {
  const list = /^\^?(?:\((?:\?:)?)?([\w |^$-]+?)\)?\$?$/.exec(pattern)?.[1];
  return list?.replace(/[$^]/g, '').split('|') ?? [];
}

function areDisjoint(left: string, right: string): boolean {
  const words = [...listedWords(left), ...listedWords(right)];
  return words.length > 0 && !words.some((word) => regexOf(left).test(word) && regexOf(right).test(word));
}

function shareCalls(left: LabelTransition, right: LabelTransition): boolean {
  const [first, second] = [shellRuleOf(left), shellRuleOf(right)];
  const overlap =
    first && second ? includesRule([first], second) || includesRule([second], first) : left.after === right.after;
  if (!overlap) return false;
  return !Object.entries(left.input ?? {}).some(([field, pattern]) => {
    const other = getOwn(right.input ?? {}, field);
    return other !== undefined && areDisjoint(pattern, other);
  });
}

export function mayRace(left: LabelTransition, right: LabelTransition): boolean {
  return shareCalls(left, right) && setLabelsTogether(left, right);
}
