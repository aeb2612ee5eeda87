import { delimiter, isAbsolute, resolve } from 'node:path';
import which from 'which';

/** The absolute path of a program that is given by its path, or by its name on the PATH. */
export function findProgram(name: string): string | undefined {
  // A relative entry would find a program in whichever folder bylaw runs in.
  const path = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter);
  if (path === '' && !name.includes('/')) return undefined;
  const found = which.sync(name, { path, nothrow: true });
  return found === null ? undefined : resolve(found);
}
