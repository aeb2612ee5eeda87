// The parts of the table of programs that each bundle needs.
// scripts/build.mjs runs this module and puts only its values into the bundles, so they must be JSON.
import { unique } from '../../util/data.ts';
import type { AllowList, DenyList, Operands, Program } from './program.ts';
import { PROGRAMS } from './programs.ts';

function column<Value>(pick: (program: Program) => Value | undefined): Readonly<Record<string, Value>> {
  const values: Record<string, Value> = {};
  for (const [key, program] of Object.entries(PROGRAMS)) {
    const value = pick(program);
    if (value !== undefined) values[key] = value;
  }
  return values;
}

function optionsOf({ readOnly }: Program): AllowList | DenyList | undefined {
  return readOnly === 'always' ? undefined : readOnly;
}

/** `files`, with every option that takes a value in `valued`. */
function operandsIn(program: Program): Operands | undefined {
  const { files } = program;
  if (!files) return undefined;
  const { reads, readsAfterAt, globs, writes, folder } = files;
  const lists = [files.valued, optionsOf(program)?.valued, reads, readsAfterAt, globs, writes, folder];
  const valued = unique(lists.flatMap((list) => list?.split(' ') ?? []));
  return valued.length > 0 ? { ...files, valued: valued.join(' ') } : files;
}

export const OPERANDS: Readonly<Record<string, Operands>> = column(operandsIn);

export const READ_ONLY_BY_OPTIONS: Readonly<Record<string, AllowList | DenyList>> = column(optionsOf);

export const VERSION_OPTIONS: Readonly<Record<string, string>> = column(({ version }) => version);

export const ALWAYS_READ_ONLY: string = Object.keys(PROGRAMS)
  .filter((key) => PROGRAMS[key]?.readOnly === 'always')
  .join(' ');

const namingFiles = Object.entries(OPERANDS).filter(([, { use, editing, writes }]) => use ?? editing ?? writes);

/** The programs and git subcommands that can name a file. */
export const FILE_PROGRAMS: string = unique(namingFiles.map(([key]) => key.replace('git ', ''))).join(' ');
