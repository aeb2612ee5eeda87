// Edits to the hooks of one file: settings.json, an agent or a skill.
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { frontmatterAt } from '../clients/claude/folder.ts';
import { claudePlan } from '../clients/claude/index.ts';
import type { Compiled } from '../compile.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { hookName, scriptOf } from '../install/settings/describe.ts';
import { HANDLER_KEYS, type HandlerUnit, isHandler, matcherOf, unitsOf } from '../install/settings/units.ts';
import type { UserHook } from '../model/settings.ts';
import { GUARD_SCRIPT, HOOKS_FOLDER } from '../output/hook-script.ts';
import { groupBy, type JsonObject } from '../util/data.ts';
import { canonical } from '../util/digest.ts';
import { type Change, generated, type Outcome, placeIn, unsupported } from './change.ts';
import { editAt, type KeyEdit } from './edit.ts';
import { hashesIn, type Output } from './output.ts';

/** A handler as the policy wants it and as it is installed. One of the two is absent if it was added or removed. */
export interface HookEdit {
  wanted?: HandlerUnit;
  found?: HandlerUnit;
}

/** From the most exact. The last two find a handler whose command was changed, and one that went to another event. */
const PAIRING_KEYS: ((unit: HandlerUnit) => unknown)[] = [
  ({ sha256 }) => sha256,
  ({ identity }) => identity,
  ({ at, value }) => [at, value.command ?? value.prompt ?? value.url ?? value.tool],
  (unit) => [unit.at, scriptOf(unit), matcherOf(unit.group)],
  ({ value }) => value,
];

/** For a handler whose command and matcher were both changed. It could as well be an unrelated one. */
function eventKey(unit: HandlerUnit): unknown {
  return [unit.at, scriptOf(unit)];
}

/** The handlers that differ. Two are paired only if no third could be meant. */
export function hookEdits(
  wanted: readonly HandlerUnit[],
  found: readonly HandlerUnit[],
  pairsByEvent: boolean,
): HookEdit[] {
  const free = new Set([...wanted, ...found]);
  const edits: HookEdit[] = [];
  for (const [pass, keyOf] of (pairsByEvent ? [...PAIRING_KEYS, eventKey] : PAIRING_KEYS).entries()) {
    const byKey = (units: readonly HandlerUnit[]): Map<string, HandlerUnit[]> =>
      groupBy(
        units.filter((unit) => free.has(unit)),
        (unit) => canonical(keyOf(unit)),
      );
    const candidates = byKey(found);
    for (const [key, units] of byKey(wanted)) {
      const matches = candidates.get(key) ?? [];
      const isPaired = pass === 0 ? matches.length > 0 : units.length === 1 && matches.length === 1;
      if (!isPaired) continue;
      for (const unit of [...units, ...matches]) free.delete(unit);
      if (pass > 0) edits.push({ wanted: units[0], found: matches[0] });
    }
  }
  return [
    ...edits,
    ...wanted.filter((unit) => free.has(unit)).map((unit) => ({ wanted: unit })),
    ...found.filter((unit) => free.has(unit)).map((unit) => ({ found: unit })),
  ];
}

/** What `hooks` holds beside its handlers and their matchers. Order, grouping and repeats change nothing. */
export function unknownIn(hooks: unknown): unknown[] {
  return unitsOf(hooks ?? {}, ['hooks']).flatMap((unit): unknown[] => {
    if (!isHandler(unit)) return unit.kind === 'container' ? [] : [unit.sha256];
    return [
      ...Object.entries(unit.value).filter(([key]) => !HANDLER_KEYS.includes(key)),
      ...Object.entries(unit.group).filter(([key]) => key !== 'matcher' && key !== 'hooks'),
    ];
  });
}

/** The user's hooks come first in each event, in the order of the policy. The rest are generated. */
function userHookOf(
  { hooks }: Compiled,
  file: string,
  all: readonly HandlerUnit[],
  unit: HandlerUnit,
): UserHook | undefined {
  const [, event] = unit.at;
  const index = all.filter(({ at }) => at[1] === event).indexOf(unit);
  return hooks.filter((hook) => hook.file === file && hook.event === event)[index];
}

function groupOf({ group }: HandlerUnit, handler: JsonObject): JsonObject {
  return { ...(group.matcher !== undefined && { matcher: group.matcher }), hooks: [handler] };
}

function knownKeysOf({ value }: HandlerUnit): JsonObject {
  return Object.fromEntries(Object.entries(value).filter(([key]) => HANDLER_KEYS.includes(key)));
}

function updates({ path, handler }: UserHook, wanted: HandlerUnit, found: HandlerUnit): KeyEdit[] {
  const keys = HANDLER_KEYS.filter((key) => canonical(wanted.value[key]) !== canonical(found.value[key]));
  const edits = keys.map((key) => editAt([...path, key], found.value[key]));
  if (wanted.at[1] === found.at[1]) {
    if (canonical(matcherOf(wanted.group)) === canonical(matcherOf(found.group))) return edits;
    // Otherwise the matcher also belongs to the other handlers of the group.
    if (wanted.group.hooks.length === 1)
      return [...edits, editAt([...path.slice(0, -2), 'matcher'], found.group.matcher)];
  }
  const moved = { ...handler, ...Object.fromEntries(keys.map((key) => [key, found.value[key]])) };
  return [
    { kind: 'remove', path },
    { kind: 'append', path: [...path.slice(0, -5), ...found.at], value: groupOf(found, moved) },
  ];
}

function hashesOf({ folder, settingHashes }: Output, file: string): Set<string> {
  return file === SETTINGS ? settingHashes : hashesIn({ hooks: frontmatterAt(folder, file)?.hooks });
}

/** The rules that a generated hook is there for. None for the guard before a call, which runs them all. */
function originsOf(compiled: Compiled, { path: [, owner] }: HookOwner, unit: HandlerUnit): PolicyPath[] {
  const script = compiled.files.find((output) => output.path === `claude/${HOOKS_FOLDER}/${scriptOf(unit)}`);
  if (script?.origin !== undefined) return [script.origin];
  const event = unit.at[1] ?? '';
  const isStop = ['Stop', 'SubagentStop'].includes(event);
  if (scriptOf(unit) !== GUARD_SCRIPT || (!isStop && event !== 'PostToolUse')) return [];
  return claudePlan(compiled)
    .rules.filter(({ judgesStops, finishedTools }) => (isStop ? judgesStops : finishedTools.globs.length > 0))
    .filter(({ hookedAgents }) => typeof owner !== 'string' || hookedAgents.includes(owner))
    .flatMap(({ rule }) => (rule.kind === 'check' ? [['checks', rule.name]] : []));
}

export interface HookOwner {
  file: string;
  /** The entry of the policy that has the `hooks` key. */
  path: PolicyPath;
  /** All the handlers that the policy gives the file. */
  handlers: HandlerUnit[];
}

export function hookOutcomes(compiled: Compiled, owner: HookOwner, { wanted, found }: HookEdit): Outcome[] {
  const { file, path, handlers } = owner;
  const unit = wanted ?? found;
  if (unit === undefined) return [];
  const name = hookName(unit);
  const hook = wanted && userHookOf(compiled, file, handlers, wanted);
  if (hook === undefined && (wanted !== undefined || scriptOf(unit) !== undefined))
    return [generated(compiled, file, `The ${name}`, originsOf(compiled, owner, unit))];
  const change = (verb: string, keys: KeyEdit[]): Change[] => [
    {
      path: file,
      summary: `${verb} the ${name}`,
      part: 'hooks',
      keys,
      isCarried(output): boolean {
        const hashes = hashesOf(output, file);
        return found === undefined ? !hashes.has(unit.sha256) : hashes.has(found.sha256);
      },
    },
  ];
  if (hook === undefined) {
    return change('added', [{ kind: 'append', path: [...path, ...unit.at], value: groupOf(unit, knownKeysOf(unit)) }]);
  }
  if (found === undefined) return change('removed', [{ kind: 'remove', path: hook.path }]);
  if (hook.source === 'key' && hook.handler.script !== undefined && found.value.command !== unit.value.command) {
    const place = placeIn(compiled, [...hook.path, 'script']);
    return [
      unsupported(file, `The command of the ${name} is made from ${place} and its "args". Make the change there.`),
    ];
  }
  return change('changed', updates(hook, unit, found));
}
