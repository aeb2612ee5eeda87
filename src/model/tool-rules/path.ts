// `Edit(glob)` and `Read(glob)`: the file tools by the path that a call names, and the files that a shell command names.
import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch/posix.js';
import { READ_TOOLS, WRITE_TOOLS } from '../../clients/claude/facts/tools.ts';
import { unique } from '../../util/data.ts';
import { foldCase, withSlashes } from '../../util/paths.ts';
import type { Call, Environment } from '../event.ts';
import { type BadRule, badRule, type RuleKind, type RuleText } from './kind.ts';

export interface PathRule {
  kind: 'path';
  access: 'edit' | 'read';
  base: 'absolute' | 'home' | 'config' | 'checkout';
  /** The literal folders between the base and the first glob character. */
  prefix: string;
  /** For the rest of the path. Empty if the rule has no glob. */
  regex: string;
}

const PATH_BASES: [string, PathRule['base']][] = [
  ['//', 'absolute'],
  ['~/', 'home'],
  ['$CONFIG/', 'config'],
];

export function parsePath({ text, tool, argument: glob }: RuleText): PathRule | BadRule | undefined {
  if (tool !== 'Edit' && tool !== 'Write' && tool !== 'Read') return undefined;
  const [start, base] = PATH_BASES.find(([prefix]) => glob.startsWith(prefix)) ?? ['', undefined];
  if (base === undefined && glob.startsWith('/')) {
    const hint = `Write "/${glob}" for an absolute path, or "${glob.slice(1)}" for one in the checkout.`;
    return badRule(`A single leading / in "${text}" is ambiguous.`, hint);
  }
  if (/^(["']).*\1$/s.test(glob)) {
    return badRule(`The quotes in ${text} would be part of the path.`, 'Leave them out. A space needs none.');
  }
  if (base === undefined && /^([~$!]|[A-Za-z]:[\\/])/.test(glob)) {
    const hint =
      'A path starts with //, ~/, $CONFIG/, **/ or a name in the checkout. To leave paths out, use "except".';
    return badRule(`The start of the path in "${text}" has no meaning here.`, hint);
  }
  const segments = glob
    .slice(start.length)
    .replace(/\/$/, '/**')
    .split('/')
    .filter((part) => part !== '.' && part !== '');
  const firstGlob = segments.findIndex((segment) => /[*?[{\\]/.test(segment));
  const literal = firstGlob === -1 ? segments : segments.slice(0, firstGlob);
  const rest = segments.slice(literal.length);
  if (rest.includes('..')) return badRule(`".." after a glob in "${text}" can never match.`, 'Name the folder itself.');
  // Round brackets and | are ordinary in file names, and picomatch would read them as a regex.
  const pattern = rest.join('/').replace(/\\.|[()|+"]/g, (found) => (found.length > 1 ? found : `\\${found}`));
  const options = { dot: true, nonegate: true, noextglob: true, posix: true };
  let regex = pattern === '' ? '' : picomatch.makeRe(pattern.normalize(), options).source;
  // Everything, and the folder itself, which is what a search names.
  if (pattern === '**' || pattern === '**/*') regex = '^';
  if (regex === '$^') return badRule(`"${text}" is not a valid glob.`, 'Check its brackets and braces.');
  const prefix = literal.join('/');
  return {
    kind: 'path',
    access: tool === 'Read' ? 'read' : 'edit',
    base: base ?? (glob.startsWith('**/') ? 'absolute' : 'checkout'),
    prefix,
    regex,
  };
}

/** What stands in the rule's brackets. */
export function globOf({ text }: PathRule & { text: string }): string {
  return text.slice(text.indexOf('(') + 1, -1).trim();
}

/** The absolute path that a call names, with any `..` still in it. */
export function pathOf({ tool, input, cwd }: Call, environment: Environment): string | undefined {
  if (!WRITE_TOOLS.includes(tool) && !READ_TOOLS.includes(tool)) return undefined;
  const isSearch = tool === 'Grep' || tool === 'Glob';
  let given = tool === 'NotebookEdit' ? (input.notebook_path ?? input.file_path) : input.file_path;
  if (isSearch) given = input.path ?? cwd;
  if (typeof given !== 'string') return undefined;
  // On 2.1.358 Grep and Glob expand ~ only after the hook has seen the path.
  return absolutePath(given.trim(), { cwd }, environment);
}

export function absolutePath(given: string, { cwd }: Pick<Call, 'cwd'>, { home }: Environment): string {
  const path = given === '~' || given.startsWith('~/') ? home + given.slice(1) : given;
  return isAbsolute(path) ? path : `${cwd}${sep}${path}`;
}

/** The path below a folder, with forward slashes, or undefined if it lies outside. */
function below(folder: string, path: string): string | undefined {
  const rest = withSlashes(relative(folder, path));
  return rest === '..' || rest.startsWith('../') || isAbsolute(rest) ? undefined : rest;
}

export function checkoutRoot(folder: string, environment: Environment): string {
  const { projectDir } = environment;
  const isInProject = projectDir !== undefined && below(projectDir, folder) !== undefined;
  return environment.checkoutOf(folder)?.root ?? (isInProject ? projectDir : folder);
}

/** The project's files, in a submodule or one of its worktrees too, stay covered from wherever the caller stands. */
function projectRootOf(path: string, environment: Environment): string[] {
  if (environment.projectDir === undefined) return [];
  const root = checkoutRoot(environment.projectDir, environment);
  const checkout = environment.checkoutOf(path);
  return checkout?.isWorktree && below(root, checkout.root) !== undefined ? [checkout.root] : [root];
}

function baseOf(rule: PathRule, call: Call, environment: Environment): string {
  switch (rule.base) {
    case 'checkout':
      return checkoutRoot(call.cwd, environment);
    case 'absolute':
      return resolve(call.cwd, sep);
    case 'home':
      return environment.home;
    case 'config':
      return environment.configDir;
  }
}

function restMatches(rule: PathRule, rest: string | undefined, flags: string): boolean {
  if (rest === undefined) return false;
  return rule.regex === '' ? rest === '' : new RegExp(rule.regex, flags).test(rest);
}

/** For `tools`: as given or resolved, in any letter case. A rule without a glob also covers what the folder contains. */
export function mayBePath(rule: PathRule, path: string, call: Call, environment: Environment): boolean {
  const spellings = unique([resolve(path), environment.realPath(path), environment.realPath(resolve(path))]).map(
    foldCase,
  );
  const restsBelow = (folder: string): string[] =>
    unique([folder, environment.realPath(folder)]).flatMap((form) =>
      spellings.flatMap((full) => below(foldCase(form), full) ?? []),
    );

  const bases = [
    baseOf(rule, call, environment),
    ...(rule.base === 'checkout' ? projectRootOf(path, environment) : []),
  ];
  const forms = unique(bases.flatMap((base) => [base, environment.realPath(base)]));
  const rests = forms.flatMap((form) => restsBelow(join(form, rule.prefix)));
  return rests.some((rest) => rule.regex === '' || restMatches(rule, rest, 'is'));
}

/** Whether the folder that the rule starts in is inside this one, so that removing this one removes the rule's files. */
export function liesWithin(rule: PathRule, folder: string, call: Call, environment: Environment): boolean {
  const start = environment.realPath(join(baseOf(rule, call, environment), rule.prefix));
  return below(foldCase(environment.realPath(resolve(folder))), foldCase(start)) !== undefined;
}

/** For `except`: only the file that would really be touched. */
export function isSurelyPath(rule: PathRule, path: string, call: Call, environment: Environment): boolean {
  const base = environment.realPath(baseOf(rule, call, environment));
  // Inside a checkout, a link named like the excepted folder must not widen the exception.
  const folder = rule.base === 'checkout' ? join(base, rule.prefix) : environment.realPath(join(base, rule.prefix));
  // Claude Code folds `..` before the system follows links, and other callers may not.
  return [path, resolve(path)].every((form) =>
    restMatches(rule, below(folder.normalize(), environment.realPath(form).normalize()), 's'),
  );
}

/** For two values of `PathRule.prefix`. A prefix is within itself. */
export function isWithinPrefix(inner: string, outer: string): boolean {
  return outer === '' || `${inner}/`.startsWith(`${outer}/`);
}

function includesPath(wide: PathRule, narrow: PathRule): boolean {
  if (wide.access !== narrow.access || wide.base !== narrow.base) return false;
  if (wide.regex !== '^') return wide.prefix === narrow.prefix && wide.regex === narrow.regex;
  return isWithinPrefix(narrow.prefix, wide.prefix);
}

export const pathKind: RuleKind<PathRule> = {
  tools: ({ access }) => (access === 'edit' ? WRITE_TOOLS : READ_TOOLS),
  matchesAllCalls: () => false,
  matchesCall(rule, call, { list, environment }) {
    const path = pathOf(call, environment);
    return path !== undefined && (list === 'tools' ? mayBePath : isSurelyPath)(rule, path, call, environment);
  },
  includes: includesPath,
};
