import { getOwn } from '../../util/data.ts';
import type { Operands } from './program.ts';
import { OPERANDS } from './program-lists.ts';

/** What a command does to its operands, and how many words its key in the table has. */
export function operandsOf(name: string, subcommand: string | undefined): [Operands, number] | undefined {
  const entry = getOwn(OPERANDS, name === 'git' ? `git ${subcommand}` : name);
  return entry && [entry, name === 'git' ? 2 : 1];
}
