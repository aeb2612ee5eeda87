import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Environment } from '../../model/event.ts';
import type { JudgeLine } from '../../model/shell-line.ts';
import { realPath } from '../../util/system.ts';
import { checkoutOf } from './checkout.ts';
import { runCheck } from './run-check.ts';

/** What node:os would answer, without the millisecond that loading it costs a guard. */
function homedir(): string {
  if (process.env.HOME && process.platform !== 'win32') return process.env.HOME;
  const os: typeof import('node:os') = require('node:os');
  return os.homedir();
}

export function userConfigDir(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
}

/** The real machine, as `decide` sees it. */
export function machineEnvironment(
  parts: Pick<Environment, 'configDir' | 'projectDir' | 'runCheck' | 'judgeLine'>,
): Environment {
  return { home: homedir(), realPath: (path) => realPath(path), checkoutOf, ...parts };
}

/** A JSON file that bylaw installed beside a bundle. */
export function readInstalled<Data>(folder: string, file: string): Data {
  return JSON.parse(new TextDecoder().decode(readFileSync(join(folder, file))));
}

/** The machine for a guard that is installed in `folder`. A check's script gets `payload`, and runs in `cwd`. */
export function installedEnvironment(
  folder: string,
  { payload, cwd, ...folders }: Pick<Environment, 'configDir' | 'projectDir'> & { payload: Buffer; cwd: string },
): Environment {
  return machineEnvironment({
    ...folders,
    runCheck: (run) => runCheck(run, folder, payload, cwd),
    judgeLine: (...args) => {
      // A file of its own, which only a policy with command rules has and only a shell call loads.
      const shell: { judgeLine: JudgeLine } = require(join(folder, 'shell.cjs'));
      return shell.judgeLine(...args);
    },
  });
}
