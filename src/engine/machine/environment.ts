import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runInThisContext } from 'node:vm';
import type { Environment } from '../../model/event.ts';
import { matchesWithoutDeadline, PatternTimeout } from '../../model/regex.ts';
import type { JudgeLine } from '../../model/shell-line.ts';
import { errorCode } from '../../util/data.ts';
import { realPath } from '../../util/system.ts';
import { type LoadBundle, loadBundle } from './bundles.ts';
import { checkoutOf } from './checkout.ts';
import { homedir, userConfigDir } from './home.ts';

const PATTERN_SECONDS = 2;
const PENDING_TEST = 'bylaw.pendingTest';

/** A regex that backtracks can outlast the hook's timeout, after which older versions of Claude Code run the call. */
function matchesPattern(pattern: string, text: string): boolean {
  Reflect.set(globalThis, Symbol.for(PENDING_TEST), () => matchesWithoutDeadline(pattern, text));
  try {
    return runInThisContext(`globalThis[Symbol.for('${PENDING_TEST}')]()`, { timeout: PATTERN_SECONDS * 1000 });
  } catch (error) {
    if (errorCode(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new PatternTimeout(`the regex /${pattern}/ did not finish within ${PATTERN_SECONDS} s.`);
  }
}

function namesIn(folder: string): string[] | undefined {
  try {
    return readdirSync(folder);
  } catch {
    return undefined;
  }
}

/** The real machine, as `decide` sees it. */
export function machineEnvironment(
  parts: Pick<Environment, 'configDir' | 'guardFolder' | 'projectDir' | 'runCheck' | 'judgeLine'>,
): Environment {
  return { home: homedir(), realPath: (path) => realPath(path), namesIn, checkoutOf, matchesPattern, ...parts };
}

/** A JSON file that bylaw installed beside a bundle. */
export function readInstalled<Data>(folder: string, file: string): Data {
  return JSON.parse(new TextDecoder().decode(readFileSync(join(folder, file))));
}

/** The machine for a guard that is installed in `folder`. A check's script gets `payload`, and runs in `cwd`. */
export function installedEnvironment(
  folder: string,
  { payload, cwd, ...folders }: Pick<Environment, 'configDir' | 'projectDir'> & { payload: Buffer; cwd: string },
  load: LoadBundle = loadBundle,
): Environment {
  return machineEnvironment({
    ...folders,
    guardFolder: folder,
    runCheck: (question) => {
      const { runCheck } = load<typeof import('./run-check.ts')>(join(folder, 'checks.cjs'));
      return runCheck(question, { folder, userFolder: userConfigDir(), payload, cwd });
    },
    judgeLine: (...args) => {
      // A file of its own, which only a policy with command rules has and only a shell call loads.
      const shell = load<{ judgeLine: JudgeLine }>(join(folder, 'shell.cjs'));
      return shell.judgeLine(...args);
    },
  });
}
