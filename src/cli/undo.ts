import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../diagnostics/user-error.ts';
import { RECORD, readRecord } from '../install/record.ts';
import { defaultFolder } from '../install/site.ts';
import { otherOwner } from '../install/survey.ts';
import { type Undoing, undo } from '../install/undo.ts';
import { loadPolicy } from '../policy/load.ts';
import { openPolicy } from '../policy/sources/disk.ts';
import { printable } from '../report/colour.ts';
import { placeName } from '../report/drift.ts';
import { type ExitStatus, print, printJson } from './io.ts';
import { commandLine, givenFolder, type InstallOptions } from './site.ts';

/** Only `name` and `scope` are needed, so a policy with other faults does not stand in the way. */
function folderOfPolicy({ policy: file, target }: InstallOptions): string {
  const source = openPolicy(file);
  const { project, dropped } = loadPolicy(source);
  const hint = 'Name the folder with --dir, and no policy is read.';
  if (project === undefined || dropped.some(([key]) => key === 'scope' || key === 'name'))
    throw new UserError(`${source.file} has errors, so it does not tell which folder is meant.`, hint);
  const dir = defaultFolder(target, project.policy.scope, source.dir);
  const { record } = readRecord(dir);
  const owner = record && otherOwner(project.policy.name, target, [record]);
  if (owner !== undefined)
    throw new UserError(`The last apply to ${dir} was of the policy "${owner.policy}", for ${owner.target}.`, hint);
  return dir;
}

function ending(dir: string, { hadBackup, wasIdle, kept, failure }: Undoing, options: InstallOptions): string {
  if (failure !== undefined)
    return `Stopped at ${failure.path}: ${failure.cause}. Every file is whole.\nRun "${commandLine('undo', options)}" to finish.`;
  if (wasIdle)
    return 'The last run was cut short and left nothing to take back. Another undo reaches the apply before it.';
  if (!hadBackup) return `Nothing to undo: ${dir} holds no backup of an apply.`;
  return `Took back the last apply to ${dir}${kept.length > 0 ? ', but kept what was changed since' : ''}.`;
}

export async function run(options: InstallOptions): Promise<ExitStatus> {
  const dir = givenFolder(options) ?? folderOfPolicy(options);
  const undoing = await undo(dir);
  const { hadBackup, kept, failure } = undoing;
  const steps = undoing.steps.filter(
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
      ...kept.map((item) => `kept      ${placeName(item)}: ${item.message}`),
    ];
    print(printable([...lines, ending(dir, undoing, options)].join('\n')));
  }
  // Without a backup, as in a fresh clone, what is installed stays installed.
  return failure !== undefined || (!hadBackup && !undoing.wasIdle && existsSync(join(dir, RECORD))) ? 1 : 0;
}
