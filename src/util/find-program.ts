import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A program by its path, or by its name on the PATH. */
export function findProgram(name: string): string | undefined {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  const folders = (process.env.PATH ?? '').split(delimiter).filter(isAbsolute);
  const paths = name.includes('/') ? [resolve(name)] : folders.map((folder) => join(folder, name));
  return paths.flatMap((path) => endings.map((ending) => path + ending)).find(isProgram);
}
