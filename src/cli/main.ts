import { CommanderError } from 'commander';
import { UserError } from '../diagnostics/user-error.ts';
import { paintFor, printable } from '../report/terminal.ts';
import { errorCode, errorMessage, isObject } from '../util/data.ts';
import { causeOf } from '../util/system.ts';
import { printError, printJson } from './io.ts';
import { createProgram } from './program.ts';

function toUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  if (isObject(error) && typeof error.path === 'string') {
    return new UserError(`Cannot use ${error.path}: ${causeOf(error)}.`, 'Fix the cause and run the command again.');
  }
  if (process.env.BYLAW_DEBUG && error instanceof Error) printError(error.stack ?? '');
  return new UserError(
    `Unexpected failure: ${errorMessage(error)}`,
    'This is a bug in bylaw. BYLAW_DEBUG=1 shows where.',
  );
}

function fail(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const { message, hint } = toUserError(error);
  const paint = paintFor(process.stderr);
  if (process.argv.includes('--json')) printJson({ error: { message, hint } });
  printError(`${paint.red('error')}: ${printable(message)}\n  ${paint.cyan('hint:')} ${printable(hint)}`);
  process.exitCode = 2;
}

// A reader such as `head` may close the pipe early.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE') throw error;
  });
}

// pnpm 10 passes on the `--` of `pnpm gen -- --check`.
const args = process.argv.slice(2).filter((word, index, all) => !(word === '--' && index === 1 && all[0] === 'gen'));
createProgram().parseAsync(args, { from: 'user' }).catch(fail);
