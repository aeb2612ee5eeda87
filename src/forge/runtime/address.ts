// The forge's address, which the lint checks and the hooks use.
import type { Forge } from '../schema.ts';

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
