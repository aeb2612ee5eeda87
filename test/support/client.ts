// The pinned Claude Code. scripts/test.mjs installs it for any test that imports this file.
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type ClaudeExit,
  type ClaudeOptions,
  runClaude,
  runScenario,
  type Scenario,
  type ScenarioRun,
} from '../../src/verify/harness/index.ts';
import { assertIsolated } from './isolation.ts';

export { call, spawnAgent } from '../../src/verify/harness/index.ts';
export { assertIsolated, describeClient } from './isolation.ts';

export const claudeBin = fileURLToPath(new URL('../pinned-clients/claude/node_modules/.bin/claude', import.meta.url));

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
