// Whether a command runs through this installation's sandbox program.
import { isAbsolute, join } from 'node:path';
import type { Call, Environment } from '../model/event.ts';
import type { CallSelector } from '../model/rules.ts';
import { exceptsSandbox, SANDBOX_PROGRAM } from '../model/sandbox.ts';
import type { LineOptions, SandboxUse } from '../model/shell-line.ts';
import { absolutePath } from '../model/tool-rules/path.ts';
import { memoize } from '../util/data.ts';
import { isInside } from '../util/paths.ts';

export function programPath({ guardFolder, configDir }: Environment): string {
  return join(guardFolder ?? join(configDir, 'hooks/bylaw'), SANDBOX_PROGRAM);
}

/** The program hides the files of the checkout that it starts in, so it has to start in the caller's. */
function staysInCheckout(folder: string, call: Call, environment: Environment): boolean {
  const { realPath, checkoutOf, home } = environment;
  const [start, cwd] = [realPath(absolutePath(folder, call, environment)), realPath(call.cwd)];
  const root = checkoutOf(cwd)?.root;
  if (start === cwd) return true;
  // In a repository of dotfiles, the program searches only the folder that it starts in.
  return root !== undefined && root !== realPath(home) && isInside(start, root);
}

export function isOwnSandbox({ path, folders }: SandboxUse, call: Call, environment: Environment): boolean {
  const { realPath } = environment;
  const own = programPath(environment);
  const given = absolutePath(path, call, environment);
  if (folders.every((folder) => folder === '.')) return realPath(given) === realPath(own);
  // After a `cd` that may fail, it is not certain where a relative path or a link leads.
  const isCertain = (isAbsolute(path) || path.startsWith('~/')) && [own, realPath(own)].includes(given);
  return isCertain && folders.every((folder) => staysInCheckout(folder, call, environment));
}

export function sandboxTest(selector: CallSelector, call: Call, environment: Environment): LineOptions['isOwnSandbox'] {
  return exceptsSandbox(selector) ? memoize((use: SandboxUse) => isOwnSandbox(use, call, environment)) : undefined;
}
