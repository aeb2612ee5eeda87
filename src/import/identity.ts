// The scope and name of the imported policy.
import { basename, dirname, join } from 'node:path';
import type { Diagnostic } from '../diagnostics/types.ts';
import { readEntry } from '../install/entry.ts';
import { parseJson, RECORD, recordSchema } from '../install/record.ts';
import { HOOKS_FOLDER } from '../output/hook-script.ts';
import { realPath } from '../util/system.ts';
import { finding, positionIn } from './source-text.ts';
import type { FolderFile, InstallScope } from './types.ts';

export function scopeOf(dir: string, userDirs: readonly string[]): InstallScope {
  const isUsers = userDirs.some((userDir) => realPath(userDir) === realPath(dir));
  return basename(dir) === '.claude' && !isUsers ? 'project' : 'user';
}

/** The name of the policy that was applied to the folder, if any. */
export function ownerOf(dir: string): string | undefined {
  return recordSchema.safeParse(parseJson(readEntry(join(dir, RECORD)))).data?.policy;
}

/** Never the owner's: each policy would then remove what the other installed, as no longer wanted. */
export function nameFor(dir: string, scope: InstallScope, owner: string | undefined): string {
  const project = basename(dirname(dir))
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  const name = scope === 'user' ? 'personal' : (project?.join('-') ?? 'project');
  return name === owner ? `${name}-imported` : name;
}

export function generatedFindings(owner: string | undefined, copies: readonly FolderFile[]): Diagnostic[] {
  const guard = copies.find(({ path }) => path.startsWith(`${HOOKS_FOLDER}/`));
  if (guard === undefined && owner === undefined) return [];
  const message = [
    owner === undefined ? 'bylaw generated this folder.' : `The policy "${owner}" was applied to this folder.`,
    ...(guard ? ['Its guards are imported as plain hooks and files: they still hold, but are not capabilities.'] : []),
  ].join(' ');
  const takeOver = owner === undefined ? '' : ` If it is lost, delete ${RECORD}, so that the new one may be applied.`;
  const hint = `Keep that policy, and copy into it what you need from this one.${takeOver}`;
  return [finding('generated-folder', guard?.path ?? RECORD, positionIn(''), message, hint)];
}
