// Where a hook's requests go, and with which credentials.

import type { ForgeAccess } from '../schema.ts';
import { apiRoot, whyBadAddress } from './address.ts';
import { ForgeError } from './errors.ts';
import { type ProxyRoute, proxyFor } from './proxy.ts';

export interface Connection {
  kind: ForgeAccess['kind'];
  /** The only place that requests go to. */
  api: string;
  authorization: string;
  /** To be cut out of whatever the forge says: a server may repeat the token that it refuses. */
  secrets: string[];
  /** The variables that the credentials came from, for messages. */
  source: string;
  proxy: ProxyRoute | undefined;
  /** The `performance.now()` before which the forge has asked for no further request. */
  notBefore: number;
}

const SET_IT = 'in the environment that starts Claude Code, then restart Claude Code.';

function variable(name = ''): string {
  const value = process.env[name];
  if (typeof value !== 'string' || value.trim() === '') throw new ForgeError(`${name} is not set. Set it ${SET_IT}`);
  return value;
}

function credentials({
  kind,
  tokenEnv,
  userEnv,
  passwordEnv,
}: ForgeAccess): Pick<Connection, 'authorization' | 'secrets' | 'source'> {
  if (tokenEnv === undefined) {
    const user = variable(userEnv).trim();
    // A password may end in a space, but a line break comes from the file that it was read from.
    const password = variable(passwordEnv).replace(/[\r\n]+$/, '');
    const encoded = Buffer.from(`${user}:${password}`).toString('base64');
    return { authorization: `Basic ${encoded}`, secrets: [encoded, password], source: `${userEnv} and ${passwordEnv}` };
  }
  const token = variable(tokenEnv).trim();
  if (!/^[!-~]+$/.test(token)) throw new ForgeError(`${tokenEnv} contains more than a token. Correct it ${SET_IT}`);
  return { authorization: `${kind === 'github' ? 'Bearer' : 'token'} ${token}`, secrets: [token], source: tokenEnv };
}

export function connect(config: ForgeAccess): Connection {
  const { kind, url, urlEnv } = config;
  const address = (url ?? variable(urlEnv)).trim();
  const reason = whyBadAddress(address);
  if (reason !== undefined) throw new ForgeError(`${urlEnv ?? 'forge.url'} ${reason}. Correct it ${SET_IT}`);
  const api = apiRoot(kind, address);
  return { kind, api, ...credentials(config), proxy: proxyFor(api), notBefore: 0 };
}
