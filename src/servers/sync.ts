// Asks servers for their tools, and puts their answers into the lock.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import pMap from 'p-map';
import { writeWhole } from '../install/write.ts';
import { LOCK_FILE, type LockedTool, lockText, type ServersLock } from '../policy/servers-lock.ts';
import { unique } from '../util/data.ts';
import { realPath } from '../util/system.ts';
import { listWords, shorten } from '../util/words.ts';
import { type Definition, findDefinition, readScopes } from './definitions.ts';
import { hideSecrets } from './secrets.ts';
import type { Failure, ListOptions } from './types.ts';

/** By server. */
export type Answers = Map<string, LockedTool[] | Failure>;

const AT_ONCE = 4;
const STDERR_LINES = 20;

function withoutSecrets({ message, hint, stderr }: Failure, { secrets, unset }: Definition): Failure {
  const lines = stderr === undefined ? undefined : hideSecrets(stderr, secrets).trim().split(/\r?\n/);
  return {
    // Hidden first: a secret that is cut or respaced would no longer be found.
    message: shorten(hideSecrets(message, secrets).replace(/\s+/g, ' '), 2000),
    hint: unset.length > 0 ? `Set ${listWords(unique(unset))}, which its entry uses. ${hint}` : hint,
    stderr: lines
      ?.slice(-STDERR_LINES)
      .map((line) => shorten(line, 300))
      .join('\n'),
  };
}

/** `announce` is called before a server is started or contacted. */
export async function askServers(
  servers: readonly string[],
  options: ListOptions,
  announce: (server: string, definition: Definition) => void,
): Promise<Answers> {
  const scopes = readScopes(options.projectDir);
  // scripts/build.mjs turns this into a `require` of mcp.cjs.
  const { listTools } = await import('./client/list-tools.ts');
  async function ask(server: string): Promise<[string, LockedTool[] | Failure]> {
    const definition = findDefinition(scopes, server, options.projectDir);
    if ('message' in definition) return [server, definition];
    announce(server, definition);
    const result = await listTools(definition.endpoint, options);
    return [server, Array.isArray(result) ? result : withoutSecrets(result, definition)];
  }
  return new Map(await pMap(servers, ask, { concurrency: AT_ONCE }));
}

/** A server that failed keeps its entry. A full sync drops the servers that it did not ask. */
export function updatedLock(old: ServersLock, answers: Answers, isFull: boolean): ServersLock {
  const lock = new Map([...old].filter(([server]) => !isFull || answers.has(server)));
  for (const [server, answer] of answers) if (Array.isArray(answer)) lock.set(server, answer);
  return lock;
}

export function writeLock(dir: string, lock: ServersLock): void {
  const place = realPath(join(dir, LOCK_FILE));
  const mode = statSync(place, { throwIfNoEntry: false })?.mode ?? 0o644;
  writeWhole(place, { bytes: Buffer.from(lockText(lock)), mode: mode & 0o777 });
}
