import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, parse, resolve } from 'node:path';
import { render } from '#assets';
import { UserError } from '../diagnostics/user-error.ts';
import { policyNameFrom } from '../import/name.ts';
import { policyIn } from '../policy/sources/disk.ts';
import { errorCode } from '../util/data.ts';
import { causeOf } from '../util/system.ts';
import { type CommonOptions, type ExitStatus, print, printJson } from './io.ts';

declare module '#assets' {
  interface Templates {
    'starter-policy.yaml': { name: string };
  }
}

/** `apply` knows a folder's owner by name, so a second policy with the same one would take over the first one's files. */
function nameFor(path: string): string {
  const { dir, name: file } = parse(resolve(path));
  // Many repositories have a folder such as `policy`, so its parent tells them apart.
  const isGeneric = /^\.?(polic(y|ies)|bylaw|claude|config)$/i.test(basename(dir));
  const parts = [isGeneric ? basename(dirname(dir)) : '', basename(dir), file === 'policy' ? '' : file];
  return policyNameFrom(parts.join(' ')) ?? 'my-team';
}

export function run({ policy, json }: CommonOptions): ExitStatus {
  const path = policy ?? policyIn('.') ?? 'policy.yaml';
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, render('starter-policy.yaml', { name: nameFor(path) }), { flag: 'wx' });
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
