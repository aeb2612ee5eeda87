// Finds the commands of a line that run through a program named like the sandbox's. The engine says if it is ours.
import type { LineOptions, SandboxUse } from '../../model/shell-line.ts';
import { type Arg, programName, UNKNOWN_TEXT } from './arg.ts';
import type { Command } from './commands.ts';
import { type Place, pathText } from './places.ts';

export function isSandboxProgram(program: Arg): boolean {
  return programName(program) === 'sandboxed';
}

export function namesSandbox({ forms }: Command): boolean {
  return forms.some(({ args: [program] }) => program !== undefined && isSandboxProgram(program));
}

/** Undefined unless the word surely names one file. */
export function sandboxUse(
  program: Arg,
  places: readonly Place[],
  parent: Command | undefined,
): SandboxUse | undefined {
  const path = pathText(program);
  if (program.kind === 'glob' || path.includes(UNKNOWN_TEXT) || !path.includes('/')) return undefined;
  // In quotes, ~ is a folder of that name.
  if (path.startsWith('~') && !/^(?:~\/|"?\$\{?HOME\b)/.test(program.source)) return undefined;
  // `find -execdir` starts its command in folders that are not known.
  if (parent !== undefined && !parent.onlyRunsScripts) return undefined;
  return { path, folders: places.map(({ folder }) => folder) };
}

/** Whether the command, or one that starts it, runs through our own program. */
export function isSandboxed(command: Command | undefined, options: LineOptions): boolean {
  if (command === undefined) return false;
  if (command.sandbox !== undefined && options.isOwnSandbox?.(command.sandbox)) return true;
  return isSandboxed(command.parent, options);
}
