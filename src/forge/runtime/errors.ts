import { isObject } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { shorten } from '../../util/words.ts';
import type { Connection } from './connection.ts';

/** Why a step was not done, and how to fix it. Its message is safe to show: it contains no secret. */
export class ForgeError extends Error {
  /** The forge's HTTP status, or `no-reply` if it did not reply. */
  readonly status: number | 'no-reply' | undefined;

  constructor(message: string, status?: number | 'no-reply') {
    super(message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, ...statuses: ForgeError['status'][]): boolean {
  return error instanceof ForgeError && statuses.includes(error.status);
}

/** Undefined where the forge says that there is no such thing. GitHub answers 410 for a deleted issue. */
export async function unlessNotFound<Value>(request: Promise<Value>): Promise<Value | undefined> {
  try {
    return await request;
  } catch (error) {
    if (hasStatus(error, 404, 410)) return undefined;
    throw error;
  }
}

export interface Reply {
  status: number;
  location?: string;
  /** How long the forge asks the hook to wait. */
  waitMs?: number;
  /** Undefined if the body is not JSON. */
  json: unknown;
}

function redacted({ secrets }: Connection, text: string): string {
  const spellings = secrets.flatMap((secret) => [secret, encodeURIComponent(secret)]);
  const hidden = spellings.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
  return shorten(oneLine(hidden.slice(0, 1000)), 200);
}

export function waitAdvice(waitMs: number): string {
  return `It asks for no further request in the next ${Math.ceil(waitMs / 1000)} s.`;
}

function proxyAdvice({ proxy }: Connection): string {
  if (proxy === undefined) return '';
  return ` The request went to the proxy at ${proxy.host}. To reach the forge directly, add its host to NO_PROXY.`;
}

function advice(connection: Connection, { status, location, waitMs }: Reply): string {
  const { kind, source } = connection;
  if (waitMs) return waitAdvice(waitMs);
  if (status === 407) return "A proxy wants credentials. Put them in the proxy's address, then restart Claude Code.";
  if (status >= 300 && status < 400) {
    const where = location ? ` to ${redacted(connection, location.replace(/\?.*/s, ''))}` : '';
    return `Its redirect${where} was not followed. If the repository was renamed, use its new name; otherwise correct the forge's address.`;
  }
  if (status === 401) return `It refused the credentials in ${source}. Replace them, then restart Claude Code.`;
  if (status === 403) {
    const scopes =
      kind === 'github'
        ? 'the permissions Issues (write) and Pull requests (read), and must be within its rate limit'
        : 'the scopes write:issue and read:repository';
    return `The account in ${source} needs write access to the repository. A token needs ${scopes}.`;
  }
  if (status === 404 || status === 410) {
    return `Check the number, the repository's name and the forge's address, and that the account in ${source} can see the repository.`;
  }
  if (status === 423) return 'The repository is archived. Unarchive it first.';
  if (status === 429) return 'It limits the rate of requests. Wait before the next one.';
  return status >= 500 ? 'Check that the forge is healthy.' : `Check that the address is that of a ${kind} server.`;
}

/** For a reply that is not a success. */
export function httpError(connection: Connection, action: string, reply: Reply): ForgeError {
  const { status, json } = reply;
  const message = isObject(json) && typeof json.message === 'string' ? redacted(connection, json.message) : '';
  // The forge's own errors are JSON, and a proxy's are not.
  const route = json === undefined ? proxyAdvice(connection) : '';
  const quoted = message ? ` ("${message}")` : '';
  return new ForgeError(
    `The forge answered ${status}${quoted} to ${action}. ${advice(connection, reply)}${route}`,
    status,
  );
}

/** For a request that got no reply. `cause` is a code such as ECONNREFUSED. */
export function noReplyError(connection: Connection, action: string, cause: string): ForgeError {
  const hint = /CERT|SIGNATURE/.test(cause)
    ? 'If its certificate is from a private authority, name that in NODE_EXTRA_CA_CERTS.'
    : 'Check that it is running, and that the address is right.';
  return new ForgeError(
    `The forge at ${connection.api} did not answer ${action} (${cause}). ${hint}${proxyAdvice(connection)}`,
    'no-reply',
  );
}

/** For a success whose body is not what this API sends, such as a proxy's login page. */
export function wrongApiError({ api, kind }: Connection): ForgeError {
  return new ForgeError(`${api} does not answer as a ${kind} server does. Check the forge's address and its kind.`);
}
