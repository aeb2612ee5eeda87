// Asks servers for their tools.
import pMap from 'p-map';
import type { LockedTool } from '../policy/servers-lock.ts';
import { unique } from '../util/data.ts';
import { listWords, shorten } from '../util/words.ts';
import { type Definition, findDefinition, hideSecrets, readScopes } from './definitions.ts';
import type { Failure, ListOptions } from './types.ts';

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
): Promise<Map<string, LockedTool[] | Failure>> {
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
