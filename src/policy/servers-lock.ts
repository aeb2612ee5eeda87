// servers.lock.json: the tools that each MCP server listed at the last `bylaw servers sync`.
import * as z from 'zod/mini';
import { mcpSpelling } from '../clients/claude/facts/tools.ts';
import { parseSettings, type SettingsDocument } from '../clients/claude/settings-file.ts';
import { type Problem, problem } from '../diagnostics/types.ts';
import { getAt } from '../util/data.ts';
import { decodeText } from '../util/decode.ts';
import { escapeDirectionMarks } from '../util/escape.ts';
import { compareText, toLf } from '../util/words.ts';
import { MAX_POLICY_BYTES, type PolicySource } from './project.ts';
import { positionsIn } from './yaml/positions.ts';

export const LOCK_FILE = 'servers.lock.json';
const LOCK_VERSION = 1;

const toolSchema = z.strictObject({
  name: z.string().check(z.minLength(1)),
  readOnlyHint: z.optional(z.boolean()),
  destructiveHint: z.optional(z.boolean()),
  fields: z.array(z.string()),
});

const lockSchema = z.strictObject({
  version: z.literal(LOCK_VERSION),
  servers: z.record(z.string(), z.strictObject({ tools: z.array(toolSchema) })),
});

/** `name` is the server's own spelling, and `fields` are the names of its input fields. */
export type LockedTool = z.output<typeof toolSchema>;

/** By the servers' names as Claude Code spells them. */
export type ServersLock = Map<string, LockedTool[]>;

/** Where the nearest object or list on the path starts. */
function placeOf({ text, data, nodes }: SettingsDocument, path: readonly PropertyKey[]): string {
  let offset = 0;
  for (let length = 0; length <= path.length; length += 1) {
    const value = getAt(data, path.slice(0, length));
    if (typeof value === 'object' && value !== null) offset = nodes.get(value)?.offset ?? offset;
  }
  const { line, column } = positionsIn(text)(offset);
  return `line ${line}, column ${column}`;
}

function issueText(document: SettingsDocument, issue: z.core.$ZodIssue): string {
  const place = placeOf(document, issue.path);
  if (issue.code === 'unrecognized_keys') return `${place}: "${issue.keys[0]}" is not a key of the format`;
  const isMissing = getAt(document.data, issue.path) === undefined;
  return `${place}: "${String(issue.path.at(-1))}" ${isMissing ? 'is missing' : 'has a wrong value'}`;
}

function badLock(cause: string, hint = 'Restore it from git, or delete it and run "bylaw servers sync".'): Problem {
  return problem('bad-lock', ['servers'], `${LOCK_FILE} ${cause}.`, hint);
}

function parseLock(bytes: Uint8Array): ServersLock | Problem {
  if (bytes.length > MAX_POLICY_BYTES) return badLock('is over 10 MB');
  const text = decodeText(bytes);
  if (text === undefined) return badLock('is not UTF-8 text');
  const document = parseSettings(toLf(text));
  if ('problem' in document) return badLock(document.problem);
  const { version } = document.data;
  if (typeof version === 'number' && version > LOCK_VERSION) {
    return badLock(`has version ${version}, and this bylaw reads only version ${LOCK_VERSION}`, 'Upgrade bylaw.');
  }
  const parsed = lockSchema.safeParse(document.data);
  if (!parsed.success) {
    const [first] = parsed.error.issues;
    return badLock(first === undefined ? 'is damaged' : `is damaged at ${issueText(document, first)}`);
  }
  const servers = Object.entries(parsed.data.servers);
  const [misspelt] = servers.find(([name]) => name === '' || mcpSpelling(name) !== name) ?? [];
  if (misspelt !== undefined) return badLock(`is damaged: no server can be called "${misspelt}"`);
  return new Map(servers.map(([name, { tools }]) => [name, tools]));
}

/** The lock beside the policy, or an empty one if there is none. */
export function readLock(source: Pick<PolicySource, 'read'>): ServersLock | Problem {
  const files = source.read(LOCK_FILE);
  if ('unreadable' in files) {
    return files.isMissing ? new Map() : badLock(`cannot be read: ${files.unreadable}`);
  }
  const file = files.find(({ path }) => path === '');
  return file === undefined ? badLock('is a folder') : parseLock(file.bytes);
}

function toolLine({ name, readOnlyHint, destructiveHint, fields }: LockedTool): string {
  const entry = { name, readOnlyHint, destructiveHint, fields: fields.toSorted(compareText) };
  return `        ${escapeDirectionMarks(JSON.stringify(entry, null, 1)).replace(/\n */g, ' ')}`;
}

function block(open: string, lines: readonly string[], indent: string, close: string): string {
  return lines.length === 0 ? open + close : `${open}\n${lines.join(',\n')}\n${indent}${close}`;
}

/** Sorted, with one tool a line, so that a change to a server is a small diff. */
export function lockText(lock: ServersLock): string {
  const servers = [...lock]
    .sort(([left], [right]) => compareText(left, right))
    .map(([name, tools]) => {
      const lines = tools.toSorted((left, right) => compareText(left.name, right.name)).map(toolLine);
      return `    ${JSON.stringify(name)}: {\n      "tools": ${block('[', lines, '      ', ']')}\n    }`;
    });
  return `{\n  "version": ${LOCK_VERSION},\n  "servers": ${block('{', servers, '  ', '}')}\n}\n`;
}
