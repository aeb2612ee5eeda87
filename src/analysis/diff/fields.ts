import type { PermissionMode } from '../../clients/claude/facts/agents.ts';
import { toolListIn } from '../../policy/walk.ts';
import { getOwn, isObject, type JsonObject } from '../../util/data.ts';
import { shorten } from '../../util/words.ts';
import { type Change, change, changeOf, isSame, keysOfBoth, without } from './change.ts';

const MODES: (PermissionMode | undefined)[] = [
  'plan',
  'dontAsk',
  'default',
  'manual',
  undefined,
  'acceptEdits',
  'auto',
  'bypassPermissions',
];

/** Fields whose change can let more through, each with its values from strict to loose. Any other value counts as loosest. */
const SCALES: Record<string, unknown[]> = {
  permissionMode: MODES,
  defaultMode: MODES,
  isolation: ['worktree', 'remote', undefined],
  'disable-model-invocation': [true, false, undefined],
  disableAllHooks: [undefined, false],
  disableSkillShellExecution: [true, false, undefined],
  disableBypassPermissionsMode: ['disable', undefined],
  enableAllProjectMcpServers: [false, undefined],
  sandbox: [{ enabled: true }, undefined],
  ...Object.fromEntries(['mcpServers', 'enabledPlugins', 'agent', 'pi'].map((key) => [key, [undefined]])),
  hooks: [],
};

function isTighter(scale: unknown[], before: unknown, after: unknown): boolean {
  const [from, to] = [before, after].map((value) => scale.findIndex((step) => isSame(step, value)));
  return to !== undefined && to !== -1 && (from === -1 || to < (from ?? 0));
}

/** Lists of rules, and whether a new entry lets more through. */
const OPENING_LISTS: Record<string, boolean> = {
  'allowed-tools': true,
  'disallowed-tools': false,
  allow: true,
  additionalDirectories: true,
  enabledMcpjsonServers: true,
  disabledMcpjsonServers: false,
  deny: false,
  ask: false,
};

function shown(value: unknown): string {
  return value === undefined ? 'unset' : shorten(JSON.stringify(value), 60);
}

function listChanges(subject: string, before: unknown, after: unknown, opens: boolean): Change[] {
  const entries = (list: unknown): string[] => (Array.isArray(list) ? list.map(String) : (toolListIn(list) ?? []));
  return [
    ...changeOf(
      opens ? 'widening' : 'narrowing',
      without(entries(after), entries(before)),
      (list) => `${subject} gains ${list}`,
    ),
    ...changeOf(
      opens ? 'narrowing' : 'widening',
      without(entries(before), entries(after)),
      (list) => `${subject} loses ${list}`,
    ),
  ];
}

export function fieldChanges(owner: string, before: JsonObject, after: JsonObject, handled: string[]): Change[] {
  return without(keysOfBoth(before, after), handled).flatMap((key) => {
    const [old, now] = [getOwn(before, key), getOwn(after, key)];
    const opens = getOwn(OPENING_LISTS, key);
    if (opens !== undefined) return listChanges(`"${key}" of ${owner}`, old, now, opens);
    if (key === 'permissions') return fieldChanges(key, isObject(old) ? old : {}, isObject(now) ? now : {}, []);
    const isList = key === 'skills' || key === 'paths';
    if (isList ? isSame(toolListIn(old)?.sort(), toolListIn(now)?.sort()) : isSame(old, now)) return [];
    // Settings such as `env` may hold secrets, and this text is posted on pull requests.
    const isShown = ![old, now].some((value) => typeof value === 'object') && key !== 'description';
    const message = `"${key}" of ${owner} changed${isShown ? ` from ${shown(old)} to ${shown(now)}` : ''}`;
    const scale = getOwn(SCALES, key);
    if (scale === undefined) return change('other', message);
    return change(isTighter(scale, old, now) ? 'narrowing' : 'widening', message);
  });
}

/** What a new agent or skill lets through by its own fields. */
export function grantsOf(
  owner: string,
  { permissionMode, mcpServers, 'allowed-tools': allowed }: JsonObject,
): Change[] {
  const granted = { permissionMode, mcpServers, 'allowed-tools': allowed };
  return fieldChanges(owner, {}, granted, []).filter(({ direction }) => direction === 'widening');
}
