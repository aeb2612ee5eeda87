// Changes to the user's own hooks, however they got into the policy.
import { createHash } from 'node:crypto';
import { CANNOT_APPROVE, CANNOT_BLOCK, matcherMatches, readMatcher } from '../../clients/claude/facts/hooks.ts';
import type { Definition } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import type { UserHook } from '../../model/settings.ts';
import { scriptAt } from '../../policy/scripts.ts';
import { groupBy, unique } from '../../util/data.ts';
import { canonical } from '../../util/digest.ts';
import { shorten } from '../../util/words.ts';
import { type Change, change, type Direction, pairUp } from './change.ts';
import type { Comparison, Side } from './comparison.ts';
import { at, atOld } from './place.ts';
import { settingsFiles, settingsName } from './settings.ts';

export function mayBlock({ event, handler }: UserHook): boolean {
  return !CANNOT_BLOCK.includes(event) && handler.async !== true;
}

function mayApprove({ event, handler }: UserHook): boolean {
  return !CANNOT_APPROVE.includes(event) && handler.async !== true;
}

/** What a script does, wherever it is kept. */
export function scriptDigest({ project }: Model, path: string): string {
  const { content, interpreter } = scriptAt(project, path);
  return createHash('sha256')
    .update(`${interpreter.join(' ')}\n`)
    .update(content)
    .digest('hex');
}

/** The program and script that a command starts with. Its other words may contain a secret. */
export function commandName(command: string): string {
  const [program = '', next = ''] = command.trim().split(/\s+/);
  if (!/^[^=@]+$/.test(program)) return 'with a command';
  if (next === '') return shorten(program, 60);
  const isScript = /^[^=@]+\.(sh|bash|py|[cm]?[jt]s|rb|pl)["']?$/.test(next);
  return shorten(`${program} ${isScript ? next : '…'}`, 60);
}

function hookName({ event, handler: { script, command, type } }: UserHook): string {
  if (typeof script === 'string') return `${event} hook ${shorten(script, 60)}`;
  return `${event} hook ${typeof command === 'string' ? commandName(command) : `of type ${type}`}`;
}

/** Hooks with equal text here do the same when they run. `optionChanges` compares the fields that are left out. */
function behaviourOf(model: Model, { event, handler, source }: UserHook): string {
  const { script, timeout, onFailure, statusMessage, rewakeMessage, rewakeSummary, ...rest } = handler;
  const given = Object.entries(rest).filter(([, value]) => value !== false);
  const runs = source === 'key' && typeof script === 'string' ? scriptDigest(model, script) : script;
  return canonical([event, { type: 'command', ...Object.fromEntries(given), script: runs }]);
}

/** Whether `hooks` run on everything that `hook` does. False when in doubt, as for an edited regex. */
function coversMatcher(hooks: readonly UserHook[], { matcher }: UserHook): boolean {
  if (hooks.some((other) => other.matcher === matcher || readMatcher(other.matcher).kind === 'all')) return true;
  const read = readMatcher(matcher);
  return (
    read.kind === 'names' && read.names.every((name) => hooks.some((other) => matcherMatches(other.matcher, name)))
  );
}

/** For one handler, which may be registered several times on each side. */
function optionChanges(subject: string, hook: UserHook, before: UserHook[], after: UserHook[]): Change[] {
  const changes: Change[] = [];
  const report = (direction: Direction, text: string): void => {
    changes.push({
      direction: mayBlock(hook) || mayApprove(hook) ? direction : 'other',
      message: `${subject} ${text}`,
    });
  };
  if (!before.every((old) => coversMatcher(after, old))) report('widening', 'may no longer match all that it did');
  else if (!after.every((now) => coversMatcher(before, now)))
    report(mayApprove(hook) ? 'widening' : 'narrowing', 'matches more');

  // Of identical commands Claude Code keeps the last, so one copy without `onFailure` is enough to lose it.
  const failsClosed = (hooks: UserHook[]): boolean => hooks.every(({ handler }) => handler.onFailure === 'block');
  if (failsClosed(before) && !failsClosed(after)) report('widening', 'no longer blocks when it fails');
  if (!failsClosed(before) && failsClosed(after)) report('narrowing', 'now blocks when it fails');

  // A hook that times out lets the call through, unless it blocks on failure.
  const timeout = (hooks: UserHook[]): number =>
    Math.min(...hooks.map(({ handler }) => Number(handler.timeout ?? Infinity)));
  if (timeout(after) < timeout(before)) report(failsClosed(after) ? 'other' : 'widening', 'has a shorter timeout');
  if (timeout(after) > timeout(before)) report('other', 'has a longer timeout');

  const messages = (hooks: UserHook[]): string[] =>
    unique(
      hooks.map(({ handler }) => canonical([handler.statusMessage, handler.rewakeMessage, handler.rewakeSummary])),
    ).sort();
  if (messages(before).join() !== messages(after).join()) report('other', 'has another message');
  return changes;
}

/** The hooks of one settings file, agent or skill in one model. */
export interface HookSet {
  model: Model;
  hooks: readonly UserHook[];
}

export function hooksOf(comparison: Comparison, side: Side, owner: Definition | string): HookSet {
  return { model: comparison[side], hooks: comparison.hooks[side].get(owner) ?? [] };
}

/** Of equal commands Claude Code runs only the last, so a later copy decides whether the hook can block. */
function overriddenHooks(before: HookSet, after: HookSet): UserHook[] {
  const byCommand = ({ hooks }: HookSet): Map<string, UserHook[]> =>
    groupBy(hooks, ({ event, handler: { command, script, args, url, prompt } }) =>
      canonical([event, command, script, args, url, prompt]),
    );
  const had = byCommand(before);
  const overridden: UserHook[] = [];
  for (const [command, copies] of byCommand(after)) {
    const [old, now] = [had.get(command)?.at(-1), copies.at(-1)];
    if (copies.length < 2 || old === undefined || now === undefined || !mayBlock(old)) continue;
    const losesOnFailure = old.handler.onFailure === 'block' && now.handler.onFailure !== 'block';
    if (losesOnFailure || behaviourOf(before.model, old) !== behaviourOf(after.model, now)) overridden.push(old);
  }
  return overridden;
}

export function hookChanges(owner: string, before: HookSet, after: HookSet): Change[] {
  const byBehaviour = ({ model, hooks }: HookSet): Map<string, UserHook[]> =>
    groupBy(hooks, (hook) => behaviourOf(model, hook));
  const pairs = pairUp(byBehaviour(before), byBehaviour(after), [([first]) => first && hookName(first)]);
  const changes = pairs.flatMap(({ name, oldName, before: had = [], after: has = [] }) => {
    const [[old], [now]] = [had, has];
    if (old === undefined) {
      if (now === undefined) return [];
      return at(now.path, change(mayApprove(now) ? 'widening' : 'other', `new ${hookName(now)} in ${owner}`));
    }
    const subject = `the ${hookName(old)} of ${owner}`;
    if (now === undefined) return atOld(old.path, change(mayBlock(old) ? 'widening' : 'other', `${subject} is gone`));
    if (name === oldName) return at(now.path, optionChanges(subject, now, had, has));
    return at(now.path, change(mayBlock(old) || mayApprove(now) ? 'widening' : 'other', `${subject} changed`));
  });
  const overridden = overriddenHooks(before, after).flatMap((hook) =>
    atOld(
      hook.path,
      change('widening', `the ${hookName(hook)} of ${owner} is replaced by a later copy with other options`),
    ),
  );
  return [...changes, ...overridden];
}

export function sessionHookChanges(comparison: Comparison): Change[] {
  return settingsFiles(comparison.before, comparison.after).flatMap((file) =>
    hookChanges(settingsName(file), hooksOf(comparison, 'before', file), hooksOf(comparison, 'after', file)),
  );
}
