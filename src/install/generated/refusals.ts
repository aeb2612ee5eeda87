import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../diagnostics/user-error.ts';
import { userConfigDir } from '../../engine/machine/environment.ts';
import { NOTICE_START } from '../../output/file.ts';
import { isInside, parentsOf } from '../../util/paths.ts';
import { realPath } from '../../util/system.ts';
import { listSome } from '../../util/words.ts';
import type { OutputComparison } from './compare.ts';

const LOADED_FOLDERS = ['agents', 'skills', 'commands', 'hooks', 'rules'];
const SIGNS_OF_CLIENT = ['.credentials.json', 'history.jsonl', 'settings.local.json', 'settings.json'];

function isClaudeFolder(path: string): boolean {
  const real = realPath(path);
  return [path, real].some((form) => basename(form) === '.claude') || real === realPath(userConfigDir());
}

export function refuseClaudeFolder(folder: string): void {
  let isLive =
    isClaudeFolder(folder) ||
    isClaudeFolder(join(folder, 'claude')) ||
    SIGNS_OF_CLIENT.some((name) => existsSync(join(folder, name)));
  for (let path = folder; dirname(path) !== path; path = dirname(path)) {
    isLive ||= LOADED_FOLDERS.includes(basename(path)) && isClaudeFolder(dirname(path));
  }
  if (isLive) {
    const hint = 'Generate into a folder of its own, then run "bylaw apply", which keeps what is yours.';
    throw new UserError(`${folder} is a Claude folder or part of one, so gen does not write there.`, hint);
  }
}

/** The next run would read this run's output, or overwrite its own source. */
export function refuseInputs(folder: string, inputs: ReadonlySet<string>): void {
  const input = [...inputs].find((path) => isInside(path, folder) || isInside(folder, path));
  if (input !== undefined) {
    throw new UserError(
      `The output folder overlaps ${input}, which the policy reads.`,
      'Keep sources and output apart, or pass another --out.',
    );
  }
}

/** Files that `gen` did not write and would have to overwrite. */
export function refuseForeignFiles(folder: string, { differences, generated }: OutputComparison): void {
  const wanted = new Set(differences.flatMap((difference) => ('wanted' in difference ? [difference.path] : [])));
  const parents = new Set([...wanted].flatMap(parentsOf));
  // If the manifest was deleted, the notice in a file that every run writes still marks the folder as ours.
  const isOurFolder = generated === undefined && isMarked(join(folder, '.gitattributes'));
  const foreign = differences.filter((difference) => {
    const { state, path } = difference;
    if (state === 'stray') return parents.has(path) || parentsOf(path).some((parent) => wanted.has(parent));
    return state === 'changed' && !isOurFolder && !generated?.has(path) && !difference.found?.includes(NOTICE_START);
  });
  if (foreign.length > 0) {
    const message = `${folder} holds files that bylaw did not write, where its own must go: ${listSome(foreign.map(({ path }) => path))}.`;
    throw new UserError(message, 'Move them away, or pass another --out.');
  }
}

function isMarked(path: string): boolean {
  return existsSync(path) && readFileSync(path).includes(NOTICE_START);
}
