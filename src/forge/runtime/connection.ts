import { addressFault, apiRoot } from './address.ts';
import type { LabelConfig } from './config.ts';
import { Fault } from './fault.ts';

export interface Connection {
  kind: LabelConfig['kind'];
  /** The only place that requests go to. */
  api: string;
  authorization: string;
  /** To be cut out of whatever the forge says: a server may repeat the token that it refuses. */
  secrets: string[];
  /** The variables that the credentials came from, for messages. */
  source: string;
}

const SET_IT = 'in the environment that starts the client, then restart the client.';

function variable(name = ''): string {
  const value = process.env[name];
  if (typeof value !== 'string' || value.trim() === '') throw new Fault(`${name} is not set. Set it ${SET_IT}`);
  return value;
}

function credentials({ kind, tokenEnv, userEnv, passwordEnv }: LabelConfig): Omit<Connection, 'kind' | 'api'> {
  if (tokenEnv === undefined) {
    const user = variable(userEnv).trim();
    // A password may end in a space, but a line break comes from the file that it was read from.
    const password = variable(passwordEnv).replace(/[\r\n]+$/, '');
    const encoded = Buffer.from(`${user}:${password}`).toString('base64');
    return { authorization: `Basic ${encoded}`, secrets: [encoded, password], source: `${userEnv} and ${passwordEnv}` };
  }
  const token = variable(tokenEnv).trim();
  if (!/^[!-~]+$/.test(token)) throw new Fault(`${tokenEnv} holds more than a token. Correct it ${SET_IT}`);
  return { authorization: `${kind === 'github' ? 'Bearer' : 'token'} ${token}`, secrets: [token], source: tokenEnv };
}

export function connect(config: LabelConfig): Connection {
  const { kind, url, urlEnv } = config;
  const address = (url ?? variable(urlEnv)).trim();
  const fault = addressFault(address);
  if (fault !== undefined) throw new Fault(`${urlEnv ?? 'forge.url'} ${fault}. Correct it ${SET_IT}`);
  return { kind, api: apiRoot(kind, address), ...credentials(config) };
}
