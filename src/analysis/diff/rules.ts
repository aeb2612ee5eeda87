// Changes to capabilities, gates and checks, and to what callers reach by starting other agents.

import { disallows } from '../../clients/claude/facts/tools.ts';
import { checkApplies, gatesOf, heldBy, toolListsOf } from '../../model/callers.ts';
import { isStronger, mayStop } from '../../model/effects.ts';
import type { Model } from '../../model/model.ts';
import type { CallSelector, Capability, Check, Effect, Gate, Rules } from '../../model/rules.ts';
import { includesRule, selectsSomeCalls, type ToolRule } from '../../model/tool-rules/index.ts';
import type { Policy } from '../../policy/schema/policy.ts';
import { grantPath } from '../../policy/walk.ts';
import { getOwn, type JsonObject, memoize, unique } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { listSome } from '../../util/words.ts';
import { escalationOf } from '../escalation.ts';
import { allowanceChanges, newlyReachedAllowances } from './allowances.ts';
import {
  type Change,
  type Compare,
  change,
  changeOf,
  elsewhere,
  fieldChanges,
  inField,
  isWidening,
  keysOfBoth,
  type Pair,
  pairUp,
  subjectOf,
  without,
} from './change.ts';
import { type CallerPair, type Comparison, callerIn, newName } from './comparison.ts';
import { scriptDigest } from './hooks.ts';
import { at, atOld } from './place.ts';
import { beyond, texts, uncoveredStarts } from './selectors.ts';

type Selector = CallSelector & { effect: Effect };

const EFFECT_VERBS: Record<Effect, { does: string; doing: string }> = {
  deny: { does: 'denies', doing: 'denying' },
  ask: { does: 'asks', doing: 'asking' },
  warn: { does: 'warns', doing: 'warning' },
};

const reason: Compare = ({ owner }) => change('other', `the reason of ${owner} changed`);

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

const CAPABILITY_FIELDS: Record<keyof Policy['capabilities'][string], Compare> = {
  tools: elsewhere,
  except: elsewhere,
  input: elsewhere,
  holders: elsewhere,
  effect: elsewhere,
  gate: elsewhere,
  reason,
};

const GATE_FIELDS: Record<keyof Policy['gates'][string], Compare> = { match: elsewhere, unless: elsewhere, reason };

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

/** A removed rule and an added one that say the same are one rule, renamed. */
function pairRules<Rule>(
  before: Record<string, Rule>,
  after: Record<string, Rule>,
  meaning: (rule: Rule) => unknown,
): Pair<Rule>[] {
  return pairUp(new Map(Object.entries(before)), new Map(Object.entries(after)), [(rule) => canonical(meaning(rule))]);
}

function renameChange(kind: string, { name, oldName }: Pair<unknown>): Change[] {
  return name === oldName ? [] : change('other', `${kind} ${oldName} is renamed to ${name}`);
}

function inputChanges(subject: string, before: Record<string, string>, after: Record<string, string>): Change[] {
  return keysOfBoth(before, after).flatMap((field) => {
    const [old, now] = [getOwn(before, field), getOwn(after, field)];
    if (old === now) return [];
    if (now === undefined) return change('narrowing', `${subject} now applies whatever "${field}" contains`);
    const was = old === undefined ? '' : `, not /${old}/`;
    return change('widening', `${subject} now applies only when "${field}" matches /${now}/${was}`);
  });
}

/** Rules that name an agent or skill which is gone. If it was renamed, they no longer stop it. */
function rulesOnRemovedNames({ before, after }: Comparison, { tools }: CallSelector): string[] {
  const isGone = (section: 'callers' | 'skills', name: string): boolean =>
    Object.hasOwn(before.rules[section], name) && !Object.hasOwn(after.rules[section], name);
  return texts(
    tools.filter(
      (rule) =>
        (rule.kind === 'agent' && isGone('callers', rule.name)) ||
        (rule.kind === 'skill' && isGone('skills', rule.name)),
    ),
  );
}

/** How the calls that a capability or check stops have changed. */
function selectorChanges(comparison: Comparison, subject: string, old: Selector, now: Selector): Change[] {
  const followRenames = (rules: readonly ToolRule[] = [], current: readonly ToolRule[] = []): ToolRule[] =>
    rules.map((rule) => {
      if ((rule.kind !== 'agent' && rule.kind !== 'skill') || includesRule(current, rule)) return rule;
      return { ...rule, name: newName(comparison, rule.kind, rule.name) };
    });
  const [tools, except] = [followRenames(old.tools, now.tools), followRenames(old.except, now.except)];
  const changes = [
    ...inField(
      'tools',
      changeOf('widening', beyond(tools, now.tools), (list) => `${subject} no longer covers ${list}`),
    ),
    ...inField(
      'except',
      changeOf('widening', beyond(now.except, except), (list) => `${subject} now excepts ${list}`),
    ),
    ...inField(
      'tools',
      changeOf('narrowing', beyond(now.tools, tools), (list) => `${subject} now covers ${list}`),
    ),
    ...inField(
      'except',
      changeOf('narrowing', beyond(except, now.except), (list) => `${subject} no longer excepts ${list}`),
    ),
    ...inField('input', inputChanges(subject, old.input ?? {}, now.input ?? {})),
    ...changeOf(
      'widening',
      rulesOnRemovedNames(comparison, now),
      (list) => `${list} in ${subject} names something that the policy no longer has`,
    ),
  ];
  if (!changes.some(isWidening)) {
    changes.push(
      ...changeOf('widening', uncoveredStarts(comparison, old, now), (list) => `${subject} no longer covers ${list}`),
    );
  }
  if (old.effect === now.effect) return changes;
  const direction = isStronger(old.effect, now.effect) ? 'widening' : 'narrowing';
  const message = `${subject} now ${EFFECT_VERBS[now.effect].does} instead of ${EFFECT_VERBS[old.effect].doing}`;
  return [...changes, ...inField('effect', change(direction, message))];
}

/** Tools that agents were not even offered, and that now only the guard stops, as when a server no longer lists one. */
function unstrippedTools({ before, after }: Comparison, { name, oldName, after: now }: Pair<Capability>): string[] {
  // `lockChanges` reports a tool that joins or leaves group:mcp-read, and the guard does not stop that one.
  const isLetThrough = (tool: string): boolean =>
    after.tools.has(tool) && now !== undefined && !selectsSomeCalls(now, tool);
  const stripped = getOwn(after.stripped, name) ?? [];
  // A policy's first inline skill needs the Skill tool, and starts no agent.
  return (getOwn(before.stripped, oldName) ?? []).filter(
    (tool) => tool !== 'Skill' && !disallows(stripped, tool) && !isLetThrough(tool),
  );
}

function policyEntry({ project }: Model, section: 'capabilities' | 'gates' | 'checks', name: string): JsonObject {
  return getOwn<JsonObject>(project.policy[section], name) ?? {};
}

function heldSets(rules: Rules): (caller: string) => Set<string> {
  return memoize((caller: string) => new Set(heldBy(rules, caller)));
}

/** The changes of each rule, at its entry in the policy. */
function ofEachRule<Rule>(section: string, pairs: Pair<Rule>[], changesOf: (pair: Pair<Rule>) => Change[]): Change[] {
  return pairs.flatMap((pair) => at([section, pair.name], changesOf(pair)));
}

/** At the entry of `can` or `cannot` that is new or gone, or else at `holders`. */
function atGrant({ before, after }: Comparison, caller: string, pair: Pair<Capability>, changes: Change[]): Change[] {
  const old = grantPath(before.project.policy, callerIn(before.rules, caller), pair.oldName);
  const now = grantPath(after.project.policy, callerIn(after.rules, caller), pair.name);
  return now[0] === 'capabilities' && old[0] !== 'capabilities' ? atOld(old, changes) : at(now, changes);
}

function capabilityChanges(comparison: Comparison, pairs: Pair<Capability>[]): Change[] {
  const { before, after, callers } = comparison;
  const [heldBefore, heldAfter] = [heldSets(before.rules), heldSets(after.rules)];
  return ofEachRule('capabilities', pairs, (pair) => {
    const { name, oldName, before: old, after: now } = pair;
    const lacked = callers.filter(({ was }) => !heldBefore(was).has(oldName)).map((caller) => caller.name);
    const lacks = callers.filter(({ is }) => !heldAfter(is).has(name)).map((caller) => caller.name);
    const covered = listSome(texts((now ?? old)?.tools));
    const does = (callerNames: string): string =>
      mayStop((now ?? old)?.effect ?? 'deny')
        ? `keeps ${covered} from ${callerNames}`
        : `warns ${callerNames} about ${covered}`;
    if (old === undefined) {
      return change(
        lacks.length > 0 ? 'narrowing' : 'other',
        `new capability ${name} ${does(listSome(lacks) || 'nobody')}`,
      );
    }
    if (now === undefined) {
      const message = `capability ${name} is gone, and no longer ${does(listSome(lacked) || 'anyone')}`;
      return change(lacked.length > 0 ? 'widening' : 'other', message);
    }
    const edits = selectorChanges(comparison, name, old, now);
    if (!edits.some(isWidening) && lacks.some((caller) => toolListsOf(after.rules, caller) !== undefined)) {
      edits.push(
        ...changeOf(
          'widening',
          unstrippedTools(comparison, pair),
          (list) => `${name} no longer strips ${list}, which only the guard now stops`,
        ),
      );
    }
    return [
      ...without(lacked, lacks).flatMap((caller) =>
        atGrant(comparison, caller, pair, change('widening', `${caller} gains ${name}`)),
      ),
      ...without(lacks, lacked).flatMap((caller) =>
        atGrant(comparison, caller, pair, change('narrowing', `${caller} loses ${name}`)),
      ),
      ...edits.map(
        (edit): Change =>
          lacks.length > 0
            ? { ...edit, message: `${edit.message} (for ${listSome(lacks)})` }
            : { ...edit, direction: 'other' },
      ),
      ...fieldChanges(
        CAPABILITY_FIELDS,
        name,
        policyEntry(before, 'capabilities', oldName),
        policyEntry(after, 'capabilities', name),
      ),
      ...renameChange('capability', pair),
    ];
  });
}

function gateEdits(name: string, before: Gate, after: Gate): Change[] {
  const compare = (old: string[], now: string[], opens: string, closes: string): Change[] => [
    ...changeOf('widening', without(now, old), (list) => `gate ${name} ${opens} ${list}`),
    ...changeOf('narrowing', without(old, now), (list) => `gate ${name} ${closes} ${list}`),
  ];
  const patterns = ({ match }: Gate): string[] => match.map((pattern) => `/${pattern}/`);
  const words = ({ unless }: Gate, key: keyof NonNullable<Gate['unless']>): string[] =>
    (unless?.[key] ?? []).map((word) => word.trim().toLowerCase());
  const changes = [
    ...inField(
      'match',
      compare(
        patterns(before),
        patterns(after),
        'now passes a prompt that matches',
        'no longer passes a prompt that matches',
      ),
    ),
    ...inField(
      'unless',
      compare(
        words(before, 'anyWord'),
        words(after, 'anyWord'),
        'can now be bypassed with',
        'can no longer be bypassed with',
      ),
    ),
  ];
  if (before.unless === undefined || after.unless === undefined) return changes;
  return [
    ...changes,
    ...inField(
      'unless',
      compare(
        words(after, 'noWord'),
        words(before, 'noWord'),
        'can now be bypassed despite',
        'can no longer be bypassed beside',
      ),
    ),
  ];
}

function gateChanges({ before, after, callers }: Comparison): Change[] {
  const pairs = pairRules(before.rules.gates, after.rules.gates, ({ match, unless }) => [match, unless]);
  const newNames = new Map(pairs.map(({ name, oldName }) => [oldName, name]));
  const starts = callers
    .filter(({ isSession }) => !isSession)
    .flatMap(({ name, was, is, isNew }) => {
      const old = gatesOf(before.rules, was).map((gate) => newNames.get(gate) ?? gate);
      const now = gatesOf(after.rules, is);
      // A new agent lacks a gate of `others` only by lacking the capability behind it.
      return [
        ...changeOf(
          'widening',
          isNew ? [] : without(old, now),
          (list) => `${name} now starts without the gate ${list}`,
        ),
        ...changeOf('narrowing', without(now, old), (list) => `${name} now starts only through the gate ${list}`),
      ];
    });
  const edits = ofEachRule('gates', pairs, (pair) => {
    const { name, oldName, before: old, after: now } = pair;
    if (old === undefined || now === undefined) return [];
    return [
      ...gateEdits(name, old, now),
      ...fieldChanges(
        GATE_FIELDS,
        `gate ${name}`,
        policyEntry(before, 'gates', oldName),
        policyEntry(after, 'gates', name),
      ),
      ...renameChange('gate', pair),
    ];
  });
  return [...at(['gates'], starts), ...edits];
}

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

function checkChanges(comparison: Comparison): Change[] {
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
      ...inField(
        'agents',
        changeOf('widening', without(checked, checks), (list) => `${subject} no longer applies to ${list}`),
      ),
      ...inField(
        'agents',
        changeOf('narrowing', without(checks, checked), (list) => `${subject} now applies to ${list}`),
      ),
      ...selectorChanges(comparison, subject, old, now),
      ...inField('called', calledChanges(subject, old, now)),
      ...fieldChanges(CHECK_FIELDS, subject, checkFields(before, oldName, old), checkFields(after, name, now)),
      ...renameChange('check', pair),
    ];
  });
}

function reachChanges(comparison: Comparison, pairs: Pair<Capability>[]): Change[] {
  const { before, after, callers } = comparison;
  const [old, now] = [escalationOf(before.rules), escalationOf(after.rules)];
  const [heldBefore, heldAfter] = [heldSets(before.rules), heldSets(after.rules)];
  // A capability that is new, or only warned, restricted nobody before, so reaching it is no widening.
  const kept = pairs.filter((pair) => [pair.before, pair.after].every((side) => side && mayStop(side.effect)));
  return callers.flatMap((pair: CallerPair) => {
    const { name: caller, was, is } = pair;
    const [reached, reaches] = [new Set(old.gainsOf(was)), new Set(now.gainsOf(is))];
    const changed = kept.filter(
      ({ name, oldName }) =>
        reached.has(oldName) !== reaches.has(name) && !heldBefore(was).has(oldName) && !heldAfter(is).has(name),
    );
    const gained = [
      ...changed.map(({ name }) => name).filter((name) => reaches.has(name)),
      ...newlyReachedAllowances(comparison, pair, kept, { before: reached, after: reaches }),
    ];
    const lost = changed.map(({ name }) => name).filter((name) => !reaches.has(name));
    const chains = (): string[] =>
      gained
        .slice(0, 3)
        .map((capability) =>
          (now.chainFrom(is, capability)?.routes ?? [])
            .map(({ agent, way }) => `${agent} through ${way}`)
            .join(', then '),
        );
    return [
      ...changeOf(
        'widening',
        gained,
        (list) => `${caller} can now reach ${list} by starting ${unique(chains()).join('; or ')}`,
      ),
      ...changeOf('narrowing', lost, (list) => `${caller} can no longer reach ${list} by starting another agent`),
    ];
  });
}

export function ruleChanges(comparison: Comparison): Change[] {
  const capabilities = pairRules(
    comparison.before.rules.capabilities,
    comparison.after.rules.capabilities,
    ({ tools }) => texts(tools).sort(),
  );
  return [
    ...capabilityChanges(comparison, capabilities),
    ...allowanceChanges(comparison, capabilities),
    ...gateChanges(comparison),
    ...checkChanges(comparison),
    ...at(['capabilities'], reachChanges(comparison, capabilities)),
  ];
}
