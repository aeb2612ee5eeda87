import type { Agent } from 'node:http';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { ForgeError } from './errors.ts';

export interface ProxyRoute {
  /** For messages, without the proxy's credentials. */
  host: string;
  agent: Agent;
}

/** The HTTP proxy that the environment names for an address. A SOCKS proxy is not used. */
export function proxyFor(api: string): ProxyRoute | undefined {
  const address = getProxyForUrl(api);
  if (!/^https?:/i.test(address)) return undefined;
  const isSecure = api.startsWith('https:');
  if (!URL.canParse(address)) {
    const variable = isSecure ? 'HTTPS_PROXY' : 'HTTP_PROXY';
    throw new ForgeError(`The proxy's address is not a URL. Correct ${variable}, then restart Claude Code.`);
  }
  return { host: new URL(address).host, agent: isSecure ? new HttpsProxyAgent(address) : new HttpProxyAgent(address) };
}
