// Compiles a draft, sets aside what the compiler refuses or reads differently, and repeats. So the lint is not
// written a second time here, and the result both compiles and gives the folder back.
import { isDeepStrictEqual } from 'node:util';
import { readFrontmatter } from '../clients/claude/facts/frontmatter.ts';
import { type Compilation, type Compiled, compile } from '../compile.ts';
import { isError } from '../diagnostics/catalogue.ts';
import type { Diagnostic, PolicyPath } from '../diagnostics/types.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { filesIn } from '../output/file.ts';
import type { PolicySource } from '../policy/project.ts';
import { getOwn, groupBy, isObject, type JsonObject, unique } from '../util/data.ts';
import { toBytes } from '../util/decode.ts';
import { parentsOf } from '../util/paths.ts';
import { copiedAsIs } from './definitions.ts';
import { leaveOut } from './folder.ts';
import { destinationOf, type Layout, layOut } from './layout.ts';
import { type Place, placesIn, policyText } from './policy-text.ts';
import type { Definition, Draft, Notes, Settings } from './types.ts';

export interface Settled extends Layout {
  text: string;
  compiled: Compiled;
  warnings: (Diagnostic & Place)[];
}

/** Takes one step away from the compiler's checks. A round decides all its changes before it makes any. */
type Change = () => void;

const MAX_ROUNDS = 30;

export function compileInMemory(text: string, files: Layout['files']): Compilation {
  const ways = files.flatMap((file) => [...parentsOf(file.path), file.path].map((named) => ({ named, file })));
  const byName = groupBy(ways, ({ named }) => named);
  const read: PolicySource['read'] = (name) =>
    byName.get(name)?.map(({ file }) => ({ ...file, path: file.path.slice(name.length + 1) })) ?? {
      unreadable: 'it was not imported',
    };
  return compile({ file: 'policy.yaml', bytes: Buffer.from(text), read });
}

export function definitionsByPath({ definitions }: Draft): (path: PolicyPath) => Definition | undefined {
  const byName = new Map(definitions.map((one) => [`${one.section}/${one.name}`, one]));
  return ([section, name]) => byName.get(`${section}/${name}`);
}

function keepKey(draft: Draft, notes: Notes, definition: Definition, key: unknown, cause: string): Change {
  const { section, values, kept, file, supporting, source } = definition;
  const isMovable = typeof key === 'string' && Object.hasOwn(values, key) && !(section === 'agents' && key === 'name');
  if (isMovable && !kept.has(key)) return () => kept.add(key);
  return () => {
    if (!draft.definitions.includes(definition)) return;
    draft.definitions = draft.definitions.filter((other) => other !== definition);
    draft.copies = [...draft.copies, file, ...supporting];
    notes.diagnostics.push(copiedAsIs(file.path, source.locate(['name']), cause));
  };
}

function keepSetting(settings: Settings, notes: Notes, [section, name, index]: PolicyPath, cause: string): Change {
  const key = String(name);
  const { kept, soundGroups } = settings;
  if (section === 'settings' && !kept.has(key)) return () => kept.add(key);
  if (section === 'hooks') {
    if (name === undefined) return () => kept.add('hooks');
    return () =>
      soundGroups.set(key, Math.min(typeof index === 'number' ? index : 0, soundGroups.get(key) ?? Infinity));
  }
  return () => {
    if (!Object.hasOwn(settings.values, key)) return;
    Reflect.deleteProperty(settings.values, key);
    leaveOut({ notes }, `"${key}" in settings.json`, `no policy can hold it: ${cause}`);
  };
}

function dropCopies(draft: Draft, notes: Notes, destination: string, cause: string): Change {
  return () => {
    draft.copies = draft.copies.filter(({ path }) => destinationOf(path) !== destination);
    leaveOut({ notes }, destination, `no policy can hold it: ${cause}`);
  };
}

function changesForErrors(draft: Draft, notes: Notes, errors: (Diagnostic & Place)[]): Change[] {
  const definitionAt = definitionsByPath(draft);
  return errors.map(({ path, message, hint }) => {
    const [section, name, key] = path;
    const definition = definitionAt(path);
    if (definition !== undefined) return keepKey(draft, notes, definition, key, message);
    if (section === 'files') return dropCopies(draft, notes, String(name), message);
    if (draft.settings !== undefined && ['settings', 'hooks', 'extra'].includes(String(section))) {
      return keepSetting(draft.settings, notes, path, message);
    }
    throw new UserError(`The folder cannot become one policy. ${message}`, `${hint} Or import less, with --exclude.`);
  });
}

function differingKeys(wanted: JsonObject, found: JsonObject): string[] {
  const keys = unique([...Object.keys(wanted), ...Object.keys(found)]);
  return keys.filter((key) => !isDeepStrictEqual(getOwn(wanted, key), getOwn(found, key)));
}

function changesForSettings(settings: Settings, notes: Notes, text: string): Change[] {
  const found: JsonObject = JSON.parse(text);
  // Through JSON, which has no negative zero.
  const wanted: JsonObject = JSON.parse(JSON.stringify(settings.values));
  const cause = 'it would come out differently';
  return differingKeys(wanted, found).flatMap((key) => {
    if (key !== 'hooks' || settings.kept.has(key)) return [keepSetting(settings, notes, ['settings', key], cause)];
    const events = isObject(wanted.hooks) && isObject(found.hooks) ? differingKeys(wanted.hooks, found.hooks) : [];
    const paths = events.filter((event) => settings.soundGroups.get(event) !== 0).map((event) => ['hooks', event]);
    return (paths.length > 0 ? paths : [['hooks']]).map((path) => keepSetting(settings, notes, path, cause));
  });
}

function changesForDifferences(draft: Draft, notes: Notes, { files }: Compiled): Change[] {
  const outputs = new Map(filesIn('claude', files).map(({ path, content }) => [path, content]));
  const textAt = (path: string): string => toBytes(outputs.get(path) ?? '{}').toString();
  const definitions = draft.definitions.flatMap((definition) => {
    const found = readFrontmatter(textAt(definition.file.path));
    const keys = found?.body === definition.body ? differingKeys(definition.values, found.values) : [undefined];
    return keys.map((key) => keepKey(draft, notes, definition, key, 'A policy would change what this file says.'));
  });
  return [
    ...definitions,
    ...(draft.settings ? changesForSettings(draft.settings, notes, textAt('settings.json')) : []),
  ];
}

/** Changes the draft. */
export function settle(draft: Draft, notes: Notes): Settled {
  for (let round = 0; round < MAX_ROUNDS; round += 1) {
    const layout = layOut(draft);
    const text = policyText(layout.data, layout.comments);
    const { compiled, diagnostics } = compileInMemory(text, layout.files);
    const placeAt = placesIn(diagnostics.length > 0 ? text : '');
    const placed = diagnostics.map((diagnostic) => ({ ...diagnostic, ...placeAt(diagnostic) }));
    const changes = compiled
      ? changesForDifferences(draft, notes, compiled)
      : changesForErrors(draft, notes, placed.filter(isError));
    if (compiled !== undefined && changes.length === 0) return { ...layout, text, compiled, warnings: placed };
    for (const change of changes) change();
  }
  throw new Error(`the imported policy still does not compile after ${MAX_ROUNDS} rounds`);
}
