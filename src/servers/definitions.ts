// Finds a server in Claude Code's own configuration, and reads it as 2.1.358 does.
import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import * as z from 'zod/mini';
import { mcpSpelling } from '../clients/claude/facts/tools.ts';
import { parseSettings } from '../clients/claude/settings-file.ts';
import { UserError } from '../diagnostics/user-error.ts';
import { getAt, getOwn, isObject, type JsonObject, mapValues, unique } from '../util/data.ts';
import { decodeText } from '../util/decode.ts';
import { shellWord } from '../util/escape.ts';
import { nearMiss } from '../util/suggest.ts';
import { realPath } from '../util/system.ts';
import { hideSecrets, secretsInArguments, secretsInUrl } from './secrets.ts';
import type { Endpoint, Failure } from './types.ts';

/** One `mcpServers` of the configuration. */
export interface Scope {
  file: string;
  servers: JsonObject;
}

function readConfig(file: string): JsonObject {
  if (statSync(file, { throwIfNoEntry: false }) === undefined) return {};
  const text = decodeText(readFileSync(file));
  if (text === undefined) throw new UserError(`${file} is not UTF-8 text.`, 'Save it as UTF-8.');
  const document = parseSettings(text);
  if ('problem' in document) {
    throw new UserError(`${file} ${document.problem}.`, 'Fix it. Claude Code loads no server from such a file either.');
  }
  return document.data;
}

/** In the order in which Claude Code prefers them: local, project, user. Nothing else of .claude.json is kept. */
export function readScopes(projectDir: string): Scope[] {
  const projectFile = join(projectDir, '.mcp.json');
  const userFile = join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  const user = readConfig(userFile);
  const scope = (file: string, servers: unknown): Scope => ({ file, servers: isObject(servers) ? servers : {} });
  return [
    scope(userFile, getAt(user, ['projects', realPath(projectDir), 'mcpServers'])),
    scope(projectFile, readConfig(projectFile).mcpServers),
    scope(userFile, user.mcpServers),
  ];
}

const textsByName = z.optional(z.record(z.string(), z.string()));

const commandSchema = z.object({
  type: z._default(z.literal('stdio'), 'stdio'),
  command: z.string().check(z.minLength(1)),
  args: z.optional(z.array(z.string())),
  env: textsByName,
});

const urlSchema = z.object({ type: z.enum(['http', 'streamable-http', 'sse']), url: z.string(), headers: textsByName });

type Entry = z.output<typeof commandSchema> | z.output<typeof urlSchema>;

export interface Definition {
  file: string;
  endpoint: Endpoint;
  /** The command line or the URL as it is written, without secrets. */
  shown: string;
  /** What no message may repeat. */
  secrets: string[];
  /** The variables that it uses, and that are not set. */
  unset: string[];
}

function definitionOf(file: string, entry: Entry, projectDir: string): Definition {
  const found = entry.type === 'stdio' ? secretsInArguments(entry.args ?? []) : secretsInUrl(entry.url);
  const written = found.filter((secret) => !secret.includes('${'));
  const secrets = [...written];
  const unset: string[] = [];
  // Unlike a shell, Claude Code keeps an empty value despite a default, and leaves an unset variable as it is written.
  const expand = (text: string): string =>
    text.replace(/\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g, (match, name: string, fallback?: string) => {
      const value = getOwn(process.env, name);
      if (value === undefined && fallback === undefined) unset.push(name);
      if (value !== undefined && !isAbsolute(value)) secrets.push(value);
      return value ?? fallback ?? match;
    });
  const expandSecrets = (values: Record<string, string> = {}): Record<string, string> => {
    const expanded = mapValues(values, expand);
    secrets.push(...Object.values(expanded).filter((value) => !isAbsolute(value) && !value.includes('${')));
    return expanded;
  };
  if (entry.type !== 'stdio') {
    const type = entry.type === 'sse' ? 'sse' : 'http';
    const endpoint: Endpoint = { type, url: expand(entry.url), headers: expandSecrets(entry.headers) };
    return { file, endpoint, shown: hideSecrets(entry.url, written), secrets, unset };
  }
  const { command, args = [] } = entry;
  const env = { ...process.env, CLAUDE_PROJECT_DIR: projectDir, ...expandSecrets(entry.env) };
  const endpoint: Endpoint = { type: 'stdio', command: expand(command), args: args.map(expand), env };
  const shown = [command, ...args].map((word) => shellWord(hideSecrets(word, written))).join(' ');
  return { file, endpoint, shown, secrets, unset };
}

function parseEntry(file: string, value: unknown): Entry | Failure {
  const bad = (cause: string, hint: string): Failure => ({ message: `its entry in ${file} ${cause}.`, hint });
  if (!isObject(value)) return bad('is not an object', 'Give it a "command", or a "type" and a "url".');
  if (value.type === undefined && value.url !== undefined && value.command === undefined) {
    return bad('has a "url" and no "type", so Claude Code drops it', 'Add "type": "http".');
  }
  const parsed = (value.type ?? 'stdio') === 'stdio' ? commandSchema.safeParse(value) : urlSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const key = parsed.error.issues[0]?.path.join('.');
  if (key === 'type') return bad('has a "type" that bylaw cannot contact', 'It knows stdio, http and sse.');
  return bad(
    `has no valid "${key}"`,
    '"args" is a list of strings, "env" and "headers" hold strings, and the rest are strings.',
  );
}

/** `server` is spelled as in a tool's name. */
export function findDefinition(scopes: readonly Scope[], server: string, projectDir: string): Definition | Failure {
  const matches = scopes.flatMap(({ file, servers }) =>
    Object.entries(servers).flatMap(([name, value]) => (mcpSpelling(name) === server ? [{ file, name, value }] : [])),
  );
  const [first] = matches;
  if (first === undefined) {
    const near = nearMiss(
      server,
      scopes.flatMap(({ servers }) => Object.keys(servers).map(mcpSpelling)),
    );
    const files = unique(scopes.map(({ file }) => file)).reverse();
    return {
      message: `it is not under "mcpServers" in ${files.join(' or ')}.`,
      hint: near === undefined ? 'Define it there, or sync only the other servers by name.' : `Did you mean "${near}"?`,
    };
  }
  const twin = matches.find(({ name }) => name !== first.name);
  if (twin !== undefined) {
    return {
      message: `Claude Code spells both "${first.name}" and "${twin.name}" that way.`,
      hint: 'Rename one of them.',
    };
  }
  const entry = parseEntry(first.file, first.value);
  return 'message' in entry ? entry : definitionOf(first.file, entry, projectDir);
}
