// Turns a draft into a policy: its data, the files beside it, and YAML that a person would want to edit.

import { Document, isMap, isNode, isScalar, visit, type YAMLMap } from 'yaml';
import { agentPath } from '../model/definitions.ts';
import { isObject, type JsonObject, unique } from '../util/data.ts';
import { placeOf, skillFolderOf } from './folder.ts';
import type { Draft, FolderFile, SourceDefinition, SourceSettings } from './types.ts';

/** Lines to put above the key at `path`. */
export interface Comment {
  path: string[];
  lines: string[];
}

export interface Layout {
  data: JsonObject;
  /** With paths relative to the policy. */
  files: FolderFile[];
  /** The folders that the policy copies whole, so that any other file in one would be installed too. */
  folders: string[];
  comments: Comment[];
}

// Claude Code loads neither, so a policy inside the Claude folder never reads a file that `apply` writes.
const PROMPTS = 'prompts';
const FILES = 'files';

function unlessEmpty(entries: [string, unknown][]): JsonObject | undefined {
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The key under `files` that covers a copied file. */
export function destinationOf(path: string): string {
  const place = placeOf(path);
  if (place === 'agents') return path;
  return place === 'skills' ? skillFolderOf(path) : place;
}

function definitionEntry({ section, name, values, extraKeys, body, file, supporting }: SourceDefinition): JsonObject {
  const entries = Object.entries(values).filter(([key]) => section === 'skills' || key !== 'name');
  return {
    ...Object.fromEntries(entries.filter(([key]) => !extraKeys.has(key))),
    prompt:
      body === '' ? undefined : { file: `${PROMPTS}/${file.path}`, verbatim: /^\ufeff|\r/.test(body) || undefined },
    files: supporting.length > 0 ? `${PROMPTS}/skills/${name}` : undefined,
    output: section === 'agents' && file.path !== agentPath(name, {}) ? file.path : undefined,
    extra: unlessEmpty(entries.filter(([key]) => extraKeys.has(key))),
  };
}

function definitionComments({ section, name, source, values, extraKeys }: SourceDefinition): Comment[] {
  return [...source.comments]
    .filter(([, lines]) => lines.length > 0)
    .map(([key, lines]) => {
      const isOnDefinition = !Object.hasOwn(values, key) || (section === 'agents' && key === 'name');
      const inner = extraKeys.has(key) ? ['extra', key] : [key];
      return { path: [section, name, ...(isOnDefinition ? [] : inner)], lines };
    });
}

function definitionFiles({ body, file, supporting }: SourceDefinition): FolderFile[] {
  const prompt = body === '' ? [] : [{ path: file.path, bytes: Buffer.from(body), executable: false }];
  return [...prompt, ...supporting].map((one) => ({ ...one, path: `${PROMPTS}/${one.path}` }));
}

/** The compiler appends `extra.hooks`, so an event keeps its order only if every group after a moved one moves too. */
function splitHooks(hooks: JsonObject, validGroups: SourceSettings['validGroups']): [valid: unknown, extra: unknown] {
  const valid: [string, unknown][] = [];
  const extra: [string, unknown][] = [];
  for (const [event, groups] of Object.entries(hooks)) {
    const count = validGroups.get(event);
    if (count === undefined) valid.push([event, groups]);
    else if (count === 0 || !Array.isArray(groups)) extra.push([event, groups]);
    else {
      valid.push([event, groups.slice(0, count)]);
      extra.push([event, groups.slice(count)]);
    }
  }
  return [unlessEmpty(valid), unlessEmpty(extra)];
}

function settingsEntries({ values: { hooks, ...values }, extraKeys, validGroups }: SourceSettings): JsonObject {
  const [valid, extraHooks] =
    isObject(hooks) && !extraKeys.has('hooks') ? splitHooks(hooks, validGroups) : [undefined, hooks];
  const entries = Object.entries(values);
  const extra = entries.filter(([key]) => extraKeys.has(key));
  return {
    hooks: valid,
    settings: unlessEmpty(entries.filter(([key]) => !extraKeys.has(key))),
    extra: unlessEmpty(extraHooks === undefined ? extra : [...extra, ['hooks', extraHooks]]),
  };
}

export function layOut({ name, scope, plugin, definitions, externalAgents = [], settings, copies }: Draft): Layout {
  const entriesOf = (section: SourceDefinition['section']): JsonObject | undefined =>
    unlessEmpty(definitions.filter((one) => one.section === section).map((one) => [one.name, definitionEntry(one)]));
  const destinations = unique(copies.map(({ path }) => destinationOf(path)));
  const singles = new Set(copies.map(({ path }) => path));
  return {
    data: {
      version: 1,
      name,
      scope,
      targets: plugin && ['plugin'],
      plugin: unlessEmpty(Object.entries(plugin ?? {})),
      agents: entriesOf('agents') ?? unlessEmpty(externalAgents.map((agent) => [agent, { external: true }])),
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

const HEADER = '# yaml-language-server: $schema=generated/policy.schema.json';
const HEAD_KEYS = ['version', 'name', 'scope', 'targets'];
const MAX_FLOW_LIST_LENGTH = 80;

/** Only double quotes keep these, and a block loses spaces at the ends of its lines in some editors. */
const NEEDS_ESCAPES = /(?!\n)[\p{Cc}\p{Cs}\u2028\u2029\ufeff]|^\s|[ ]\n|\n[ ]*\n$|\n[ ]+$|^<<$/u;

function spaceOut(map: YAMLMap, from: number): void {
  for (const { key } of map.items.slice(from)) if (isNode(key)) key.spaceBefore = true;
}

function setStyles(document: Document): void {
  visit(document, {
    Scalar(key, node): void {
      if (typeof node.value !== 'string') return;
      const isMultilineKey = key === 'key' && node.value.includes('\n');
      if (isMultilineKey || NEEDS_ESCAPES.test(node.value)) node.type = 'QUOTE_DOUBLE';
    },
    Seq(_key, node): void {
      const texts = node.items.map((item) => (isScalar(item) ? String(item.value) : '\n')).join(', ');
      node.flow = texts.length <= MAX_FLOW_LIST_LENGTH && !texts.includes('\n');
    },
    Pair(_key, { key, value }): void {
      if (isScalar(key) && key.value === 'prompt' && isMap(value) && value.has('file')) value.flow = true;
    },
  });
}

export function yamlText(data: object, shape: (document: Document) => void = () => {}): string {
  const document = new Document(data, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  setStyles(document);
  shape(document);
  return document.toString({
    lineWidth: 0,
    flowCollectionPadding: false,
    doubleQuotedAsJSON: true,
    blockQuote: 'literal',
  });
}

function addComment(document: Document, { path, lines }: Comment): void {
  const parent = document.getIn(path.slice(0, -1));
  const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1));
  if (!pair || !isNode(pair.key)) return;
  const before = pair.key.commentBefore ? [pair.key.commentBefore] : [];
  pair.key.commentBefore = [...before, ...lines.map((line) => ` ${line}`)].join('\n');
}

export function policyText(data: JsonObject, comments: readonly Comment[] = []): string {
  const text = yamlText(data, (document) => {
    for (const comment of comments) addComment(document, comment);
    if (isMap(document.contents)) spaceOut(document.contents, HEAD_KEYS.filter((key) => document.has(key)).length);
    for (const section of ['agents', 'skills']) {
      const entries = document.get(section);
      if (isMap(entries)) spaceOut(entries, 1);
    }
  });
  return `${HEADER}\n${text}`;
}
