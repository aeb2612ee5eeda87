import { unique } from '../../../util/data.ts';
import { starsToRegex } from '../../../util/escape.ts';
import { canonicalTool } from './tools.ts';

export type Matcher =
  { kind: 'all' } | { kind: 'names'; names: string[] } | { kind: 'regex'; regex: RegExp } | { kind: 'invalid' };

/** Reads a hook's matcher as 2.1.358 does: plain names are exact, and anything else is an unanchored regex. */
export function readMatcher(matcher: string | undefined): Matcher {
  if (matcher === undefined || matcher === '' || matcher === '*') return { kind: 'all' };
  if (/^[\w|, -]+$/.test(matcher)) {
    const names = matcher.split(/[|,]/).map((name) => canonicalTool(name.trim()));
    return { kind: 'names', names: names.filter((name) => name !== '') };
  }
  try {
    return { kind: 'regex', regex: new RegExp(matcher) };
  } catch {
    return { kind: 'invalid' };
  }
}

export function matcherMatches(matcher: string | undefined, name: string): boolean {
  const read = readMatcher(matcher);
  if (read.kind === 'names') return read.names.includes(name);
  if (read.kind === 'regex') return read.regex.test(name) || (name === 'Agent' && read.regex.test('Task'));
  return read.kind === 'all';
}

/** Anchored, since the client does not anchor a regex. Task is the old name of Agent. */
export function toolMatcher(globs: readonly string[], except: readonly string[] = []): string {
  const names = unique(globs.flatMap((glob) => (glob === 'Agent' ? [glob, 'Task'] : [glob])));
  const unless = except.length > 0 ? `(?!(${except.map(starsToRegex).join('|')})$)` : '';
  return `^${unless}(${names.map(starsToRegex).join('|')})$`;
}
