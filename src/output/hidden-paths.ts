// Turns a `Read(glob)` rule into the searches by which the sandbox program finds its files.
import type { HidingCapability, ReadRule } from '../model/sandbox.ts';
import { parseToolRule } from '../model/tool-rules/parse.ts';
import { globOf, type PathRule } from '../model/tool-rules/path.ts';
import type { HiddenPath, HiddenSet, PathPattern } from '../sandbox/config.ts';
import { escapeRegex } from '../util/escape.ts';

const MAX_ALTERNATIVES = 100;

function patternOf({ base, prefix, regex }: PathRule): PathPattern {
  return { base, prefix, regex };
}

function parseGlob(glob: string): PathRule | undefined {
  const rule = parseToolRule(`Read(${glob})`);
  return rule.kind === 'path' ? rule : undefined;
}

/** One glob for each choice of the braces that name folders, so that each search starts as deep as it can. */
function alternatives(glob: string): string[] {
  const done: string[] = [];
  const pending = [glob];
  for (const text of pending) {
    if (pending.length > MAX_ALTERNATIVES) return [glob];
    const [, start, choices, end] = /^([^{\\]*)\{([^{}\\[]*,[^{}\\[]*)\}(.*)$/s.exec(text) ?? [];
    if (choices === undefined || !(choices + end).includes('/')) done.push(text);
    else pending.push(...choices.split(',').map((choice) => start + choice + end));
  }
  return done;
}

/** A regex for the last name in the glob. Any name may match if braces contain a slash. */
function nameRegex(glob: string): string {
  const rule = /\{[^}]*\//.test(glob) ? undefined : parseGlob(`//${glob.split('/').at(-1)}`);
  if (rule === undefined) return '^';
  return rule.regex || `^${escapeRegex(rule.prefix)}$`;
}

function searchFor(glob: string, rule: PathRule): HiddenPath {
  if (rule.regex === '' || rule.regex === '^') return { ...patternOf(rule), name: '^', depth: 0 };
  const ofFolder = glob.replace(/\/(\*\*)?$/, '');
  const folderRule = ofFolder === glob ? undefined : parseGlob(ofFolder);
  if (folderRule !== undefined) return { ...searchFor(ofFolder, folderRule), isFolder: true };
  const segments = glob.split('/');
  const belowPrefix = segments.length - segments.findIndex((segment) => /[*?[{\\]/.test(segment));
  return { ...patternOf(rule), name: nameRegex(glob), depth: glob.includes('**') ? undefined : belowPrefix };
}

function hiddenPathsOf(rule: ReadRule): HiddenPath[] {
  const glob = globOf(rule);
  const parts = alternatives(glob).map((text) => ({ text, parsed: parseGlob(text) }));
  // A choice at the very start, as in `{~/a,b}/c`, would mean another base when it stands alone.
  return parts.every(({ parsed }) => parsed?.base === rule.base)
    ? parts.map(({ text, parsed = rule }) => searchFor(text, parsed))
    : [searchFor(glob, rule)];
}

export function hiddenSetOf({ reads, except }: HidingCapability): HiddenSet {
  return { paths: reads.flatMap(hiddenPathsOf), except: except.map(patternOf) };
}
