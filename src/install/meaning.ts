import { isUtf8 } from 'node:buffer';
import { FLAGS, isAgentPath, readFlag, readFrontmatter, skillNameAt } from '../clients/claude/facts/frontmatter.ts';
import { splitToolList } from '../clients/claude/facts/tools.ts';
import type { ClientName } from '../clients/targets.ts';
import type { OutputFile } from '../output/file.ts';
import { type JsonObject, mapValues, unique } from '../util/data.ts';
import { decodeUtf8, toBytes } from '../util/decode.ts';
import { digest } from '../util/digest.ts';
import { toLf } from '../util/words.ts';

/** What a client takes from a Markdown file. */
export interface Meaning {
  values: JsonObject;
  body: string;
}

const TOOL_LISTS = ['tools', 'disallowedTools', 'disallowed_tools', 'allowed-tools', 'disallowed-tools'];
const ORDERED_LISTS = ['skills', 'arguments'];
const NUMBERS = ['maxTurns', 'effort'];

export function isMarkdown(path: string): boolean {
  return path.endsWith('.md');
}

/** Whether a client reads the file's frontmatter. */
export function isDefinition(path: string): boolean {
  return isAgentPath(path) || skillNameAt(path) !== undefined || /^(commands|rules|output-styles)\/.+\.md$/s.test(path);
}

function entriesOf(value: unknown): string[] | undefined {
  const items: unknown[] = [value].flat();
  return items.every((item) => typeof item === 'string') ? items.flatMap(splitToolList) : undefined;
}

function plainValue(client: ClientName, isAgent: boolean, key: string, value: unknown): unknown {
  const entries = TOOL_LISTS.includes(key) || ORDERED_LISTS.includes(key) ? entriesOf(value) : undefined;
  if (entries !== undefined) return TOOL_LISTS.includes(key) ? unique(entries).sort() : entries;
  if (client === 'pi' || typeof value !== 'string') return value;
  if (NUMBERS.includes(key) && /^-?\d+$/.test(value)) return Number(value);
  if (key === 'paths') return value.split(/,(?![^{]*\})/).map((glob) => glob.trim());
  if (key === 'description') return value.trim();
  const kind = isAgent ? 'agents' : 'skills';
  return FLAGS[kind].keys.includes(key) ? (readFlag(kind, value) ?? value) : value;
}

/** Undefined for a file in which every byte counts, such as a script. */
export function meaningOf(client: ClientName, path: string, content: string | Uint8Array): Meaning | undefined {
  const bytes = toBytes(content);
  if (!isMarkdown(path) || !isUtf8(bytes)) return undefined;
  const text = decodeUtf8(bytes);
  const read = isDefinition(path) ? readFrontmatter(text) : undefined;
  // pi has no second try at bad YAML.
  if (read === undefined || (read.repaired && client === 'pi')) return { values: {}, body: toLf(text).trim() };
  const values = mapValues(read.values, (value, key) => plainValue(client, isAgentPath(path), key, value));
  return { values, body: toLf(read.body).trim() };
}

export function meaningDigest(client: ClientName, path: string, content: string | Uint8Array): string | undefined {
  const meaning = meaningOf(client, path, content);
  return meaning && digest(meaning);
}

const wantedMeanings = new WeakMap<OutputFile, Meaning | undefined>();

/** Remembered, since `apply` plans twice: before it takes the lock, and after. */
export function wantedMeaning(client: ClientName, file: OutputFile): Meaning | undefined {
  if (!wantedMeanings.has(file)) wantedMeanings.set(file, meaningOf(client, file.path, file.content));
  return wantedMeanings.get(file);
}

export function wantedDigest(client: ClientName, file: OutputFile): string | undefined {
  const meaning = wantedMeaning(client, file);
  return meaning && digest(meaning);
}

/** A hash for each key of the frontmatter and for `BODY`. They tell `pull` which side changed what. */
export type Parts = Record<string, string>;

export const BODY = '(body)';

export function partsOf(meaning: Meaning | undefined): Parts {
  return mapValues({ ...meaning?.values, [BODY]: meaning?.body }, (value) => digest(value).slice(0, 16));
}
