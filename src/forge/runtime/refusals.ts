import { isObject } from '../../util/data.ts';
import { oneLine } from '../../util/escape.ts';
import { shorten } from '../../util/words.ts';
import type { Connection } from './connection.ts';
import { Fault } from './fault.ts';

export interface Reply {
  status: number;
  location?: string;
  /** Undefined if the body is not JSON. */
  json: unknown;
}

function quotable({ secrets }: Connection, text: string): string {
  const spellings = secrets.flatMap((secret) => [secret, encodeURIComponent(secret)]);
  const hidden = spellings.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
  return shorten(oneLine(hidden.slice(0, 1000)), 200);
}

function advice(connection: Connection, { status, location }: Reply): string {
  const { kind, source } = connection;
  if (status >= 300 && status < 400) {
    const where = location ? ` to ${quotable(connection, location.replace(/\?.*/s, ''))}` : '';
    return `Its redirect${where} was not followed. If the repository was renamed, use its new name; otherwise correct the forge's address.`;
  }
  if (status === 401) return `It refused the credentials in ${source}. Replace them, then restart the client.`;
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

/** For a reply that is not the success that was asked for. */
export function refusal(connection: Connection, action: string, reply: Reply): Fault {
  const { status, json } = reply;
  const message = isObject(json) && typeof json.message === 'string' ? quotable(connection, json.message) : '';
  const said = message ? ` ("${message}")` : '';
  return new Fault(`The forge answered ${status}${said} to ${action}. ${advice(connection, reply)}`, status);
}

/** For a request that got no reply. `cause` is a code such as ECONNREFUSED. */
export function silence({ api }: Connection, action: string, cause: string): Fault {
  const mend = /CERT|SIGNATURE/.test(cause)
    ? 'If its certificate is from a private authority, name that in NODE_EXTRA_CA_CERTS.'
    : 'Check that it is running, and that the address is right.';
  return new Fault(`The forge at ${api} did not answer ${action} (${cause}). ${mend}`, 'silence');
}
