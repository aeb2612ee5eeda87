import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { render } from '#assets';
import { UserError } from '../diagnostics/user-error.ts';
import { policyIn } from '../policy/sources/disk.ts';
import { errorCode } from '../util/data.ts';
import { causeOf } from '../util/system.ts';
import { type CommonOptions, type ExitStatus, print, printJson } from './io.ts';

declare module '#assets' {
  interface Templates {
    'starter-policy.yaml': Record<string, never>;
  }
}

export function run({ policy, json }: CommonOptions): ExitStatus {
  const path = policy ?? policyIn('.') ?? 'policy.yaml';
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, render('starter-policy.yaml', {}), { flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') {
      throw new UserError(
        `${path} already exists, and init never overwrites.`,
        'Edit it, or choose another path with --policy.',
      );
    }
    throw new UserError(`Cannot write ${path}: ${causeOf(error)}.`, 'Choose another path with --policy.');
  }
  const next = 'run "bylaw gen" to compile it, "bylaw test" to try it and "bylaw apply" to install it';
  if (json) printJson({ written: [path] });
  else print(`Wrote ${path}. Edit it, then ${next}.`);
  return 0;
}
