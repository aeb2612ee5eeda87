// The user's own settings and hooks, however they got into the policy: by a key, under `extra`, or in a copied file.

import { handlersIn } from '../clients/claude/facts/hooks.ts';
import { LOCAL_SETTINGS, PLUGIN_HOOKS, SETTINGS } from '../clients/claude/facts/settings.ts';
import type { PolicyPath } from '../diagnostics/types.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { getOwn, isObject, type JsonObject, parseJson } from '../util/data.ts';
import { decodeUtf8 } from '../util/decode.ts';
import type { Copy } from './copies.ts';
import type { Definition } from './definitions.ts';

export interface Setting {
  /** The settings file, in the Claude folder. */
  file: string;
  /** A top-level key other than `hooks`. */
  key: string;
  value: unknown;
  /** Its key in the policy, or the entry of `files` that copies its file. */
  path: PolicyPath;
}

/** One handler of one hook. */
export interface UserHook {
  /** The settings file or definition that registers it, in the Claude folder. */
  file: string;
  /** Absent for a settings file, whose hooks run for every caller. */
  owner?: Definition;
  event: string;
  matcher: string | undefined;
  /** In the client's shape, which is not checked under `extra` or in a copy. Only a `hooks` key resolves `script`. */
  handler: JsonObject;
  source: 'key' | 'extra' | 'copy';
  /** The handler in the policy, or the entry of `files` that copies its file. */
  path: PolicyPath;
}

/** The copied files from which Claude Code reads settings or hooks. */
const SETTINGS_FILES = [LOCAL_SETTINGS, PLUGIN_HOOKS];

function copiedSettings(copies: readonly Copy[]): { file: string; path: PolicyPath; values: JsonObject }[] {
  return copies
    .filter(({ path }) => SETTINGS_FILES.includes(path))
    .map(({ path, bytes, origin }) => {
      const values = parseJson(decodeUtf8(bytes));
      return { file: path, path: origin, values: isObject(values) ? values : {} };
    });
}

export function settingsOf(policy: Policy, copies: readonly Copy[]): Setting[] {
  const given = (['settings', 'extra'] as const).flatMap((section) =>
    Object.entries(policy[section]).map(([key, value]) => ({
      file: SETTINGS,
      key,
      value,
      path: [section, key],
    })),
  );
  const copied = copiedSettings(copies).flatMap(({ file, path, values }) =>
    Object.entries(values).map(([key, value]) => ({ file, key, value, path })),
  );
  return [...given, ...copied].filter(({ key }) => key !== 'hooks');
}

function hooksIn(hooks: unknown, place: Pick<UserHook, 'file' | 'owner' | 'source' | 'path'>): UserHook[] {
  return handlersIn(hooks).map((found) => ({
    ...place,
    ...found,
    path: place.source === 'copy' ? place.path : [...place.path, ...found.path],
  }));
}

function policyHooks(
  { hooks, extra }: { hooks?: unknown; extra?: JsonObject },
  { path, ...place }: Pick<UserHook, 'file' | 'owner' | 'path'>,
): UserHook[] {
  return [
    ...hooksIn(hooks, { ...place, source: 'key', path: [...path, 'hooks'] }),
    ...hooksIn(extra?.hooks, { ...place, source: 'extra', path: [...path, 'extra', 'hooks'] }),
  ];
}

export function hooksOf(policy: Policy, definitions: readonly Definition[], copies: readonly Copy[]): UserHook[] {
  const inDefinitions = definitions.flatMap((owner) => {
    const { kind, name, file, path, isCopy, frontmatter } = owner;
    if (isCopy) return hooksIn(frontmatter.hooks, { file, owner, source: 'copy', path });
    const entry = kind === 'agent' ? getOwn(policy.agents, name) : getOwn(policy.skills, name);
    return policyHooks(entry ?? {}, { file, owner, path });
  });
  return [
    ...policyHooks(policy, { file: SETTINGS, path: [] }),
    ...copiedSettings(copies).flatMap(({ file, path, values }) =>
      hooksIn(values.hooks, { file, source: 'copy', path }),
    ),
    ...inDefinitions,
  ];
}
