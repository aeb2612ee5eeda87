import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Check } from '../../model/rules.ts';
import { errorCode } from '../../util/data.ts';
import { shorten } from '../../util/words.ts';

/** How the message starts when a check's script gave no answer at all. */
export function notRunMessageStart({ script }: NonNullable<Check['run']>): string {
  return `${basename(script)} could not be run`;
}

/** Runs a check's script on the payload. Undefined if it passed, else what went wrong. */
export function runCheck(
  run: NonNullable<Check['run']>,
  folder: string,
  payload: Buffer,
  cwd: string,
): string | undefined {
  // Loaded late: most guards never need it, and it costs some milliseconds.
  const { spawnSync }: typeof import('node:child_process') = require('node:child_process');
  const name = basename(run.script);
  const script = join(folder, run.script);
  if (!existsSync(script)) throw new Error(`${script} is missing`);
  const [program = script, ...args] = [...run.interpreter, script];
  const { status, error, stdout, stderr } = spawnSync(program, args, {
    input: payload,
    cwd: existsSync(cwd) ? cwd : undefined,
    timeout: Math.ceil(run.timeout * 1000),
    killSignal: 'SIGKILL',
    maxBuffer: 64 * 1024 * 1024,
    encoding: 'utf8',
  });
  // A script need not read its input, so a broken pipe is no failure.
  if (status === 0) return undefined;
  if (errorCode(error) === 'ETIMEDOUT') return `${name} did not finish within ${run.timeout} s.`;
  if (status === null) return `${notRunMessageStart(run)} (${error?.message ?? 'it was killed'}).`;
  const said = shorten(stderr.trim() || stdout.trim(), 2000);
  return said === '' ? `${name} exited with ${status}.` : `${name} says: ${said}`;
}
