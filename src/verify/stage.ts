// The scratch folders in which probes are tried.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { OutputFile } from '../output/file.ts';
import type { InstallKind } from '../output/hook-script.ts';
import { cleanUp } from './harness/clean-up.ts';

/** In HOME. While it exists, the stand-in for a check's script fails. */
export const FAILING_FLAG = '.bylaw-script-fails';

/** The state of the workspace during a call. */
export interface Scene {
  /** Absent outside a checkout. */
  branch?: string;
  /** Whether the script of a check is taken to fail. */
  scriptFails?: boolean;
}

export interface Stage {
  root: string;
  home: InstallKind;
  homeDir: string;
  configDir: string;
  projectDir: string;
  /** Where the target is installed. */
  dir: string;
}

/** The layout alone: nothing is created. The Claude folder is `~/.claude`, so that a test can name it. */
export function stageAt(root: string, home: InstallKind): Stage {
  const homeDir = join(root, 'home');
  // The client looks for `.claude` folders above the project as far as HOME, and must not get to the user's.
  const projectDir = join(homeDir, 'bylaw-project');
  const configDir = join(homeDir, '.claude');
  const dir = { user: configDir, project: join(projectDir, '.claude'), plugin: join(root, 'plugin') }[home];
  return { root, home, homeDir, configDir, projectDir, dir };
}

export function writeFiles(folder: string, files: readonly OutputFile[]): void {
  for (const { path, content, mode } of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode });
  }
}

/** Installs the files in a new stage, and removes it afterwards, or when the process exits. */
export async function withStage<Result>(
  home: InstallKind,
  files: readonly OutputFile[],
  use: (stage: Stage) => Result | Promise<Result>,
): Promise<Result> {
  const stage = stageAt(realpathSync(mkdtempSync(join(tmpdir(), 'bylaw-'))), home);
  const remove = cleanUp(() => rmSync(stage.root, { recursive: true, force: true, maxRetries: 3 }));
  try {
    for (const folder of [stage.configDir, stage.projectDir]) mkdirSync(folder, { recursive: true });
    writeFiles(stage.dir, files);
    return await use(stage);
  } finally {
    remove();
  }
}

/** Makes the project an empty repository on this branch, or no repository. Git accepts it, and is not needed for it. */
function setBranch({ projectDir }: Stage, branch: string | undefined): void {
  const gitDir = join(projectDir, '.git');
  if (branch === undefined) {
    rmSync(gitDir, { recursive: true, force: true });
    return;
  }
  for (const folder of ['objects', 'refs/heads']) mkdirSync(join(gitDir, folder), { recursive: true });
  writeFileSync(join(gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`);
}

export function setScene(stage: Stage, { branch, scriptFails }: Scene): void {
  setBranch(stage, branch);
  const flag = join(stage.homeDir, FAILING_FLAG);
  if (scriptFails) writeFileSync(flag, '');
  else rmSync(flag, { force: true });
}
