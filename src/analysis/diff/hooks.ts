// Changes to the user's own code: hooks, however they got in, and the files that are copied.
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { matcherMatches, readMatcher } from '../../clients/claude/facts/hooks.ts';
import { SETTINGS } from '../../clients/claude/facts/settings.ts';
import { type Copy, copiesOf } from '../../model/copies.ts';
import type { Definition } from '../../model/definitions.ts';
import type { Model } from '../../model/model.ts';
import type { UserHook } from '../../model/settings.ts';
import { scriptAt } from '../../policy/scripts.ts';
import { getOwn, groupBy, unique } from '../../util/data.ts';
import { toBytes } from '../../util/decode.ts';
import { canonical } from '../../util/digest.ts';
import { shorten } from '../../util/words.ts';
import { type Change, change, type Direction, type Pair, pairUp } from './change.ts';
import type { Comparison, Side } from './comparison.ts';
import { at, atOld } from './place.ts';
import { settingsFiles, settingsName } from './settings.ts';

/** A hook of these events stops nothing. Like the next list, it leaves out events that are not known to be so. */
const CANNOT_BLOCK =
  `PostToolUse PostToolUseFailure PermissionDenied Notification SessionStart SessionEnd StopFailure Interrupt
  SubagentStart PostCompact PostModelSwitch Setup WorktreeRemove InstructionsLoaded CwdChanged FileChanged
  DirectoryAdded MessageDisplay`.split(/\s+/);

/** A hook of these events cannot approve, retry or rewrite a call. */
const CANNOT_APPROVE = [
  ...CANNOT_BLOCK.filter((event) => event !== 'PermissionDenied'),
  ...`UserPromptSubmit UserPromptExpansion Stop SubagentStop PostToolBatch PreCompact PreModelSwitch TeammateIdle
    TaskCreated TaskCompleted ConfigChange`.split(/\s+/),
];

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
  return shorten(
    /^[^=@]+\.(sh|bash|py|[cm]?[jt]s|rb|pl)["']?$/.test(next)
      ? `${program} ${next}`
      : `${program}${next === '' ? '' : ' …'}`,
    60,
  );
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

export function hooksOf(comparison: Comparison, side: Side, owner: Definition | string | undefined): HookSet {
  return {
    model: comparison[side],
    hooks: (owner === undefined ? undefined : comparison.hooks[side].get(owner)) ?? [],
  };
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
    if (old === undefined)
      return now
        ? at(now.path, change(mayApprove(now) ? 'widening' : 'other', `new ${hookName(now)} in ${owner}`))
        : [];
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

/** Text for the model or for people, and pictures. Any other file may be a script, its library or its data. */
const DOCUMENTS = [
  /^(agents|commands|docs|output-styles|rules|skills)\/.*\.md$/s,
  /^[^/]+\.md$/,
  /(^|\/)(README|LICEN[CS]E|CHANGELOG|NOTICE)(\.(md|txt))?$/,
  /\.(png|jpe?g|gif|webp|ico|pdf)$/i,
  /^keybindings\.json$/,
];

/** `commands` is the text of every hook. A hook may run a file whatever its name. */
function isDocument({ path, executable }: Copy, commands: string): boolean {
  return !executable && !commands.includes(path) && DOCUMENTS.some((pattern) => pattern.test(path));
}

/** Every copied file but the definitions and settings, which are compared field by field. */
function copiedFiles({ project, definitions, copies }: Model, settings: string[]): Copy[] {
  const supporting = definitions.flatMap(({ kind, name, file, path, isCopy }) => {
    const source = kind === 'skill' && !isCopy ? getOwn(project.policy.skills, name)?.files : undefined;
    return source === undefined ? [] : copiesOf(project, source, posix.dirname(file), path);
  });
  const compared = new Set([...settings, ...definitions.map(({ file }) => file)]);
  return [...copies, ...supporting].filter(({ path }) => !compared.has(path));
}

function skillFolder(path: string): string {
  return /^skills\/[^/]+\//.exec(path)?.[0] ?? '';
}

/** The old files by the path that they should have now: a skill takes its files along when it is renamed or removed. */
function expectedFiles({ before, after, skills }: Comparison, settings: string[]): Map<string, Copy> {
  const usedByHooks = new Set(JSON.stringify(after.hooks.map(({ handler }) => handler)).match(/skills\/[^/"]+\//g));
  const moves = new Map<string, string | undefined>();
  for (const pair of skills.values()) {
    const folder = skillFolder(pair.before?.file ?? '');
    if (folder !== '' && !usedByHooks.has(folder)) moves.set(folder, pair.after && skillFolder(pair.after.file));
  }
  const files = new Map<string, Copy>();
  for (const copy of copiedFiles(before, settings)) {
    const folder = skillFolder(copy.path);
    const moved = moves.has(folder) ? moves.get(folder) : folder;
    if (moved !== undefined) files.set(moved + copy.path.slice(folder.length), copy);
  }
  return files;
}

export function fileChanges(comparison: Comparison): Change[] {
  const { before, after } = comparison;
  const settings = settingsFiles(before, after).filter((file) => file !== SETTINGS);
  const commands = JSON.stringify([...before.hooks, ...after.hooks].map(({ handler }) => handler));
  const files = new Map(copiedFiles(after, settings).map((copy) => [copy.path, copy]));
  function changesOf({ name, before: old, after: now }: Pair<Copy>): Change[] {
    const direction = [old, now].every((copy) => copy === undefined || isDocument(copy, commands))
      ? 'other'
      : 'widening';
    if (old === undefined) return change(direction, `new file ${name}`);
    if (now === undefined) return change(direction, `${name} is gone`);
    if (!toBytes(old.bytes).equals(now.bytes)) return change(direction, `${name} changed`);
    if (old.executable === now.executable) return [];
    return change(direction, `${name} is ${now.executable ? 'now' : 'no longer'} executable`);
  }
  return pairUp(expectedFiles(comparison, settings), files, []).flatMap((pair) =>
    at((pair.after ?? pair.before)?.origin ?? [], changesOf(pair)),
  );
}
