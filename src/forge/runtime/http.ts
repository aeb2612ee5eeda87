// Not fetch, which refuses some ports that forges are run on, such as 10080.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, parseJson } from '../../util/data.ts';
import { DEADLINE_MS } from './config.ts';
import type { Connection } from './connection.ts';
import { ForgeError, httpError, noReplyError, type Reply, waitAdvice } from './errors.ts';

export interface Request {
  method: 'GET' | 'POST' | 'DELETE';
  /** Below the API's root, and escaped already. */
  path: string;
  body?: object;
  /** The request is not idempotent, so it is sent again only if it surely had no effect. */
  once?: true;
}

const TIMEOUT_MS = 5000;
const PAUSES_MS = [200, 600];
/** No try starts later than this after the first, so a server that hangs costs two timeouts. */
const RETRY_WINDOW_MS = 6000;
/** The agent waits for the hook, so a longer Retry-After is given up on. */
const MAX_WAIT_MS = 10_000;
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/;

/** A reply, or why there was none. */
type Attempt = Reply | string;

/** Retry-After is in seconds, or a date. GitHub sends it with 403 too. */
function waitAskedBy({ statusCode = 0, headers }: IncomingMessage): number | undefined {
  const value = headers['retry-after'];
  if (value === undefined || statusCode < 400) return undefined;
  const waitMs = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

function canWait({ notBefore }: Connection): boolean {
  const waitMs = notBefore - performance.now();
  return waitMs <= 0 || (waitMs <= MAX_WAIT_MS && notBefore + TIMEOUT_MS <= DEADLINE_MS);
}

async function attempt(connection: Connection, { method, path, body }: Request): Promise<Attempt> {
  const { api, authorization, kind, proxy } = connection;
  const askedMs = connection.notBefore - performance.now();
  if (!canWait(connection)) throw new ForgeError(`The forge turned an earlier request away. ${waitAdvice(askedMs)}`);
  if (askedMs > 0) await sleep(Math.ceil(askedMs));
  const timeLeft = Math.floor(DEADLINE_MS - performance.now());
  if (timeLeft <= 0) throw new ForgeError('The hook ran out of time. Check why the forge is slow.', 'no-reply');
  const signal = AbortSignal.timeout(Math.min(TIMEOUT_MS, timeLeft));
  const headers = {
    authorization,
    accept: kind === 'github' ? 'application/vnd.github+json' : 'application/json',
    'user-agent': 'bylaw',
    ...(body && { 'content-type': 'application/json' }),
  };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const open = api.startsWith('https:') ? httpsRequest : httpRequest;
      // A request that still waits for a proxy's tunnel reports no error when it is aborted.
      signal.addEventListener('abort', reject);
      open(api + path, { method, headers, signal, agent: proxy?.agent }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
    const json = parseJson(await text(response));
    const waitMs = waitAskedBy(response);
    if (waitMs !== undefined) connection.notBefore = performance.now() + waitMs;
    return { status: response.statusCode ?? 0, location: response.headers.location, waitMs, json };
  } catch (error) {
    return signal.aborted ? 'timed out' : (errorCode(error) ?? 'the connection failed');
  }
}

function isRetryable(result: Attempt): boolean {
  return typeof result === 'string' || result.status === 429 || result.status >= 500 || result.waitMs !== undefined;
}

/** A gateway may answer 502 after the forge behind it has done the work. */
function mayHaveWorked(result: Attempt): boolean {
  return typeof result === 'string' ? !NEVER_CONNECTED.test(result) : result.status >= 500;
}

/** The JSON of a successful reply. Anything else, a redirect too, is thrown as a ForgeError. */
export async function send(connection: Connection, request: Request): Promise<unknown> {
  const started = performance.now();
  const mayBeDuplicated = (result: Attempt): boolean => request.once === true && mayHaveWorked(result);
  let result = await attempt(connection, request);
  for (const pause of PAUSES_MS) {
    if (!isRetryable(result) || mayBeDuplicated(result) || performance.now() - started > RETRY_WINDOW_MS) break;
    if (!canWait(connection)) break;
    await sleep(pause);
    result = await attempt(connection, request);
  }
  if (typeof result !== 'string' && result.status >= 200 && result.status < 300) return result.json;
  const action = `${request.method} ${request.path}`;
  const error =
    typeof result === 'string' ? noReplyError(connection, action, result) : httpError(connection, action, result);
  if (!mayBeDuplicated(result)) throw error;
  throw new ForgeError(`${error.message} It may have arrived anyway, so check before you repeat it.`, error.status);
}
