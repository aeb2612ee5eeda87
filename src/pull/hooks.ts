// Edits to the hooks of one file: settings.json, an agent or a skill.
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { type Folder, frontmatterAt, readSettings } from '../clients/claude/folder.ts';
import type { Compiled } from '../compile.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import { hookName, scriptOf } from '../install/settings/describe.ts';
import {
  HANDLER_KEYS,
  type HandlerUnit,
  handlersOf,
  isHandler,
  matcherOf,
  unitsOf,
} from '../install/settings/units.ts';
import type { UserHook } from '../model/settings.ts';
import { HOOKS_FOLDER } from '../output/hook-script.ts';
import { groupBy, type JsonObject } from '../util/data.ts';
import { canonical } from '../util/digest.ts';
import { type Change, generated, type Outcome, placeIn, unsupported } from './change.ts';
import { editAt, type KeyEdit } from './edit.ts';

/** A handler as the policy wants it and as it is installed. One of the two is absent if it was added or removed. */
export interface HookEdit {
  wanted?: HandlerUnit;
  found?: HandlerUnit;
}

/** From the most exact. The last finds a handler whose command was changed. */
const PAIRING_KEYS: ((unit: HandlerUnit) => unknown)[] = [
  ({ sha256 }) => sha256,
  ({ identity }) => identity,
  ({ at, value }) => [at, value.command ?? value.prompt ?? value.url ?? value.tool],
  (unit) => [unit.at, scriptOf(unit), matcherOf(unit.group)],
];

/** The handlers that differ. Two are paired only if no third could be meant. */
export function hookEdits(wanted: readonly HandlerUnit[], found: readonly HandlerUnit[]): HookEdit[] {
  const free = new Set([...wanted, ...found]);
  const edits: HookEdit[] = [];
  for (const [pass, keyOf] of PAIRING_KEYS.entries()) {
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
  const known = Object.entries(handler).filter(([key]) => HANDLER_KEYS.includes(key));
  return { ...(group.matcher !== undefined && { matcher: group.matcher }), hooks: [Object.fromEntries(known)] };
}

function updates({ path, handler }: UserHook, wanted: HandlerUnit, found: HandlerUnit): KeyEdit[] {
  const keys = HANDLER_KEYS.filter((key) => canonical(wanted.value[key]) !== canonical(found.value[key]));
  const edits = keys.map((key) => editAt([...path, key], found.value[key]));
  if (canonical(matcherOf(wanted.group)) === canonical(matcherOf(found.group))) return edits;
  if (wanted.group.hooks.length === 1)
    return [...edits, editAt([...path.slice(0, -2), 'matcher'], found.group.matcher)];
  // The matcher also belongs to the other handlers of the group.
  const moved = { ...handler, ...Object.fromEntries(keys.map((key) => [key, found.value[key]])) };
  return [
    { kind: 'remove', path },
    { kind: 'append', path: path.slice(0, -3), value: groupOf(found, moved) },
  ];
}

function hashesIn(output: Folder, file: string): Set<string> {
  const values = file === SETTINGS ? readSettings(output, file).data : frontmatterAt(output, file);
  return new Set(handlersOf(values).map(({ sha256 }) => sha256));
}

export interface HookOwner {
  file: string;
  /** The entry of the policy that has the `hooks` key. */
  path: PolicyPath;
  /** All the handlers that the policy gives the file. */
  handlers: HandlerUnit[];
}

export function hookOutcomes(
  compiled: Compiled,
  { file, path, handlers }: HookOwner,
  { wanted, found }: HookEdit,
): Outcome[] {
  const unit = wanted ?? found;
  if (unit === undefined) return [];
  const name = hookName(unit);
  const hook = wanted && userHookOf(compiled, file, handlers, wanted);
  if (hook === undefined && (wanted !== undefined || scriptOf(unit) !== undefined)) {
    const script = compiled.files.find((output) => output.path === `claude/${HOOKS_FOLDER}/${scriptOf(unit)}`);
    return [generated(compiled, file, `The ${name}`, script?.origin ? [script.origin] : [])];
  }
  const change = (verb: string, keys: KeyEdit[]): Change[] => [
    {
      path: file,
      summary: `${verb} the ${name}`,
      part: 'hooks',
      keys,
      isCarried(_compiled, output): boolean {
        const hashes = hashesIn(output, file);
        return found === undefined ? !hashes.has(unit.sha256) : hashes.has(found.sha256);
      },
    },
  ];
  if (hook === undefined) {
    return change('added', [{ kind: 'append', path: [...path, ...unit.at], value: groupOf(unit, unit.value) }]);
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
