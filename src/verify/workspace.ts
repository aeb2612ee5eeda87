// The scratch folders in which calls are tried.

import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, sep } from 'node:path';
import { type Folder, folderAt, textAt } from '../clients/claude/folder.ts';
import { RULES } from '../install/registered.ts';
import { CHECK_STATE_FOLDER, MACHINE_CONDITIONS, type MachineCondition } from '../model/checks.ts';
import type { OutputFile } from '../output/file.ts';
import type { InstallKind } from '../output/hook-script.ts';
import { isObject, type JsonObject, mapValues, parseJson } from '../util/data.ts';
import { cleanUp } from './harness/clean-up.ts';

/** Starts the name of a file in HOME. While `<prefix><condition>` exists, the stand-in for that condition fails. */
export const FAILING_PREFIX = '.bylaw-fails-';

/** The state of the workspace during a call. */
export interface WorkspaceState {
  /** Absent outside a checkout. */
  branch?: string;
  /** Whether the script of a check is taken to fail. */
  scriptFails?: boolean;
  /** The conditions whose stand-ins fail. */
  fails?: MachineCondition[];
}

export interface ScratchWorkspace {
  root: string;
  installKind: InstallKind;
  homeDir: string;
  configDir: string;
  projectDir: string;
  /** Where the target is installed. */
  dir: string;
  /** What `setState` made for the current call, and removes before the next. */
  madePaths: string[];
}

/** The paths alone: nothing is created. The Claude folder is `~/.claude`, so that a test can name it. */
export function workspaceAt(root: string, installKind: InstallKind): ScratchWorkspace {
  const homeDir = join(root, 'home');
  // Claude Code looks for `.claude` folders above the project as far as HOME, and must not get to the user's.
  const projectDir = join(homeDir, 'bylaw-project');
  const configDir = join(homeDir, '.claude');
  const apart = join(root, installKind);
  const dir = { user: configDir, project: join(projectDir, '.claude'), plugin: apart, managed: apart }[installKind];
  return { root, installKind, homeDir, configDir, projectDir, dir, madePaths: [] };
}

export function writeFiles(folder: string, files: readonly OutputFile[]): void {
  for (const { path, content, mode } of files) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode });
  }
}

/** Installs the files in a new workspace, and removes it afterwards, or when the process exits. */
export async function withWorkspace<Result>(
  installKind: InstallKind,
  files: readonly OutputFile[],
  use: (workspace: ScratchWorkspace) => Result | Promise<Result>,
): Promise<Result> {
  const workspace = workspaceAt(realpathSync(mkdtempSync(join(tmpdir(), 'bylaw-'))), installKind);
  const remove = cleanUp(() => rmSync(workspace.root, { recursive: true, force: true, maxRetries: 3 }));
  try {
    for (const folder of [workspace.configDir, workspace.projectDir]) mkdirSync(folder, { recursive: true });
    writeFiles(workspace.dir, files);
    return await use(workspace);
  } finally {
    remove();
  }
}

/** Makes the project an empty repository on this branch, or no repository. It does not need git. */
function setBranch({ projectDir }: ScratchWorkspace, branch: string | undefined): void {
  const gitDir = join(projectDir, '.git');
  if (branch === undefined) {
    rmSync(gitDir, { recursive: true, force: true });
    return;
  }
  for (const folder of ['objects', 'refs/heads']) mkdirSync(join(gitDir, folder), { recursive: true });
  writeFileSync(join(gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`);
}

/** Undefined if the folder has no readable rules.json. */
export function readRules(folder: Folder): JsonObject | undefined {
  const rules = parseJson(textAt(folder, RULES) ?? '');
  return isObject(rules) ? rules : undefined;
}

/** Makes these sections of the installed rules cover nothing. Returns the function that restores them. */
export function disableRules({ dir }: ScratchWorkspace, sections: readonly ('capabilities' | 'checks')[]): () => void {
  const rules = readRules(folderAt(dir));
  if (rules === undefined) return () => {};
  const disabled = { ...rules };
  for (const section of sections) {
    const entries = rules[section];
    // The names stay, since the script of a single rule fails if its rule is missing.
    disabled[section] = mapValues(isObject(entries) ? entries : {}, () => ({ tools: [] }));
  }
  writeFileSync(join(dir, RULES), JSON.stringify(disabled));
  return () => writeFileSync(join(dir, RULES), JSON.stringify(rules));
}

function setFiles({ homeDir, madePaths }: ScratchWorkspace, files: readonly string[]): void {
  for (const path of madePaths.splice(0)) rmSync(path, { recursive: true, force: true });
  for (const file of files) {
    if (!file.startsWith(homeDir + sep) || existsSync(file)) continue;
    try {
      const newFolder = mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, '');
      madePaths.push(newFolder ?? file);
    } catch {
      // The line could not have left a file of this name either.
    }
  }
}

/** Those of `files` that lie in the scratch home are made to exist. */
export function setState(
  workspace: ScratchWorkspace,
  { branch, scriptFails, fails = [] }: WorkspaceState,
  files: readonly string[] = [],
): void {
  setBranch(workspace, branch);
  setFiles(workspace, files);
  const setFlag = (condition: string, isSet = false): void => {
    const flag = join(workspace.homeDir, FAILING_PREFIX + condition);
    if (isSet) writeFileSync(flag, '');
    else rmSync(flag, { force: true });
  };
  setFlag('script', scriptFails);
  for (const condition of MACHINE_CONDITIONS) setFlag(condition, fails.includes(condition));
  rmSync(join(workspace.configDir, CHECK_STATE_FOLDER), { recursive: true, force: true });
}
