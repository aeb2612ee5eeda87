import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, parse, resolve } from 'node:path';
import { render } from '#assets';
import { UserError } from '../diagnostics/user-error.ts';
import { policyNameFrom } from '../import/name.ts';
import { defaultFolder } from '../install/target.ts';
import type { Policy } from '../policy/schema/policy.ts';
import { policyIn } from '../policy/sources/disk.ts';
import { whomItBinds } from '../report/binds.ts';
import { printable } from '../report/terminal.ts';
import { errorCode } from '../util/data.ts';
import { causeOf } from '../util/system.ts';
import { buildPolicy } from './build.ts';
import { commandLine } from './install-options.ts';
import { type CommonOptions, type ExitStatus, print, printJson } from './io.ts';

declare module '#assets' {
  interface Templates {
    'starter-policy.yaml': { name: string; scope: Policy['scope'] };
  }
}

interface InitOptions extends CommonOptions {
  scope: Policy['scope'];
}

/** `apply` knows a folder's owner by name, so a second policy with the same one would take over the first one's files. */
function nameFor(path: string): string {
  const { dir, name: file } = parse(resolve(path));
  // Many repositories have a folder such as `policy`, so its parent tells them apart.
  const isGeneric = /^\.?(polic(y|ies)|bylaw|claude|config)$/i.test(basename(dir));
  const parts = [isGeneric ? basename(dirname(dir)) : '', basename(dir), file === 'policy' ? '' : file];
  return policyNameFrom(parts.join(' ')) ?? 'my-team';
}

function writeStarter(path: string, scope: Policy['scope']): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, render('starter-policy.yaml', { name: nameFor(path), scope }), { flag: 'wx' });
  } catch (error) {
    if (errorCode(error) === 'EEXIST') {
      throw new UserError(
        `${path} already exists, and init never overwrites.`,
        'Edit it, or choose another path with --policy.',
      );
    }
    throw new UserError(`Cannot write ${path}: ${causeOf(error)}.`, 'Choose another path with --policy.');
  }
}

export function run({ policy, scope, json }: InitOptions): ExitStatus {
  const path = policy ?? policyIn('.') ?? 'policy.yaml';
  writeStarter(path, scope);
  const build = buildPolicy({ policy: path, json });
  if (build === undefined) return 2;
  const dir = defaultFolder('claude', scope, build.source.dir);
  const binds = whomItBinds({ client: 'claude', dir, rules: build.rules });
  if (json) {
    printJson({ written: [path], scope, binds });
    return 0;
  }
  const [gen, test, apply] = ['gen', 'test', 'apply'].map((name) => commandLine(name, { policy }));
  const next = `run "${gen}" to compile it, "${test}" to try it and "${apply}" to install it`;
  print(printable(`Wrote ${path}. Edit it, then ${next}.\n${binds}`));
  return 0;
}
