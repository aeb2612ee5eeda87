// Tests reach the real client only through this file, which will not start one that could reach a network.
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe } from 'vitest';
import {
  type ClaudeExit,
  type ClaudeOptions,
  isLoopbackOnly,
  runClaude,
  runScenario,
  type Scenario,
  type ScenarioRun,
} from '../../src/verify/harness/index.ts';

export { call, spawnAgent } from '../../src/verify/harness/index.ts';

export const claudeBin = fileURLToPath(new URL('../pinned-clients/claude/node_modules/.bin/claude', import.meta.url));

// An offline laptop has only loopback too, but may reconnect; scripts/test.mjs vouches for the namespace.
function isIsolated(): boolean {
  return process.env.BYLAW_ISOLATED === '1' && isLoopbackOnly();
}

/** `describe` for tests that start a real client. They are skipped outside the namespace. */
export const describeClient = describe.skipIf(!isIsolated());

/** Call this before starting a client by any other way than the functions below. */
export function assertIsolated(): void {
  if (!isIsolated()) throw new Error('A real client runs only in a loopback-only network namespace. Use "pnpm test".');
}

export interface ClientFolders {
  home: string;
  configDir: string;
  projectDir: string;
}

/**
 * Fresh folders for one client, holding `files`, whose paths start with `home/`, `config/` or `project/`.
 * They are inside the TMPDIR that scripts/test.mjs removes.
 */
export function clientFolders(files: Record<string, string> = {}): ClientFolders {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'client-')));
  const folders = { home: join(root, 'home'), configDir: join(root, 'config'), projectDir: join(root, 'project') };
  for (const folder of Object.values(folders)) mkdirSync(folder);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return folders;
}

/** Runs a scenario on the pinned client. */
export async function runOnClient(scenario: Omit<Scenario, 'claudeBin'>): Promise<ScenarioRun> {
  assertIsolated();
  const run = await runScenario({ ...scenario, claudeBin });
  // A client that hangs makes no calls, which would pass for a guard that holds.
  if (run.timedOut) throw new Error(`The client timed out after ${run.ms} ms.\n${run.stderr}`);
  return run;
}

/** Runs another subcommand of the pinned client, such as `doctor` or `plugin validate`. */
export async function runClientCommand(
  args: readonly string[],
  { projectDir, ...options }: ClientFolders & Pick<ClaudeOptions, 'env' | 'timeoutMs'>,
): Promise<ClaudeExit> {
  assertIsolated();
  return runClaude({ ...options, claudeBin, args, cwd: projectDir });
}
