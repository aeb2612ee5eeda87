// Reads what only a plugin has: its manifest, its hooks files, and the libraries beside them.
import { basename, join, posix } from 'node:path';
import { PLUGIN_HOOKS, PLUGIN_MANIFEST, SETTINGS } from '../clients/claude/facts/settings.ts';
import { mergeHooks } from '../clients/claude/hooks.ts';
import { whyBadPluginName } from '../clients/claude/plugin-limits.ts';
import { policySchema } from '../policy/schema/policy.ts';
import { isObject, type JsonObject, parseJson, unique } from '../util/data.ts';
import { decodeUtf8 } from '../util/decode.ts';
import { isContained } from '../util/paths.ts';
import { filesAt, hasEntry, leaveOut, placeOf, readFound, type SourceFolder, warn } from './folder.ts';
import { policyNameFrom } from './name.ts';
import { isTooDeep, secretDiagnostics, sourceText, WHOLE_FILE, withLf } from './source-text.ts';
import type { FolderFile, SourceSettings, SourceValues } from './types.ts';

export interface SourcePlugin {
  name: string;
  /** The value of the policy's `plugin`. */
  fields: JsonObject;
  hooks: SourceSettings | undefined;
}

/** A plugin needs no manifest. A Claude folder may have a stray hooks.json, which Claude Code does not read. */
export function isPlugin(dir: string): boolean {
  const has = (path: string): boolean => hasEntry(join(dir, path));
  return has(PLUGIN_MANIFEST) || (has(PLUGIN_HOOKS) && !has(SETTINGS));
}

function readJson(folder: SourceFolder, path: string): SourceValues | undefined {
  const [file] = readFound(folder, filesAt(folder, path));
  if (file === undefined) return undefined;
  const text = withLf(decodeUtf8(file.bytes));
  const values = parseJson(text);
  if (isObject(values) && !isTooDeep(values)) {
    const source = sourceText(path, text, text);
    folder.notes.diagnostics.push(...source.losses, ...secretDiagnostics(path, text));
    return { source, values, extraKeys: new Set() };
  }
  const message = 'This is not one JSON object that can be read, so the policy has nothing of it.';
  const hint = 'Look for a comment or a trailing comma. Fix it, and import again.';
  warn(folder, 'not-imported', path, WHOLE_FILE, message, hint);
  leaveOut(folder, path, 'not valid JSON');
  return undefined;
}

function reportDropped(folder: SourceFolder, { source }: SourceValues, key: string, hint: string): void {
  const message = `A policy cannot express this "${key}", so the generated plugin lacks it.`;
  warn(folder, 'not-imported', source.path, source.locate([key], true), message, hint);
  leaveOut(folder, `"${key}" in ${source.path}`, 'a policy cannot express it');
}

function manifestFields(folder: SourceFolder, manifest: SourceValues): JsonObject {
  const { name: _name, hooks: _hooks, $schema: _schema, ...fields } = manifest.values;
  const kept = Object.entries(fields).filter(([key, value]) => {
    if (policySchema.shape.plugin.safeParse({ [key]: value }).success) return true;
    const hint = 'Claude Code finds parts in their usual places without it, such as agents/, commands/ and .mcp.json.';
    reportDropped(folder, manifest, key, hint);
    return false;
  });
  return Object.fromEntries(kept);
}

/** The manifest's `hooks` adds to hooks/hooks.json: further files, hooks in place, or a list of either. */
function readHooks(folder: SourceFolder, manifest: SourceValues | undefined): SourceSettings | undefined {
  const listed = [manifest?.values.hooks].flat();
  const named = listed.filter((entry) => typeof entry === 'string').map((path) => posix.normalize(path));
  const paths = named.filter((path) => isContained(path) && hasEntry(join(folder.root, path)));
  if (manifest !== undefined && paths.length < named.length) {
    reportDropped(folder, manifest, 'hooks', 'It names a file that is not in the plugin.');
  }
  const files = unique([PLUGIN_HOOKS, ...paths]).flatMap((path) => readJson(folder, path) ?? []);
  for (const file of files) {
    const others = Object.keys(file.values).filter((key) => !['hooks', 'description', '$schema'].includes(key));
    for (const key of others) reportDropped(folder, file, key, 'Events belong under "hooks".');
  }
  const inline = listed.filter(isObject).map((entry) => entry.hooks ?? entry);
  const hooks = mergeHooks(...files.map(({ values }) => values.hooks), ...inline);
  const first = files[0] ?? manifest;
  return hooks && first && { source: first.source, values: { hooks }, extraKeys: new Set(), validGroups: new Map() };
}

function pluginName(folder: SourceFolder, manifest: SourceValues | undefined): string {
  const given = typeof manifest?.values.name === 'string' ? manifest.values.name : basename(folder.root);
  const name = policyNameFrom(given) ?? 'plugin';
  const usable = whyBadPluginName(name) === undefined ? name : 'imported-plugin';
  if (usable !== given) {
    const message = `"${given}" cannot name a generated plugin: ${whyBadPluginName(given)?.cause}. It is "${usable}" now.`;
    const hint = "The name is the prefix of the plugin's agents and skills, so correct whatever uses the old one.";
    const position = manifest?.source.locate(['name']) ?? WHOLE_FILE;
    warn(folder, 'not-imported', PLUGIN_MANIFEST, position, message, hint);
  }
  return usable;
}

export function readPlugin(folder: SourceFolder): SourcePlugin {
  const manifest = readJson(folder, PLUGIN_MANIFEST);
  return {
    name: pluginName(folder, manifest),
    fields: manifest === undefined ? {} : manifestFields(folder, manifest),
    hooks: readHooks(folder, manifest),
  };
}

/** What is read elsewhere, or is no part of the installed plugin. */
const NOT_COPIED = ['agents', SETTINGS, placeOf(PLUGIN_MANIFEST), '.git', '.github', '.claude', '.bylaw', 'CLAUDE.md'];

/** All that nothing has read yet, since a script may load any file of its plugin. */
export function remainingFiles(folder: SourceFolder, names: readonly string[]): FolderFile[] {
  const found = names.filter((name) => !NOT_COPIED.includes(name)).flatMap((name) => filesAt(folder, name));
  return readFound(
    folder,
    found.filter(({ path, real }) => folder.taken.get(real) !== path),
  );
}
