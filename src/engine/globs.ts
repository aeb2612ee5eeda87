// The files that a glob in a call may stand for.
import { isAbsolute, sep } from 'node:path';
import type { Call, Environment } from '../model/event.ts';
import { pathOf } from '../model/tool-rules/path.ts';
import { unique } from '../util/data.ts';
import { matchesStars } from '../util/stars.ts';

const MAX_CHOICES = 256;
const MAX_MATCHES = 10_000;

function expandBraces(glob: string): string[] {
  const pending = [glob];
  const expanded: string[] = [];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const group = /\{([^{}]*)\}/.exec(next);
    if (group === null || expanded.length + pending.length > MAX_CHOICES) expanded.push(next);
    else {
      const [head, tail] = [next.slice(0, group.index), next.slice(group.index + group[0].length)];
      pending.push(...(group[1] ?? '').split(',', MAX_CHOICES).map((choice) => head + choice + tail));
    }
  }
  return expanded;
}

/** The glob as it is, and with nothing for the stars in its last name: `.env*` names `.env`. */
export function spelledPaths(glob: string): string[] {
  return expandBraces(glob).flatMap((path) => {
    const nameAt = path.lastIndexOf('/') + 1;
    const name = path.slice(nameAt).replaceAll('*', '');
    return /^\.*$/.test(name) ? [path] : unique([path, path.slice(0, nameAt) + name]);
  });
}

/** The files that the shell would put in place of an absolute glob. `?` and `[ab]` count as `*`. */
export function existingPaths(glob: string, { namesIn }: Environment): string[] {
  let paths = [''];
  for (const segment of glob.split('/')) {
    const stars = segment.replace(/\?|\[[^[\]]*\]/g, '*');
    const fits = (name: string): boolean =>
      matchesStars(stars, name) && (!name.startsWith('.') || stars.startsWith('.'));
    const namesBelow = (folder: string): string[] =>
      stars.includes('*') ? (namesIn?.(folder) ?? []).filter(fits) : [segment];
    paths = paths.flatMap((folder) => namesBelow(folder).map((name) => `${folder}${name}/`)).slice(0, MAX_MATCHES);
  }
  return paths.map((path) => path.slice(0, -1));
}

function globsIn({ tool, input: { pattern, glob } }: Call): string[] {
  if (tool === 'Glob' && typeof pattern === 'string') return [pattern];
  if (tool !== 'Grep' || typeof glob !== 'string') return [];
  // On 2.1.358 Grep's glob is a list, split at spaces and at commas outside braces.
  const expanded = glob.split(/\s+/).flatMap(expandBraces);
  return expanded.flatMap((part) => part.split(','));
}

/** A search names files by its globs too. These are the same search with each of them as its path. */
export function searchedCalls(call: Call, environment: Environment): Call[] {
  const globs = globsIn(call);
  const folder = globs.length === 0 ? undefined : pathOf(call, environment);
  if (folder === undefined) return [];
  return globs
    .filter((glob) => glob !== '' && !glob.startsWith('!'))
    .flatMap(spelledPaths)
    .map((glob) => ({
      ...call,
      input: { path: isAbsolute(glob) || glob.startsWith('~/') ? glob : `${folder}${sep}${glob}` },
    }));
}
