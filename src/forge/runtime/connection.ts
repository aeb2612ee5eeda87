// The forge's address and credentials.
import type { Forge } from '../schema.ts';
import type { LabelConfig } from './config.ts';
import { ForgeError } from './errors.ts';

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

const SET_IT = 'in the environment that starts Claude Code, then restart Claude Code.';

function variable(name = ''): string {
  const value = process.env[name];
  if (typeof value !== 'string' || value.trim() === '') throw new ForgeError(`${name} is not set. Set it ${SET_IT}`);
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
  if (!/^[!-~]+$/.test(token)) throw new ForgeError(`${tokenEnv} contains more than a token. Correct it ${SET_IT}`);
  return { authorization: `${kind === 'github' ? 'Bearer' : 'token'} ${token}`, secrets: [token], source: tokenEnv };
}

export function connect(config: LabelConfig): Connection {
  const { kind, url, urlEnv } = config;
  const address = (url ?? variable(urlEnv)).trim();
  const reason = whyBadAddress(address);
  if (reason !== undefined) throw new ForgeError(`${urlEnv ?? 'forge.url'} ${reason}. Correct it ${SET_IT}`);
  return { kind, api: apiRoot(kind, address), ...credentials(config) };
}

/** What is wrong with a forge's address, as the rest of a sentence. It never repeats the address. */
export function whyBadAddress(address: string): string | undefined {
  if (hasCredentials(address)) return 'contains credentials';
  if (!/^https?:\/\/[^\s/\\]\S*$/i.test(address) || !URL.canParse(address)) {
    return 'is not an address that starts with https:// or http://';
  }
  return /[?#]/.test(address) ? 'has a query or a fragment' : undefined;
}

export function hasCredentials(address: string): boolean {
  return /^(\w+:\/\/)?[^/]*@|[?&]\w*(token|password)=/i.test(address);
}

/** Where the API is, without a final slash. The address may be that of the web pages, or of the API itself. */
export function apiRoot(kind: Forge['kind'], address: string): string {
  const { origin, host, pathname } = new URL(address);
  // GitHub's own hosting serves the API from a host beside the pages; Enterprise Server, from a path.
  const hosted = kind === 'github' ? /^(?:www\.|api\.)?(github\.com|[\w-]+\.ghe\.com)$/.exec(host) : null;
  if (hosted !== null) return `https://api.${hosted[1]}`;
  const suffix = kind === 'github' ? '/api/v3' : '/api/v1';
  const path = pathname.replace(/\/+$/, '');
  return origin + (path.endsWith(suffix) ? path : path + suffix);
}

/** The same for a forge's pages and its API. */
export function siteOf(address: string): string | undefined {
  return URL.canParse(address) ? new URL(address).host.replace(/^(www|api)\./, '') : undefined;
}
