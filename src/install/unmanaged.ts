import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathsBelow, SETTINGS } from '../clients/claude/folder.ts';
import { parentsOf } from '../util/paths.ts';
import { listSome } from '../util/words.ts';
import { type Finding, pointerTo } from './finding.ts';
import { guardsOf, overlaps } from './settings/overlap.ts';
import { hookName, scriptOf } from './settings/shown.ts';
import type { Target } from './site.ts';
import type { Survey } from './survey.ts';

/** Where configuration lives. The rest of the folder is transcripts and caches, and is never listed. */
const PLACES: Record<Target, { folders: string[]; files: string[] }> = {
  claude: { folders: ['agents', 'commands', 'hooks', 'output-styles', 'rules', 'skills'], files: ['CLAUDE.md'] },
  pi: { folders: ['agents', 'extensions', 'prompts', 'skills'], files: ['AGENTS.md'] },
};

function foreignFiles({ site: { dir, target, files }, orphans }: Survey): Finding[] {
  const known = new Set([...files.map(({ path }) => path), ...orphans.map(({ finding }) => finding.path)]);
  const ourFolders = new Set([...known].flatMap(parentsOf));
  return [
    ...PLACES[target].files.filter((path) => existsSync(join(dir, path))),
    ...PLACES[target].folders.flatMap((folder) => pathsBelow(dir, folder, (path) => ourFolders.has(path))),
  ]
    .filter((path) => !known.has(path))
    .map((path) => ({ path, state: 'unmanaged', message: 'Is not in the policy.' }));
}

function foreignHooks({ site, settings }: Survey): Finding[] {
  const guards = guardsOf(site);
  return (settings?.foreign ?? []).map((unit) => {
    const beside = guards
      .filter((guard) => overlaps(site.policy, guard, unit))
      .flatMap((guard) => scriptOf(guard) ?? []);
    const warning =
      beside.length > 0 ? ` It runs beside ${listSome(beside, 2)}, and can block or rewrite the same calls.` : '';
    return {
      path: SETTINGS,
      pointer: pointerTo(unit.path),
      state: 'unmanaged',
      message: `The ${hookName(unit)} is not in the policy.${warning}`,
      isWarning: beside.length > 0,
    };
  });
}

export function findUnmanaged(survey: Survey): Finding[] {
  return [...foreignFiles(survey), ...foreignHooks(survey)];
}
