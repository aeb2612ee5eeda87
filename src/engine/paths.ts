import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import { READ_TOOLS, WRITE_TOOLS } from '../clients/claude/facts/tools.ts';
import type { Call, Environment, PathRule } from '../model/types.ts';
import { unique } from '../util/data.ts';
import { foldCase } from '../util/paths.ts';

/** The absolute path that a call names, with any `..` still in it. */
export function pathOf({ tool, input, cwd }: Call, environment: Environment): string | undefined {
  if (!WRITE_TOOLS.includes(tool) && !READ_TOOLS.includes(tool)) return undefined;
  const isSearch = tool === 'Grep' || tool === 'Glob';
  let given = tool === 'NotebookEdit' ? (input.notebook_path ?? input.file_path) : input.file_path;
  if (isSearch) given = input.path ?? cwd;
  if (typeof given !== 'string') return undefined;
  // On 2.1.358 Grep and Glob expand ~ only after the hook has seen the path.
  const path = given.trim().replace(/^~(?=$|\/)/, () => environment.home);
  return isAbsolute(path) ? path : `${cwd}${sep}${path}`;
}

/** A search names files by its glob too. This is the same search with that glob as its path. */
export function searchedCall(call: Call, environment: Environment): Call | undefined {
  const glob = call.tool === 'Glob' ? call.input.pattern : call.tool === 'Grep' && call.input.glob;
  const folder = pathOf(call, environment);
  if (typeof glob !== 'string' || glob.startsWith('!') || folder === undefined) return undefined;
  return { ...call, input: { path: isAbsolute(glob) || glob.startsWith('~/') ? glob : `${folder}${sep}${glob}` } };
}

/** The path below a folder, with forward slashes, or undefined if it lies outside. */
function below(folder: string, path: string): string | undefined {
  const rest = relative(folder, path).split(sep).join('/');
  return rest === '..' || rest.startsWith('../') || isAbsolute(rest) ? undefined : rest;
}

function checkoutRoot(folder: string, environment: Environment): string {
  const { projectDir } = environment;
  const isInProject = projectDir !== undefined && below(projectDir, folder) !== undefined;
  return environment.checkoutOf(folder)?.root ?? (isInProject ? projectDir : folder);
}

/** The project's files, in a submodule or one of its worktrees too, stay covered from wherever the caller stands. */
function projectRootOf(path: string, environment: Environment): string[] {
  if (environment.projectDir === undefined) return [];
  const root = checkoutRoot(environment.projectDir, environment);
  const holder = environment.checkoutOf(path);
  return holder?.isWorktree && below(root, holder.root) !== undefined ? [holder.root] : [root];
}

function baseOf(rule: PathRule, call: Call, environment: Environment): string {
  if (rule.base === 'checkout') return checkoutRoot(call.cwd, environment);
  if (rule.base === 'absolute') return resolve(call.cwd, sep);
  return rule.base === 'home' ? environment.home : environment.configDir;
}

function restMatches(rule: PathRule, rest: string | undefined, flags: string): boolean {
  if (rest === undefined) return false;
  return rule.regex === '' ? rest === '' : new RegExp(rule.regex, flags).test(rest);
}

/** For `tools`: as given or resolved, in any letter case. A rule without a glob also covers what the folder holds. */
export function mayBePath(rule: PathRule, call: Call, environment: Environment): boolean {
  const path = pathOf(call, environment);
  if (path === undefined) return false;
  const spellings = unique([resolve(path), environment.realPath(path), environment.realPath(resolve(path))]).map(
    foldCase,
  );
  const isUnder = (folder: string): string[] =>
    unique([folder, environment.realPath(folder)]).flatMap((form) =>
      spellings.flatMap((full) => below(foldCase(form), full) ?? []),
    );

  const bases = [
    baseOf(rule, call, environment),
    ...(rule.base === 'checkout' ? projectRootOf(path, environment) : []),
  ];
  const forms = unique(bases.flatMap((base) => [base, environment.realPath(base)]));
  const rests = forms.flatMap((form) => isUnder(join(form, rule.prefix)));
  return rests.some((rest) => rule.regex === '' || restMatches(rule, rest, 'is'));
}

/** For `except`: only the file that would really be touched. */
export function isSurelyPath(rule: PathRule, call: Call, environment: Environment): boolean {
  const path = pathOf(call, environment);
  if (path === undefined) return false;
  const base = environment.realPath(baseOf(rule, call, environment));
  // Inside a checkout, a link named like the excepted folder must not widen the exception.
  const folder = rule.base === 'checkout' ? join(base, rule.prefix) : environment.realPath(join(base, rule.prefix));
  // The client folds `..` before the system follows links, and other callers may not.
  return [path, resolve(path)].every((form) =>
    restMatches(rule, below(folder.normalize(), environment.realPath(form).normalize()), 's'),
  );
}
