// Compiles a draft, demotes whatever the compiler rejects or changes, and repeats. A demoted key moves under `extra`;
// if that fails too, its file is copied or the setting is left out. So the lint is not written a second time here, and
// the result both compiles and reproduces the folder.

import { isDeepStrictEqual } from 'node:util';
import { readFrontmatter } from '../clients/claude/facts/frontmatter.ts';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { type Compilation, type Compiled, compile } from '../compile.ts';
import { isError } from '../diagnostics/catalogue.ts';
import { type Diagnostic, diagnostic, type PolicyPath, type Position, type Problem } from '../diagnostics/types.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { filesIn } from '../output/file.ts';
import { NO_SUCH_FILE, type PolicySource } from '../policy/project.ts';
import { LOCK_FILE } from '../policy/servers-lock.ts';
import { getOwn, groupBy, isObject, type JsonObject, unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { parentsOf } from '../util/paths.ts';
import { copiedAsIs } from './definitions.ts';
import { leaveOut } from './folder.ts';
import { destinationOf, type Layout, layOut, policyText } from './layout.ts';
import { WHOLE_FILE } from './source-text.ts';
import type { Draft, Notes, SourceDefinition, SourceSettings } from './types.ts';

export interface StablePolicy extends Layout {
  text: string;
  warnings: Problem[];
}

/** An edit of the draft. A round decides all its edits before it makes any. */
type Change = () => void;

const MAX_ROUNDS = 30;

export function compileInMemory(text: string, files: Layout['files']): Compilation {
  const lookups = files.flatMap((file) => [...parentsOf(file.path), file.path].map((named) => ({ named, file })));
  const byName = groupBy(lookups, ({ named }) => named);
  const read: PolicySource['read'] = (name) =>
    byName.get(name)?.map(({ file }) => ({ ...file, path: file.path.slice(name.length + 1) })) ??
    (name === LOCK_FILE ? NO_SUCH_FILE : { unreadable: 'it was not imported' });
  return compile({
    file: 'policy.yaml',
    bytes: Buffer.from(text),
    read,
    readBase: () => ({ unreadable: 'it was not imported' }),
  });
}

function definitionsByPath({ definitions }: Draft): (path: PolicyPath) => SourceDefinition | undefined {
  const byName = new Map(definitions.map((one) => [`${one.section}/${one.name}`, one]));
  return ([section, name]) => byName.get(`${section}/${name}`);
}

function demoteKey(draft: Draft, notes: Notes, definition: SourceDefinition, key: unknown, cause: string): Change {
  const { section, values, extraKeys, file, supporting, source } = definition;
  const isMovable = typeof key === 'string' && Object.hasOwn(values, key) && !(section === 'agents' && key === 'name');
  if (isMovable && !extraKeys.has(key)) return () => extraKeys.add(key);
  return () => {
    if (!draft.definitions.includes(definition)) return;
    draft.definitions = draft.definitions.filter((other) => other !== definition);
    draft.copies = [...draft.copies, file, ...supporting];
    notes.diagnostics.push(copiedAsIs(file.path, source.locate(['name']), cause));
  };
}

function demoteSetting(
  settings: SourceSettings,
  notes: Notes,
  [section, name, index]: PolicyPath,
  cause: string,
): Change {
  const key = String(name);
  const { extraKeys, validGroups } = settings;
  if (section === 'settings' && !extraKeys.has(key)) return () => extraKeys.add(key);
  if (section === 'hooks') {
    if (name === undefined) return () => extraKeys.add('hooks');
    return () =>
      validGroups.set(key, Math.min(typeof index === 'number' ? index : 0, validGroups.get(key) ?? Infinity));
  }
  return () => {
    if (!Object.hasOwn(settings.values, key)) return;
    Reflect.deleteProperty(settings.values, key);
    leaveOut({ notes }, `"${key}" in settings.json`, `a policy cannot express it: ${cause}`);
  };
}

function dropCopies(draft: Draft, notes: Notes, destination: string, cause: string): Change {
  return () => {
    draft.copies = draft.copies.filter(({ path }) => destinationOf(path) !== destination);
    leaveOut({ notes }, destination, `a policy cannot express it: ${cause}`);
  };
}

function changesForErrors(draft: Draft, notes: Notes, errors: Problem[]): Change[] {
  const definitionAt = definitionsByPath(draft);
  return errors.map(({ path, message, hint }) => {
    const [section, name, key] = path;
    const definition = definitionAt(path);
    if (definition !== undefined) return demoteKey(draft, notes, definition, key, message);
    if (section === 'files') return dropCopies(draft, notes, String(name), message);
    if (draft.settings !== undefined && ['settings', 'hooks', 'extra'].includes(String(section))) {
      return demoteSetting(draft.settings, notes, path, message);
    }
    throw new UserError(`The folder cannot become one policy. ${message}`, `${hint} Or import less, with --exclude.`);
  });
}

function differingKeys(wanted: JsonObject, found: JsonObject): string[] {
  const keys = unique([...Object.keys(wanted), ...Object.keys(found)]);
  return keys.filter((key) => !isDeepStrictEqual(getOwn(wanted, key), getOwn(found, key)));
}

function changesForSettings(settings: SourceSettings, notes: Notes, text: string): Change[] {
  const found: JsonObject = JSON.parse(text);
  // Through JSON, which has no negative zero.
  const wanted: JsonObject = JSON.parse(JSON.stringify(settings.values));
  const cause = 'the generated value would differ';
  return differingKeys(wanted, found).flatMap((key) => {
    if (key !== 'hooks' || settings.extraKeys.has(key))
      return [demoteSetting(settings, notes, ['settings', key], cause)];
    const events = isObject(wanted.hooks) && isObject(found.hooks) ? differingKeys(wanted.hooks, found.hooks) : [];
    const paths = events.filter((event) => settings.validGroups.get(event) !== 0).map((event) => ['hooks', event]);
    return (paths.length > 0 ? paths : [['hooks']]).map((path) => demoteSetting(settings, notes, path, cause));
  });
}

function changesForDifferences(draft: Draft, notes: Notes, { files }: Compiled): Change[] {
  const outputs = new Map(filesIn('claude', files).map(({ path, content }) => [path, content]));
  const textAt = (path: string): string => toBytes(outputs.get(path) ?? '{}').toString();
  const definitions = draft.definitions.flatMap((definition) => {
    const found = readFrontmatter(textAt(definition.file.path));
    const keys = found?.body === definition.body ? differingKeys(definition.values, found.values) : [undefined];
    return keys.map((key) => demoteKey(draft, notes, definition, key, 'A policy would change what this file says.'));
  });
  return [...definitions, ...(draft.settings ? changesForSettings(draft.settings, notes, textAt(SETTINGS)) : [])];
}

/** Changes the draft. */
export function compileUntilStable(draft: Draft, notes: Notes): StablePolicy {
  for (let round = 0; round < MAX_ROUNDS; round += 1) {
    const layout = layOut(draft);
    const text = policyText(layout.data, layout.comments);
    const { compiled, problems } = compileInMemory(text, layout.files);
    // The plugin target adapts frontmatter on purpose, so a plugin is compared with its files as a Claude folder.
    const compared =
      compiled && draft.plugin
        ? compileInMemory(policyText({ ...layout.data, targets: undefined }), layout.files)
        : { compiled, problems };
    const changes = compared.compiled
      ? changesForDifferences(draft, notes, compared.compiled)
      : changesForErrors(draft, notes, compared.problems.filter(isError));
    if (compiled !== undefined && changes.length === 0) return { ...layout, text, warnings: problems };
    for (const change of changes) change();
  }
  throw new Error(`the imported policy still does not compile after ${MAX_ROUNDS} rounds`);
}

function pathInSettings({ validGroups, extraKeys }: SourceSettings, path: PolicyPath): PolicyPath {
  if (path[0] === 'hooks') return path;
  const [, key, event, index, ...rest] = path;
  if (key !== 'hooks' || extraKeys.has(key) || event === undefined || typeof index !== 'number') return path.slice(1);
  return [key, event, index + (validGroups.get(String(event)) ?? 0), ...rest];
}

function pathInFrontmatter({ values }: SourceDefinition, [, , key, ...rest]: PolicyPath): PolicyPath {
  if (key === 'extra') return rest;
  if (key !== undefined && Object.hasOwn(values, key)) return [key, ...rest];
  // A warning about the whole agent is most often about its tools.
  return [['tools', 'disallowedTools'].find((list) => list in values) ?? 'name'];
}

/** Positions the compiler's warnings in the user's own files rather than in the policy. */
export function locateWarnings(draft: Draft, warnings: Problem[]): Diagnostic[] {
  const definitionAt = definitionsByPath(draft);
  function locate({ path, atKey, copiedFile }: Problem): [file: string, position: Position] {
    if (copiedFile !== undefined) return [copiedFile, WHOLE_FILE];
    const definition = definitionAt(path);
    if (definition !== undefined) {
      return [definition.source.path, definition.source.locate(pathInFrontmatter(definition, path), atKey)];
    }
    if (path[0] === 'files' || draft.settings === undefined) return [String(path[1] ?? ''), WHOLE_FILE];
    const { source } = draft.settings;
    return [source.path, source.locate(pathInSettings(draft.settings, path), atKey)];
  }
  return warnings.map((warning) => diagnostic(warning.code, ...locate(warning), warning.message, warning.hint));
}
