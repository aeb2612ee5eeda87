// A draft as the data of a policy, and the files beside it.
import { agentPath } from '../model/definitions.ts';
import { isObject, type JsonObject } from '../util/data.ts';
import { placeOf } from './places.ts';
import type { Definition, Draft, FolderFile, Settings } from './types.ts';

/** Lines to put above the key at `path`. */
export interface Comment {
  path: string[];
  lines: string[];
}

export interface Layout {
  data: JsonObject;
  /** With paths relative to the policy. */
  files: FolderFile[];
  /** The folders that the policy copies whole, so that a stranger's file in one would be installed. */
  folders: string[];
  comments: Comment[];
}

// The client loads neither, so a policy inside the Claude folder never reads a file that `apply` writes.
const PROMPTS = 'prompts';
const FILES = 'files';

function unlessEmpty(entries: [string, unknown][]): JsonObject | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The key under `files` that covers a copied file. */
export function destinationOf(path: string): string {
  const place = placeOf(path);
  if (place === 'agents') return path;
  return place === 'skills' ? path.split('/', 2).join('/') : place;
}

function definitionEntry({ section, name, values, kept, body, file, supporting }: Definition): JsonObject {
  const entries = Object.entries(values).filter(([key]) => section === 'skills' || key !== 'name');
  return {
    ...Object.fromEntries(entries.filter(([key]) => !kept.has(key))),
    prompt:
      body === '' ? undefined : { file: `${PROMPTS}/${file.path}`, verbatim: /^\ufeff|\r/.test(body) || undefined },
    files: supporting.length > 0 ? `${PROMPTS}/skills/${name}` : undefined,
    output: section === 'agents' && file.path !== agentPath(name, {}) ? file.path : undefined,
    extra: unlessEmpty(entries.filter(([key]) => kept.has(key))),
  };
}

function definitionComments({ section, name, source, values, kept }: Definition): Comment[] {
  return [...source.comments]
    .filter(([, lines]) => lines.length > 0)
    .map(([key, lines]) => {
      const isOfEntry = !Object.hasOwn(values, key) || (section === 'agents' && key === 'name');
      const inner = kept.has(key) ? ['extra', key] : [key];
      return { path: [section, name, ...(isOfEntry ? [] : inner)], lines };
    });
}

function definitionFiles({ body, file, supporting }: Definition): FolderFile[] {
  const prompt = body === '' ? [] : [{ path: file.path, bytes: Buffer.from(body), executable: false }];
  return [...prompt, ...supporting].map((one) => ({ ...one, path: `${PROMPTS}/${one.path}` }));
}

/** The compiler appends `extra.hooks`, so an event keeps its order only if all after a kept group are kept too. */
function splitHooks(hooks: JsonObject, soundGroups: Settings['soundGroups']): [sound: unknown, kept: unknown] {
  const sound: [string, unknown][] = [];
  const kept: [string, unknown][] = [];
  for (const [event, groups] of Object.entries(hooks)) {
    const count = soundGroups.get(event);
    if (count === undefined) sound.push([event, groups]);
    else if (count === 0 || !Array.isArray(groups)) kept.push([event, groups]);
    else {
      sound.push([event, groups.slice(0, count)]);
      kept.push([event, groups.slice(count)]);
    }
  }
  return [unlessEmpty(sound), unlessEmpty(kept)];
}

function settingsEntries({ values: { hooks, ...values }, kept, soundGroups }: Settings): JsonObject {
  const [sound, keptHooks] =
    isObject(hooks) && !kept.has('hooks') ? splitHooks(hooks, soundGroups) : [undefined, hooks];
  const entries = Object.entries(values);
  const extra = entries.filter(([key]) => kept.has(key));
  return {
    hooks: sound,
    settings: unlessEmpty(entries.filter(([key]) => !kept.has(key))),
    extra: unlessEmpty(keptHooks === undefined ? extra : [...extra, ['hooks', keptHooks]]),
  };
}

export function layOut({ name, scope, definitions, settings, copies }: Draft): Layout {
  const entriesOf = (section: Definition['section']): JsonObject | undefined =>
    unlessEmpty(definitions.filter((one) => one.section === section).map((one) => [one.name, definitionEntry(one)]));
  const destinations = [...new Set(copies.map(({ path }) => destinationOf(path)))];
  const singles = new Set(copies.map(({ path }) => path));
  return {
    data: {
      version: 1,
      name,
      scope,
      agents: entriesOf('agents'),
      skills: entriesOf('skills'),
      ...(settings && settingsEntries(settings)),
      files: unlessEmpty(destinations.map((destination) => [destination, `${FILES}/${destination}`])),
    },
    files: [
      ...definitions.flatMap(definitionFiles),
      ...copies.map((file) => ({ ...file, path: `${FILES}/${file.path}` })),
    ],
    comments: definitions.flatMap(definitionComments),
    folders: [
      ...definitions.filter(({ supporting }) => supporting.length > 0).map((one) => `${PROMPTS}/skills/${one.name}`),
      ...destinations
        .filter((destination) => !singles.has(destination))
        .map((destination) => `${FILES}/${destination}`),
    ],
  };
}
