// `WebFetch(domain:example.com)`: fetching from one host. It may contain `*`.

import { matchesStars } from '../../util/stars.ts';
import { type BadRule, badRule, type RuleKind, type RuleText } from './kind.ts';

export interface DomainRule {
  kind: 'domain';
  host: string;
}

export function parseDomain({ text, tool, argument }: RuleText): DomainRule | BadRule | undefined {
  if (tool !== 'WebFetch') return undefined;
  const host = /^domain:\s*(\[[\da-fA-F:]+\]|[^\s/:@?#]+)$/.exec(argument)?.[1];
  if (host === undefined || !URL.canParse(`http://${host}`)) {
    const hint = 'Write WebFetch(domain:example.com), with no scheme, port or path.';
    return badRule(`"${text}" does not name a host.`, hint);
  }
  return { kind: 'domain', host: new URL(`http://${host}`).hostname.replaceAll('%2A', '*').replace(/\.$/, '') };
}

export function hostOf(url: unknown): string | undefined {
  return typeof url === 'string' && URL.canParse(url) ? new URL(url).hostname.replace(/\.+$/, '') : undefined;
}

export const domainKind: RuleKind<DomainRule> = {
  tools: () => ['WebFetch'],
  matchesAllCalls: () => false,
  matchesCall(rule, { input }, { list }): boolean {
    const host = hostOf(input.url);
    return host === undefined ? list === 'tools' : matchesStars(rule.host, host);
  },
  includes: (wide, narrow) => wide.host === narrow.host,
};
