// Finds the files and hooks in the folder that are not the policy's.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { SETTINGS } from '../clients/claude/facts/settings.ts';
import { pathsBelow } from '../clients/claude/folder.ts';
import { parentsOf } from '../util/paths.ts';
import { listSome } from '../util/words.ts';
import { type Finding, pointerTo } from './finding.ts';
import { guardsOf, overlaps } from './ineffective/settings.ts';
import { type DriftScan, ourPaths } from './scan.ts';
import { hookName, scriptOf } from './settings/describe.ts';
import { CLIENT_FOLDERS } from './target.ts';

function foreignFiles(scan: DriftScan): Finding[] {
  const { dir, client } = scan.target;
  const { configFiles, configFolders } = CLIENT_FOLDERS[client];
  const known = ourPaths(scan);
  const ourFolders = new Set([...known].flatMap(parentsOf));
  return [
    ...configFiles.filter((path) => existsSync(join(dir, path))),
    ...configFolders.flatMap((folder) => pathsBelow(dir, folder, (path) => ourFolders.has(path))),
  ]
    .filter((path) => !known.has(path))
    .map((path) => ({ path, state: 'unmanaged' }));
}

function foreignHooks({ target, settings }: DriftScan): Finding[] {
  const guards = guardsOf(target);
  return (settings?.foreign ?? []).map((unit) => {
    const beside = guards
      .filter((guard) => overlaps(target.policy, guard, unit))
      .map(scriptOf)
      .filter((script) => script !== undefined);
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

export function findUnmanaged(scan: DriftScan): Finding[] {
  return [...foreignFiles(scan), ...foreignHooks(scan)];
}
