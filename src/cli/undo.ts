import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { RECORD, readRecord } from '../install/record.ts';
import { otherOwner } from '../install/scan.ts';
import { defaultFolder } from '../install/target.ts';
import { type UndoResult, undo } from '../install/undo.ts';
import { loadPolicy } from '../policy/load.ts';
import { emptyBase } from '../policy/sources/base.ts';
import { openPolicy } from '../policy/sources/disk.ts';
import { findingLocation, restartAdvice } from '../report/drift.ts';
import { printable } from '../report/terminal.ts';
import { commandLine, type InstallOptions } from './install-options.ts';
import { type ExitStatus, print, printJson } from './io.ts';

/** Only `name` and `scope` are needed, so a policy with other errors, or without its bases, can still be undone. */
function folderOfPolicy({ policy: file, target: client }: InstallOptions): string {
  const source = openPolicy(file);
  const { project, dropped } = loadPolicy({ ...source, readBase: emptyBase });
  const hint = 'Name the folder with --dir, and no policy is read.';
  if (project === undefined || dropped.some(([key]) => key === 'scope' || key === 'name'))
    throw new UserError(`${source.file} has errors, so the folder to undo is not known.`, hint);
  const dir = defaultFolder(client, project.policy.scope, source.dir);
  const { record } = readRecord(dir);
  const owner = record && otherOwner(project.policy.name, client, [record]);
  if (owner !== undefined)
    throw new UserError(`The last apply to ${dir} was of the policy "${owner.policy}", for ${owner.target}.`, hint);
  return dir;
}

function summary(
  dir: string,
  { hadBackup, wasInterrupted, kept, failure }: UndoResult,
  options: InstallOptions,
): string {
  if (failure !== undefined)
    return `Stopped at ${failure.path}: ${failure.cause}. No file is half written.\nRun "${commandLine('undo', options)}" to finish.`;
  if (wasInterrupted)
    return 'The last run was interrupted and left nothing to revert. Another undo reverts the apply before it.';
  if (!hadBackup) return `Nothing to undo: ${dir} contains no backup of an apply.`;
  if (kept.length === 0) return `Reverted the last apply to ${dir}.`;
  return `Reverted the last apply to ${dir}, but kept what was changed since.\n"${commandLine('drift', options)}" compares what is left with the policy.`;
}

export async function run(options: InstallOptions): Promise<ExitStatus> {
  const dir = resolve(options.dir ?? folderOfPolicy(options));
  const result = await undo(dir);
  const { hadBackup, kept, failure } = result;
  const steps = result.steps.filter(
    ({ path, before, after }) => path !== RECORD && before.kind !== 'folder' && after.kind !== 'folder',
  );
  const removed = steps
    .filter(({ after }) => after.kind === 'none')
    .map(({ path }) => path)
    .sort();
  const restored = steps
    .filter(({ after }) => after.kind !== 'none')
    .map(({ path }) => path)
    .sort();
  if (options.json) printJson({ dir, undone: hadBackup && failure === undefined, restored, removed, kept, failure });
  else {
    const lines = [
      ...restored.map((path) => `restored  ${path}`),
      ...removed.map((path) => `removed   ${path}`),
      ...kept.map((item) => `kept      ${findingLocation(item)}: ${item.message}`),
    ];
    print(printable([...lines, summary(dir, result, options), ...restartAdvice(result.steps)].join('\n')));
  }
  // Without a backup, as in a fresh clone, what is installed stays installed.
  return failure !== undefined || (!hadBackup && !result.wasInterrupted && existsSync(join(dir, RECORD))) ? 1 : 0;
}
