// Through /proc/self/fd, a command can open any file that it inherits again, for writing and outside the sandbox.
// So `< file` or `9< folder` in the caller's line must not reach it.
import { closeSync, constants, fstatSync, readdirSync, readFileSync } from 'node:fs';

const O_CLOEXEC = 0o2000000;

/** Undefined if the descriptor is closed. */
function flagsOf(descriptor: number): number | undefined {
  try {
    const info = readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8');
    return Number.parseInt(/^flags:\s*(\d+)/m.exec(info)?.[1] ?? '0', 8);
  } catch {
    return undefined;
  }
}

export function closeInherited(): void {
  for (const descriptor of readdirSync('/proc/self/fd').map(Number)) {
    if (descriptor > 2 && ((flagsOf(descriptor) ?? O_CLOEXEC) & O_CLOEXEC) === 0) closeSync(descriptor);
  }
}

export function isOutputWritable(): boolean {
  return [1, 2].every((descriptor) => (flagsOf(descriptor) ?? 0) & (constants.O_WRONLY | constants.O_RDWR));
}

/** A copy of standard input if that is a file. Undefined for a pipe or terminal, which is passed on as it is. */
export function copiedInput(): Buffer | undefined {
  const stats = fstatSync(0);
  return stats.isFIFO() || stats.isSocket() || stats.isCharacterDevice() ? undefined : readFileSync(0);
}
