// Not fetch, which refuses some ports that forges are run on, such as 10080.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../util/data.ts';
import { DEADLINE_MS } from './config.ts';
import type { Connection } from './connection.ts';
import { Fault } from './fault.ts';
import { parseJson } from './json.ts';
import { type Reply, refusal, silence } from './refusals.ts';

export interface Request {
  method: 'GET' | 'POST' | 'DELETE';
  /** Below the API's root, and escaped already. */
  path: string;
  body?: object;
  /** Set where doing it twice would show, so that it is sent again only if it surely had no effect. */
  once?: true;
}

const TIMEOUT_MS = 5000;
const PAUSES_MS = [200, 600];
/** No try starts later than this after the first, so a server that hangs costs two timeouts. */
const RETRY_WINDOW_MS = 6000;
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/;

/** A reply, or the cause of there being none. */
type Attempt = Reply | string;

async function attempt({ api, authorization, kind }: Connection, { method, path, body }: Request): Promise<Attempt> {
  const timeLeft = Math.floor(DEADLINE_MS - performance.now());
  if (timeLeft <= 0) throw new Fault('The hook ran out of time. Check why the forge is slow.', 'silence');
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
      open(api + path, { method, headers, signal }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
    const json = parseJson(await text(response));
    return { status: response.statusCode ?? 0, location: response.headers.location, json };
  } catch (error) {
    return signal.aborted ? 'timed out' : (errorCode(error) ?? 'the connection failed');
  }
}

function mayPassWithTime(result: Attempt): boolean {
  return typeof result === 'string' || result.status === 429 || result.status >= 500;
}

/** A gateway may answer 502 after the forge behind it has done the work. */
function mayHaveWorked(result: Attempt): boolean {
  return typeof result === 'string' ? !NEVER_CONNECTED.test(result) : result.status >= 500;
}

/** The JSON of a successful reply. Anything else, a redirect too, is thrown as a Fault. */
export async function send(connection: Connection, request: Request): Promise<unknown> {
  const started = performance.now();
  const isInDoubt = (result: Attempt): boolean => request.once === true && mayHaveWorked(result);
  let result = await attempt(connection, request);
  for (const pause of PAUSES_MS) {
    if (!mayPassWithTime(result) || isInDoubt(result) || performance.now() - started > RETRY_WINDOW_MS) break;
    await sleep(pause);
    result = await attempt(connection, request);
  }
  if (typeof result !== 'string' && result.status >= 200 && result.status < 300) return result.json;
  const action = `${request.method} ${request.path}`;
  const fault = typeof result === 'string' ? silence(connection, action, result) : refusal(connection, action, result);
  if (!isInDoubt(result)) throw fault;
  throw new Fault(`${fault.message} It may have arrived all the same, so look before you repeat it.`, fault.answer);
}

/** For a success whose body is not what this API sends, such as a proxy's login page. */
export function notTheApi({ api, kind }: Connection): Fault {
  return new Fault(`${api} does not answer as a ${kind} server does. Check the forge's address and its kind.`);
}
